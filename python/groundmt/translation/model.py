"""A translation model: a decoder, and the tokenizer that its input needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self, overload

from groundmt.data.files import PathLike, iter_lines, write_lines
from groundmt.data.folders import FolderFormat
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError
from groundmt.translation import storage
from groundmt.translation.decoder import Decoder
from groundmt.translation.explanation import Explanation, explain_best
from groundmt.translation.forest import Forest
from groundmt.translation.kbest import KBest
from groundmt.translation.relatives import commonest_spelling

MODEL_FOLDER = FolderFormat("translation model", version=1)

Pair = tuple[str, str]

_LEARNED = "learned.tsv"


@dataclass(frozen=True, eq=False)
class Model:
    """Takes raw text, and gives text as its tokenizer would write it."""

    decoder: Decoder
    tokenizer: Tokenizer = Tokenizer()  # noqa: RUF009 (it is frozen)
    learned: tuple[Pair, ...] = field(default=(), repr=False)
    """The tokenised pairs that its in-domain rules and language model were grown from."""

    @property
    def weights(self) -> dict[str, float]:
        """A copy; `with_weights` makes a model that uses others."""
        return dict(self.decoder.weights)

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        return replace(self, decoder=self.decoder.with_weights(weights))

    def prepare(self, sentence: str) -> str:
        """A raw sentence as the decoder gets it.

        Capitals write `ß` as `SS`, so such a word takes its commonest spelling in the corpora.
        """
        tokenised = self.tokenizer(sentence)
        if "SS" not in sentence or self.tokenizer.kind == "none":
            return tokenised
        corpora = [corpus.known_words for corpus in self.decoder.corpora]
        in_capitals = self.tokenizer(" ".join(run for run in sentence.split() if "SS" in run))
        spellings = {word: commonest_spelling(word, corpora) for word in in_capitals.split()}
        return " ".join(spellings.get(word, word) for word in tokenised.split())

    def readable(self, source: str, translation: str) -> str:
        """The decoder's translation of a raw sentence, as `translate` would give it."""
        return translation

    @overload
    def translate(self, text: str, *, threads: int | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str], *, threads: int | None = None) -> list[str]: ...
    def translate(
        self, text: str | Iterable[str], *, threads: int | None = None
    ) -> str | list[str]:
        """The best translation of a sentence, or of each of several."""
        tokenised = self.prepare(text) if isinstance(text, str) else map(self.prepare, text)
        return self.decoder.translate(tokenised, threads=threads)

    def kbest(self, sentence: str, k: int = 100) -> KBest:
        """The `k` best distinct translations."""
        return self.decoder.kbest(self.prepare(sentence), k)

    def kbest_all(
        self, sentences: Sequence[str], k: int = 100, *, threads: int | None = None
    ) -> list[KBest]:
        """`kbest` for each sentence, on all cores."""
        if isinstance(sentences, str):
            raise InputError("expected a list of sentences; kbest takes a single one")
        return self.decoder.kbest_all(list(map(self.prepare, sentences)), k, threads=threads)

    def explain(self, sentence: str) -> Explanation:
        """The best translation, with its rules, features and word links."""
        source = self.prepare(sentence)
        return explain_best(source, self.decoder.kbest_all([source], 1)[0])

    def forest(self, sentence: str) -> Forest:
        return self.decoder.forest(self.prepare(sentence))

    def save(self, path: PathLike) -> None:
        """Write a model folder. An earlier model there is replaced; anything else is refused."""
        settings = {"tokenizer": asdict(self.tokenizer), **storage.describe(self.decoder)}
        with MODEL_FOLDER.writing(path, settings) as folder:
            storage.save_decoder(self.decoder, folder)
            if self.learned:
                write_lines(folder / _LEARNED, map("\t".join, self.learned))


def load(path: PathLike) -> Model:
    """Open a model folder."""
    with MODEL_FOLDER.reading(path) as manifest:
        lines = iter_lines(Path(path, _LEARNED)) if _LEARNED in manifest["files"] else ()
        learned = tuple(line.partition("\t")[::2] for line in lines)
        decoder = storage.load_decoder(Path(path), manifest)
        return Model(decoder, Tokenizer(**manifest["tokenizer"]), learned)

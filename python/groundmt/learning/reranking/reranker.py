"""A stored linear model that reorders n-best lists."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from groundmt.data.arguments import several
from groundmt.data.files import PathLike, read_text, write_text
from groundmt.data.folders import FolderFormat
from groundmt.data.nbest import Hypothesis
from groundmt.errors import InputError, naming
from groundmt.learning.reranking.lists import NBestList, ranked
from groundmt.translation.kbest import KBest
from groundmt.translation.weights import Weights

RERANKER_FOLDER = FolderFormat("reranker", version=1)

Lists = Iterable[Sequence[Hypothesis | str]]

_WEIGHTS = "weights.json"


class Reranker:
    """Make one with `train_reranker` or `load_reranker`. It never changes."""

    def __init__(
        self, weights: Mapping[str, float], scales: Mapping[str, float], word_features: bool
    ) -> None:
        """A dense feature is divided by its entry in `scales` before it is weighted."""
        if not all(scale > 0 for scale in scales.values()):
            raise InputError("a feature's scale must be above 0")
        self._weights, self.scales = Weights(weights), dict(scales)
        self.word_features = word_features

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._weights.items())

    def rerank(self, source: str, hypotheses: Sequence[Hypothesis | str]) -> list[Hypothesis]:
        """The distinct hypotheses, best first, with their own texts and features and new scores."""
        given = NBestList(source, hypotheses)
        entries = self._ranked(given)
        originals = map(given.originals.__getitem__, entries.texts)
        return [
            Hypothesis(original.text, score, original.features)
            for original, score in zip(originals, entries.scores.tolist(), strict=True)
        ]

    def best(self, sources: Sequence[str], lists: Lists) -> list[str]:
        """Each sentence's best hypothesis, exactly as it was given; empty if it has none."""
        if isinstance(sources, str):
            raise InputError("expected a list of sentences; rerank takes a single one")
        texts = []
        for number, (source, hypotheses) in enumerate(with_lists(list(several(sources)), lists)):
            with naming(f"the list with id {number}"):
                given = NBestList(source, hypotheses)
            entries = self._ranked(given)
            texts.append(given.original_text(entries.texts_at([0])[0]) if entries else "")
        return texts

    def save(self, path: PathLike) -> None:
        """Write a folder. An earlier reranker there is replaced; anything else is refused."""
        settings = {"scales": self.scales, "word_features": self.word_features}
        with RERANKER_FOLDER.writing(path, settings) as folder:
            text = json.dumps(self.weights, indent=0, sort_keys=True, ensure_ascii=False)
            write_text(folder / _WEIGHTS, [text, "\n"])

    def _ranked(self, given: NBestList) -> KBest:
        forest = given.forest(self.scales, sparse=True, words=self.word_features)
        return ranked(forest, self._weights)


def load_reranker(path: PathLike) -> Reranker:
    """Open a reranker folder."""
    with RERANKER_FOLDER.reading(path) as manifest:
        try:
            weights = json.loads(read_text(Path(path, _WEIGHTS)))
        except json.JSONDecodeError as error:
            raise InputError(f"{_WEIGHTS}: {error}") from None
        return Reranker(weights, manifest["scales"], manifest["word_features"])


def with_lists(
    sources: Sequence[str], lists: Lists
) -> list[tuple[str, Sequence[Hypothesis | str]]]:
    """A system writes no list for an empty line, so blank sources at the end need none."""
    given = list(lists)
    if len(given) > len(sources) or any(source.strip() for source in sources[len(given) :]):
        hint = "; ids start at 0" if given and not given[0] else ""
        raise InputError(f"there are {len(sources)} sentences but {len(given)} lists{hint}")
    return list(zip(sources, given + [()] * (len(sources) - len(given)), strict=True))

"""A translation model: a decoder, and what prepares its input and writes out its output."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, overload

from groundmt import _native
from groundmt.data.arguments import checked_kind, several
from groundmt.data.files import PathLike
from groundmt.data.tokenizer import Tokenizer, checked_sentence, join_characters
from groundmt.errors import InputError
from groundmt.syntax.preordering import words_of
from groundmt.syntax.trees import Tree
from groundmt.translation import storage
from groundmt.translation.decoder import Decoder, is_too_long
from groundmt.translation.explanation import Explanation, explain_best, explain_forced
from groundmt.translation.forest import Forest
from groundmt.translation.glossary import Glossary, Terms
from groundmt.translation.kbest import KBest, ReadableKBest
from groundmt.translation.long_lines import is_long, translate_in_pieces
from groundmt.translation.relatives import commonest_spelling
from groundmt.translation.restoration.restorer import Restorer
from groundmt.translation.rule_features import RuleFunction
from groundmt.translation.source_syntax import SourceSyntax, as_tree, tokenised_tree
from groundmt.translation.storage import MODEL_FOLDER as MODEL_FOLDER
from groundmt.translation.target_trees import target_tree

Pair = tuple[str, str]
Source = str | Tree
"""A raw sentence, or its tree. A model that `takes_trees` reads a string as Penn brackets."""


@dataclass(frozen=True, eq=False)
class Model:
    """Takes raw text, and gives readable text."""

    decoder: Decoder
    tokenizer: Tokenizer = Tokenizer()  # noqa: RUF009 (it is frozen)
    learned: tuple[Pair, ...] = field(default=(), repr=False)
    """The tokenised pairs that its in-domain rules and language model were grown from."""
    restorer: Restorer | None = field(default=None, repr=False)
    """Brings back what the `words` tokenizer takes away. Without one, its tokens come out."""
    syntax: SourceSyntax | None = field(default=None, repr=False)

    @property
    def takes_trees(self) -> bool:
        """Whether it needs source trees, and has no parser to make them."""
        return self.syntax is not None and self.syntax.takes_trees

    @property
    def weights(self) -> dict[str, float]:
        """A copy; `with_weights` makes a model that uses others."""
        return dict(self.decoder.weights.items())

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        return replace(self, decoder=self.decoder.with_weights(weights))

    def with_settings(self, **changes: Any) -> Self:
        """A model whose `SearchSettings` differ in these fields."""
        return replace(self, decoder=self.decoder.with_settings(**changes))

    def with_rule_features(self, functions: Mapping[str, RuleFunction]) -> Self:
        """A model with these features too. They count once they have a weight, as after tuning."""
        return replace(self, decoder=self.decoder.with_rule_features(functions))

    def with_glossary(self, terms: Terms) -> Self:
        """A model that always translates these terms so, in place of any earlier ones."""
        glossary = Glossary.of_raw(terms, self.tokenizer)
        return replace(self, decoder=self.decoder.with_glossary(glossary))

    def prepare(self, sentence: Source) -> str:
        """A raw sentence as the decoder gets it."""
        return self.prepare_all([sentence], threads=1)[0]

    def prepare_all(self, sentences: Iterable[Source], *, threads: int | None = None) -> list[str]:
        sources = list(map(self.tokenise, sentences))
        if self.syntax:
            return self.syntax.prepare(sources, self.decoder.glossary, threads)
        return list(map(words_of, sources))

    def tokenise(self, sentence: Source) -> Source:
        """Capitals write `ß` as `SS`, so such a word takes its commonest spelling in training."""
        if isinstance(sentence, Tree) or self.takes_trees:
            return tokenised_tree(as_tree(sentence), self.tokenizer)
        tokenised = self.tokenizer(checked_sentence(sentence))
        if "SS" not in sentence or self.tokenizer.kind != "words" or not self.decoder.corpora:
            return tokenised
        corpora = [corpus.known_words for corpus in self.decoder.corpora]
        in_capitals = self.tokenizer(" ".join(run for run in sentence.split() if "SS" in run))
        spellings = {word: commonest_spelling(word, corpora) for word in in_capitals.split()}
        return " ".join(spellings.get(word, word) for word in tokenised.split())

    def readable(self, source: Source, translation: str) -> str:
        """The decoder's translation of a raw sentence, as `translate` would give it."""
        if not self.restorer:
            return join_characters(translation) if self._rewrites else translation
        text = words_of(as_tree(source) if self.takes_trees else source)
        if is_too_long(translation) and self._is_untranslated(source, translation):
            return text
        glossary = self.decoder.glossary
        terms = glossary.spellings_for(words_of(self.tokenise(source))) if glossary else {}
        return self.restorer.writer(text, self.tokenizer)(translation, terms)

    @overload
    def translate(  # type: ignore[overload-overlap]
        self,
        text: Source,
        *,
        tokenized: bool = ...,
        threads: int | None = ...,
        scheduler: str | None = ...,
    ) -> str: ...
    @overload
    def translate(
        self,
        text: Iterable[Source],
        *,
        tokenized: bool = ...,
        threads: int | None = ...,
        scheduler: str | None = ...,
    ) -> list[str]: ...
    def translate(
        self,
        text: Source | Iterable[Source],
        *,
        tokenized: bool = False,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> str | list[str]:
        """The best translation of a sentence, or of each of several.

        With `tokenized`, here and below, texts are left as the decoder gives them. `scheduler` is
        the address of a dask cluster that does the work.
        """
        if isinstance(text, str | Tree):
            (translation,) = self.translate(
                [text], tokenized=tokenized, threads=threads, scheduler=scheduler
            )
            return translation
        sentences = list(several(text))
        if scheduler:
            from groundmt.cluster.workers import map_parts

            job = partial(self.translate, tokenized=tokenized, threads=1)
            return [line for part in map_parts(scheduler, job, sentences) for line in part]
        if any(map(self._needs_cutting, sentences)):
            texts = translate_in_pieces(
                list(map(words_of, sentences)),
                lambda pieces: self.translate(pieces, threads=threads),
            )
            return self.tokenizer.batch(texts) if tokenized else texts
        sources = self.prepare_all(sentences, threads=threads)
        translations = self.decoder.translate(sources, threads=threads)
        return translations if tokenized else list(map(self.readable, sentences, translations))

    def kbest(self, sentence: Source, k: int = 100, *, tokenized: bool = False) -> KBest:
        """The `k` best distinct translations."""
        entries = self.decoder.kbest(self.prepare(sentence), k)
        return entries if tokenized else self._readable_list(sentence, entries)

    def kbest_all(
        self,
        sentences: Iterable[Source],
        k: int = 100,
        *,
        tokenized: bool = False,
        threads: int | None = None,
    ) -> list[KBest]:
        """`kbest` for each sentence, on all cores."""
        sentences = _listed(sentences, "kbest")
        sources = self.prepare_all(sentences, threads=threads)
        lists = self.decoder.kbest_all(sources, k, threads=threads)
        return lists if tokenized else list(map(self._readable_list, sentences, lists))

    def explain(self, sentence: Source, *, tokenized: bool = False) -> Explanation:
        """The best translation, with its rules, features and word links."""
        return self.explain_all([sentence], tokenized=tokenized)[0]

    def explain_all(
        self, sentences: Iterable[Source], *, tokenized: bool = False, threads: int | None = None
    ) -> list[Explanation]:
        """`explain` for each sentence, on all cores."""
        sentences = _listed(sentences, "explain")
        whole = [sentence for sentence in sentences if not self._needs_cutting(sentence)]
        of_whole = iter(
            explain_best(self.decoder, self.prepare_all(whole, threads=threads), threads)
        )

        def explained(sentence: Source) -> Explanation:
            if self._needs_cutting(sentence):
                target = self.translate(sentence, tokenized=True, threads=threads)
                found = Explanation(self.prepare(sentence), target, target)
            else:
                found = next(of_whole)
            if tokenized:
                return found
            return replace(found, text=self.readable(sentence, found.target))

        return list(map(explained, sentences))

    def force(self, sentence: Source, translation: str) -> Explanation:
        """The best way to this very translation. Its `score` is None if the model has none."""
        found = explain_forced(
            self.decoder, self.prepare(sentence), self.tokenizer(checked_sentence(translation))
        )
        return replace(found, text=translation)

    def target_trees(
        self, sentences: Sequence[Source], *, threads: int | None = None
    ) -> list[Tree]:
        """For a string-to-tree model, the tree over the tokens of each best translation."""
        if self.decoder.settings.goal != _native.ghkm.GOAL:
            raise InputError("only a string-to-tree model builds target trees")
        return list(map(target_tree, self.kbest_all(sentences, 1, tokenized=True, threads=threads)))

    def forest(self, sentence: Source) -> Forest:
        """The derivations that survive pruning. Their texts are tokenised."""
        return self.decoder.forest(self.prepare(sentence))

    def save(self, path: PathLike) -> None:
        """Write a model folder. An earlier model there is replaced; anything else is refused."""
        storage.save(self, path)

    @property
    def _rewrites(self) -> bool:
        return self.restorer is not None or self.tokenizer.kind == "characters"

    def _needs_cutting(self, sentence: Source) -> bool:
        characters = self.tokenizer.kind == "characters"
        return characters and is_long(checked_sentence(words_of(sentence)))

    def _is_untranslated(self, source: Source, translation: str) -> bool:
        """Whether it is the source's own tokens, which a pre-ordering may have moved."""
        texts = words_of(self.tokenise(source)), translation
        given, returned = (sorted(self.decoder.glossary.mark(text).split()) for text in texts)
        return given == returned

    def _readable_list(self, source: Source, entries: KBest) -> KBest:
        return ReadableKBest(entries, partial(self.readable, source)) if self._rewrites else entries


def load(path: PathLike, *, rule_features: Mapping[str, RuleFunction] | None = None) -> Model:
    """Open a model folder. It holds no code, so give again the functions of any rule features."""
    return Model(**storage.load_fields(path, rule_features or {}))


def check_model(model: Model) -> None:
    checked_kind(model, Model, "a Model, which gmt.load opens")


def _listed(sentences: Iterable[Source], for_one: str) -> list[Source]:
    if isinstance(sentences, str):
        raise InputError(f"expected a list of sentences; {for_one} takes a single one")
    return list(several(sentences))

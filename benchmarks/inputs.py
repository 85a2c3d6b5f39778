"""The files that both sides get. Each is made on first use, and kept in the work folder."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

import groundmt as gmt
from groundmt import _native
from groundmt.data import sets
from groundmt.data.files import iter_lines, read_lines, write_lines
from groundmt.translation.alignment import write_alignments
from groundmt.translation.training import INITIAL_WEIGHTS, LM_ORDER

Pairs = Iterable[tuple[str, str]]

# The peers' formats reserve these.
_RESERVED = str.maketrans("|[]<>", "¦()‹›")
_RARE = 10


def small_enja(part: str, source: str = "en") -> gmt.ParallelText:
    folder, target = sets.get("small-enja"), "ja" if source == "en" else "en"
    return gmt.read_parallel(folder / f"{part}.{source}", folder / f"{part}.{target}")


def cached(path: Path, write: Callable[[Path], object], *, per_build: bool = False) -> Path:
    """`write` must be atomic. Our binary files are `per_build`, as their layout may change."""
    oldest = Path(_native.__file__).stat().st_mtime if per_build else 0
    if not path.exists() or path.stat().st_mtime < oldest:
        click.echo(f"Preparing {path}", err=True)
        write(path)
    return path


def cached_lines(path: Path, lines: Callable[[], Iterable[str]]) -> Path:
    return cached(path, lambda path: write_lines(path, lines()))


@dataclass(frozen=True)
class Text:
    """Tokenised sentence pairs."""

    name: str
    folder: Path
    pairs: Callable[[], Pairs]

    @property
    def bitext(self) -> Path:
        return cached_lines(
            self.folder / "bitext",
            lambda: (" ||| ".join(s.translate(_RESERVED) for s in pair) for pair in self.pairs()),
        )

    @property
    def sources(self) -> Path:
        return cached_lines(self.folder / "sources", lambda: (pair[0] for pair in self))

    @property
    def targets(self) -> Path:
        return cached_lines(self.folder / "targets", lambda: (pair[1] for pair in self))

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for line in iter_lines(self.bitext):
            source, target = line.split(" ||| ")
            yield source, target


class Corpus(Text):
    """Training text, and what is learned from it."""

    @property
    def links(self) -> Path:
        def write(path: Path) -> None:
            write_alignments(path, gmt.align(*gmt.read_bitext(self.bitext)))

        return cached(self.folder / "links", write)

    @property
    def arpa(self) -> Path:
        return cached(self.folder / "lm.arpa", self._write_language_model)

    @property
    def lm(self) -> Path:
        return cached(self.folder / "lm.bin", self._write_language_model, per_build=True)

    @property
    def model(self) -> Path:
        def write(path: Path) -> None:
            lm = gmt.LanguageModel.load(self.lm)
            gmt.Model(gmt.Decoder(self.extractor, lm, INITIAL_WEIGHTS)).save(path)

        return cached(self.folder / "model", write, per_build=True)

    @cached_property
    def extractor(self) -> gmt.Extractor:
        return gmt.Extractor(*gmt.read_bitext(self.bitext), gmt.read_alignments(self.links))

    def _write_language_model(self, path: Path) -> None:
        gmt.LanguageModel.train_file(self.targets, LM_ORDER).save(path)


@dataclass(frozen=True)
class Workload(Text):
    """Held-out sentences to translate."""

    corpus: Corpus

    @property
    def grammar(self) -> Path:
        def write(path: Path) -> None:
            self.corpus.extractor.rules_for(iter_lines(self.sources)).save(path)

        return cached(self.folder / "grammar", write)

    @property
    def binary_grammar(self) -> Path:
        return cached(
            self.folder / "grammar.bin",
            lambda to: gmt.Grammar.load(self.grammar).save(to),
            per_build=True,
        )

    @property
    def weights(self) -> Path:
        return cached(self.folder / "weights", gmt.Weights(INITIAL_WEIGHTS).save)

    @property
    def sparse_weights(self) -> Path:
        """Small weights on the sparse features of good translations, so that none is skipped."""

        def write(path: Path) -> None:
            lists = self.decoder(sparse=True).kbest_all(read_lines(self.sources), 20)
            names = sorted({name for entries in lists for name in entries.feature_names})
            draw = random.Random(0).uniform
            gmt.Weights({name: draw(-1e-3, 1e-3) for name in names} | INITIAL_WEIGHTS).save(path)

        return cached(self.folder / "sparse.weights", write)

    def decoder(self, *, sparse: bool = False) -> gmt.Decoder:
        rules, lm = gmt.Grammar.load(self.grammar), gmt.LanguageModel.load(self.corpus.lm)
        return gmt.Decoder(rules, lm, INITIAL_WEIGHTS, gmt.SearchSettings(sparse_features=sparse))


def enlarged(pairs: Sequence[tuple[str, str]], copies: int) -> Pairs:
    """Copies whose vocabulary and n-grams keep growing, as those of real text do.

    Each copy spells the rare words anew, with a mark in front so that their stems are new too.
    It also renames a tenth of the common words, so that many longer n-grams are new, while each
    word keeps its translations within the copy.
    """
    counts = Counter(word for pair in pairs for side in pair for word in side.split())
    yield from pairs
    for copy in range(1, copies):
        draw = random.Random(copy).random
        spelling = {
            word: f"{copy}{word}" if count < _RARE or draw() < 0.1 else word
            for word, count in counts.items()
        }.__getitem__
        for pair in pairs:
            source, target = (" ".join(map(spelling, side.split())) for side in pair)
            yield source, target

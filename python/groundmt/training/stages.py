"""The slow stages of training, which a run that was killed need not repeat."""

from collections.abc import Sequence

from groundmt import _native
from groundmt.data import checkpoints
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.preordering import Preordering
from groundmt.syntax.trees import Tree
from groundmt.translation.alignment import align, format_alignments


def links(
    sources: Sequence[str], targets: Sequence[str], threads: int | None
) -> _native.text.Alignments:
    return checkpoints.step(
        "links",
        lambda: align(sources, targets, threads=threads),
        lambda alignments: "".join(format_alignments(alignments)).encode(),
        lambda stored: _native.align.parse_alignments([stored], threads),
    )


def trees(pcfg: Pcfg, sentences: Sequence[str], threads: int | None) -> list[Tree]:
    return checkpoints.step(
        "trees",
        lambda: pcfg.trees(sentences, threads=threads),
        lambda parsed: "".join(f"{tree}\n" for tree in parsed).encode(),
        lambda stored: [Tree.parse(line.decode()) for line in stored.splitlines()],
    )


def learned_preordering(
    parsed: Sequence[Tree], sources: Sequence[str], targets: Sequence[str], threads: int | None
) -> Preordering:
    alignments = links(sources, targets, threads)
    patterns = checkpoints.step(
        "patterns", lambda: Preordering.learn(parsed, alignments, threads=threads).patterns
    )
    return Preordering("learned", patterns=patterns)

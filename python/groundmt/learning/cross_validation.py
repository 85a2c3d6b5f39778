"""Tries a learner's settings on examples that it has not learned from."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from groundmt.concurrency import map_jobs
from groundmt.data.arguments import plain
from groundmt.errors import InputError
from groundmt.evaluation.bleu import bleu_from_statistics, bleu_statistics
from groundmt.learning.adaptation import adapt_by_epoch
from groundmt.learning.feedback import Example, reward_of
from groundmt.learning.judge import AnyFeedback, Judge
from groundmt.learning.lessons import for_each_example
from groundmt.learning.sharing import holding_parts
from groundmt.translation.model import Model


@dataclass(frozen=True)
class HeldOut:
    """The held-out examples of all folds, fold by fold, as translated after one epoch."""

    epoch: int
    """0 is the model before it has learned."""
    translations: list[str]
    approved: float | None
    """In percent of those with a verdict, or 100 times their mean reward; None without any."""
    bleu: float | None
    """Over the examples with a reference, if there are any."""


def cross_validate(
    model: Model,
    examples: Sequence[Example],
    feedback: AnyFeedback | None = None,
    *,
    folds: int | Sequence[Sequence[int]] = 5,
    feedback_for: Callable[[list[int]], AnyFeedback] | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> list[HeldOut]:
    """Adapt once for each fold, on the other examples, and score every epoch on the fold.

    `folds` is their number, or the positions of each one's examples. If the feedback is itself
    trained on the examples, give `feedback_for`, which makes it from the positions that a fold
    learns from. `settings` are those of `adapt`. Folds run on `threads` threads, so pass 1 for
    feedback that is not thread-safe. With a `scheduler`, they learn on its workers.
    """
    parts = _split(model, examples, folds, seed) if isinstance(folds, int) else folds
    if outside := [at for part in parts for at in part if not 0 <= at < len(examples)]:
        raise InputError(f"a fold holds position {outside[0]}; there are {len(examples)} examples")
    settings |= {"seed": seed, "threads": threads, "scheduler": scheduler}

    def run(held_out: Sequence[int]) -> list[tuple[list[str], list[float]]]:
        kept = sorted(set(range(len(examples))) - set(held_out))
        own = feedback_for(kept) if feedback_for else feedback
        judge = None if own is None else Judge.of(own)
        unseen = [examples[position] for position in held_out]

        def test(adapted: Model) -> tuple[list[str], list[float]]:
            texts = adapted.translate([example.source for example in unseen], threads=threads)
            pairs = zip(unseen, texts, strict=True)
            verdicts = [judge.verdicts(e, [text])[0] for e, text in pairs] if judge else []
            return texts, [reward for reward in map(reward_of, verdicts) if reward is not None]

        epochs = adapt_by_epoch(model, [examples[at] for at in kept], judge, **settings)
        return [test(model), *(test(epoch.model) for epoch in epochs)]

    tokenised = for_each_example(examples, lambda example: example.tokenised_references(model))
    references = [tokenised[at] for part in parts for at in part]
    with holding_parts(model, scheduler):
        runs = map_jobs(run, parts, threads or (len(parts) if scheduler else None))
    curve = []
    for epoch, tests in enumerate(zip(*runs, strict=True)):
        translations = [text for texts, _ in tests for text in texts]
        verdicts = [verdict for _, verdicts in tests for verdict in verdicts]
        approved = 100 * sum(verdicts) / len(verdicts) if verdicts else None
        bleu = _bleu(model.tokenizer.batch(translations), references)
        curve.append(HeldOut(epoch, translations, approved, bleu))
    return curve


def _split(model: Model, examples: Sequence[Example], count: int, seed: int) -> list[list[int]]:
    """Examples with the same source share a fold."""
    twins: dict[str, list[int]] = {}
    sources = for_each_example(examples, lambda example: example.prepared_source(model))
    for position, source in enumerate(sources):
        twins.setdefault(source, []).append(position)
    if not 2 <= count <= len(twins):
        raise InputError(f"folds must be from 2 to {len(twins)}, the distinct sources, not {count}")
    groups = random.Random(plain(seed)).sample(list(twins.values()), len(twins))
    return [sorted(at for group in groups[fold::count] for at in group) for fold in range(count)]


def _bleu(texts: Sequence[str], references: Sequence[Sequence[str]]) -> float | None:
    pairs = zip(texts, references, strict=True)
    rows = [
        bleu_statistics([text], *wanted, tokenize="none")[0] for text, wanted in pairs if wanted
    ]
    return float(bleu_from_statistics(sum(rows))) if rows else None

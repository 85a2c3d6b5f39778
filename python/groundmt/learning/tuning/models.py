"""Tunes a translation model's weights."""

from collections.abc import Callable, Iterable, Iterator

from groundmt.data.parallel import ParallelText
from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Example
from groundmt.learning.tuning.envelopes import BATCH
from groundmt.learning.tuning.judges import Judge, function_judge, reference_judge
from groundmt.learning.tuning.weights import ITERATIONS, tune_weights
from groundmt.translation.kbest import KBest
from groundmt.translation.model import Model

LIST_LENGTH = 100

Metric = Callable[[Example, str], float]
"""What a translation of an example is worth; higher is better. Feedback functions will do."""


def tune(
    model: Model,
    examples: Iterable[Example] | ParallelText,
    *,
    optimizer: str = "mert",
    metric: str | Metric = "bleu",
    sparse_features: bool = False,
    envelopes: bool = False,
    iterations: int = ITERATIONS,
    k: int = LIST_LENGTH,
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """A new model, with the weights that translated the examples best of all that were tried.

    Without `sparse_features`, any sparse weights that the model has keep their proportions.
    `envelopes` makes MERT search whole forests, and not just their `k` best translations.
    """
    if isinstance(examples, ParallelText):
        examples = [Example(source, reference=target) for source, target in examples]
    sources, judges = [], []
    for number, example in enumerate(examples, start=1):
        with naming(f"example {number}"):
            if not isinstance(example, Example):
                raise InputError(f"expected an Example, not a {type(example).__name__}")
            if source := example.prepared_source(model):
                sources.append(source)
                judges.append(_judge(model, example, metric))
    if not sources:
        raise InputError("there is no sentence to tune on")

    decoder = model.decoder.with_settings(sparse_features=sparse_features)
    if envelopes and k == 1:
        k = 2  # For a single translation, the decoder keeps no forest.

    def kbest_all(weights: dict[str, float]) -> Iterator[KBest]:
        weighted = decoder.with_weights(weights)
        for start in range(0, len(sources), BATCH):
            yield from weighted.kbest_all(sources[start : start + BATCH], k, threads=threads)

    tuned = tune_weights(
        kbest_all,
        model.weights,
        judges,
        optimizer=optimizer,
        sparse_features=sparse_features,
        envelopes=envelopes,
        iterations=iterations,
        seed=seed,
        threads=threads,
    )
    return model.with_weights(tuned)


def _judge(model: Model, example: Example, metric: str | Metric) -> Judge:
    if callable(metric):
        return function_judge(lambda text: metric(example, model.readable(example.source, text)))
    return reference_judge(metric, example.tokenised_references(model))

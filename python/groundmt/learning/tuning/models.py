"""Tunes a translation model's weights."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from groundmt.data.parallel import ParallelText
from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Example
from groundmt.learning.tuning.judges import Judge, function_judge, reference_judge
from groundmt.learning.tuning.weights import ITERATIONS, tune_weights
from groundmt.translation.decoder import Decoder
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
    iterations: int = ITERATIONS,
    k: int = LIST_LENGTH,
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """A new model, with the weights that translated the examples best of all that were tried.

    Without `sparse_features`, any sparse weights that the model has keep their proportions.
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

    own = model.decoder
    settings = replace(own.settings, sparse_features=sparse_features)
    decoder = Decoder(own.rules, own.language_models, None, settings)
    tuned = tune_weights(
        lambda weights: decoder.with_weights(weights).kbest_all(sources, k, threads=threads),
        model.weights,
        judges,
        optimizer=optimizer,
        sparse_features=sparse_features,
        iterations=iterations,
        seed=seed,
        threads=threads,
    )
    return model.with_weights(tuned)


def _judge(model: Model, example: Example, metric: str | Metric) -> Judge:
    if callable(metric):
        return function_judge(lambda text: metric(example, model.readable(example.source, text)))
    return reference_judge(metric, example.tokenised_references(model))

"""Tunes a translation model's weights."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from groundmt.cluster.workers import parts_of, workers_at
from groundmt.data.parallel import ParallelText
from groundmt.errors import InputError
from groundmt.learning.feedback import Example
from groundmt.learning.lessons import for_each_example
from groundmt.learning.tuning.envelopes import BATCH, with_envelopes
from groundmt.learning.tuning.judges import ListJudge, reference_judge, remembered
from groundmt.learning.tuning.sheets import Sheet, sheets_of
from groundmt.learning.tuning.weights import ITERATIONS, tune_weights
from groundmt.translation.decoder import Decoder
from groundmt.translation.kbest import KBest
from groundmt.translation.model import Model, check_model

LIST_LENGTH = 100

Metric = Callable[[Example, str], float]
"""What a translation of an example is worth; higher is better. Feedback functions will do."""

_Weights = dict[str, float]
_Case = tuple[str, ListJudge | None]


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
    scheduler: str | None = None,
) -> Model:
    """A new model, with the weights that translated the examples best of all that were tried.

    Without `sparse_features`, any sparse weights that the model has keep their proportions.
    `envelopes` makes MERT search whole forests, and not just their `k` best translations. With
    the address of a dask `scheduler`, its workers decode; a `metric` function is called here.
    """
    check_model(model)
    if isinstance(examples, ParallelText):
        examples = [Example(source, reference=target) for source, target in examples]
    examples = list(examples)
    prepared = for_each_example(examples, partial(_case, model, metric))
    if not (cases := [case for case in prepared if case[0]]):
        raise InputError("there is no sentence to tune on")
    worths = [
        remembered(partial(_worth, model, metric, example))
        for example, (source, _) in zip(examples, prepared, strict=True)
        if source and callable(metric)
    ]
    decoder = model.decoder.with_settings(sparse_features=sparse_features)
    # For a single translation, the decoder keeps no forest.
    decoding = _Decoding(decoder, 2 if envelopes and k == 1 else k, envelopes)

    def decoded(weights: _Weights, axes: list[_Weights]) -> Iterator[Sheet]:
        if scheduler is None:
            yield from decoding.sheets(weights, axes, cases, threads)
            return
        with workers.holding(job := partial(decoding.on_worker, weights, axes)):
            yield from chain.from_iterable(workers.map(job, parts_of(cases)))

    def sheets(weights: _Weights, axes: Iterable[_Weights]) -> Iterator[Sheet]:
        for position, sheet in enumerate(decoded(weights, list(axes) if envelopes else [])):
            if worths:
                sheet = sheet._replace(statistics=list(map(worths[position], sheet.texts)))
            yield sheet

    with workers_at(scheduler) as workers, workers.holding(decoding), decoder.keeping_rules():
        tuned = tune_weights(
            sheets,
            model.weights,
            optimizer=optimizer,
            sparse_features=sparse_features,
            iterations=iterations,
            seed=seed,
            threads=threads,
        )
    return model.with_weights(tuned)


@dataclass(frozen=True)
class _Decoding:
    decoder: Decoder
    k: int
    envelopes: bool

    def sheets(
        self, weights: _Weights, axes: list[_Weights], cases: Sequence[_Case], threads: int | None
    ) -> Iterator[Sheet]:
        decoder, (sources, judges) = self.decoder.with_weights(weights), zip(*cases, strict=True)
        lists: Iterator[KBest] = chain.from_iterable(
            decoder.kbest_all(sources[start : start + BATCH], self.k, threads=threads)
            for start in range(0, len(sources), BATCH)
        )
        return sheets_of(with_envelopes(lists, axes, threads) if self.envelopes else lists, judges)

    def on_worker(self, weights: _Weights, axes: list[_Weights], cases: list[_Case]) -> list[Sheet]:
        return list(self.sheets(weights, axes, cases, threads=1))


def _case(model: Model, metric: str | Metric, example: Example) -> _Case:
    if not (source := example.prepared_source(model)) or callable(metric):
        return source, None
    return source, reference_judge(metric, example.tokenised_references(model))


def _worth(model: Model, metric: Metric, example: Example, text: str) -> float:
    return metric(example, model.readable(example.source, text))

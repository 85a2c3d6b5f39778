"""Repeats an experiment with several seeds, to show how much of a difference is chance."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean, stdev
from typing import Any

from groundmt.concurrency import map_jobs
from groundmt.data.arguments import plain
from groundmt.data.files import PathLike
from groundmt.errors import InputError
from groundmt.experiment.configured import find_world
from groundmt.experiment.folder import RESULTS, ExperimentFolder
from groundmt.experiment.results import Results, aligned
from groundmt.experiment.run import run_experiment
from groundmt.experiment.worlds import World


@dataclass(frozen=True)
class Spread:
    """A system's scores, one for each seed."""

    name: str
    parser: str
    f1: list[float]
    bleu: list[float]
    """Empty without references."""


@dataclass(frozen=True)
class SeedResults:
    seeds: list[int]
    descriptions: dict[str, str]
    """Of each parser."""
    systems: list[Spread]

    def __str__(self) -> str:
        note = f"Means and standard deviations over the seeds {', '.join(map(str, self.seeds))}."
        return "\n\n".join([*map(self._table, self.descriptions), note])

    def _table(self, parser: str) -> str:
        own = (system for system in self.systems if system.parser == parser)
        rows = [[system.name, _summary(system.f1), _summary(system.bleu)] for system in own]
        return "\n".join([self.descriptions[parser], *aligned([["system", "F1", "BLEU"], *rows])])


def run_seeds(
    world: PathLike | World,
    out: PathLike,
    seeds: Iterable[int],
    *,
    scheduler: str | None = None,
    **options: Any,
) -> SeedResults:
    """`run_experiment` with its `options` for each seed, in `out/seed-N`.

    The baseline is trained once. The seeds share a task's budget equally. With a `scheduler`
    they run side by side.
    """
    seeds = list(dict.fromkeys(map(plain, seeds)))
    if len(seeds) < 2:
        raise InputError(f"a spread needs at least 2 different seeds, not {len(seeds)}")
    folder, found = ExperimentFolder(out), find_world(world)
    if budget := found.task.budget:
        found = replace(found, task=replace(found.task, budget=budget // len(seeds)))
    provenance = {"experiment": found.name, "seeds": seeds}
    # A new folder is claimed at once, but earlier results must outlast a mistake in the options.
    if folder.is_empty():
        folder.begin(provenance)

    def run(seed: int) -> Results:
        own = folder.part(f"seed-{seed}")
        return run_experiment(found, own, seed=seed, scheduler=scheduler, **options)

    is_parallel = scheduler and not found.task.users_function
    runs = map_jobs(run, seeds, len(seeds)) if is_parallel else list(map(run, seeds))
    results = SeedResults(
        seeds,
        {name: parser.description for name, parser in runs[0].parsers.items()},
        [
            Spread(
                rows[0].name,
                rows[0].parser,
                [row.f1 for row in rows],
                [row.bleu for row in rows if row.bleu is not None],
            )
            for rows in zip(*(run.systems for run in runs), strict=True)
        ],
    )
    folder.begin(provenance)
    folder.write_json(RESULTS, asdict(results))
    return results


def _summary(scores: Sequence[float]) -> str:
    return f"{fmean(scores):.2f} ± {stdev(scores):.2f}" if scores else "-"

"""What an experiment found, as results.json has it and as tables."""

from dataclasses import dataclass

SIGNIFICANCE_LEVEL = 0.05

Interval = tuple[float, float]
"""A 95% bootstrap confidence interval."""


@dataclass(frozen=True)
class QuestionCounts:
    train: int
    test: int
    unseen: int
    """The test questions whose source text, once tokenised, is that of no training question."""


@dataclass(frozen=True)
class Scores:
    precision: float
    recall: float
    f1: float
    bleu: float | None
    """None without references."""
    f1_interval: Interval
    bleu_interval: Interval | None


@dataclass(frozen=True)
class ParserResult:
    """What scores a table, and its score on the test questions' references, if there are any."""

    description: str
    model: str | None
    """Relative to the experiment's folder, as all paths are. None for a user's function."""
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    f1_interval: Interval | None = None


@dataclass(frozen=True)
class SystemResult(Scores):
    name: str
    parser: str
    model: str
    translations: str
    queries: str | None
    unseen: Scores | None
    """On the test questions whose source text is new, if there are any."""
    better_than: list[str]
    """The systems with the same parser whose F1 is significantly lower."""
    bleu_better_than: list[str]


@dataclass(frozen=True)
class Results:
    questions: QuestionCounts
    parsers: dict[str, ParserResult]
    systems: list[SystemResult]

    def system(self, name: str, parser: str = "standard") -> SystemResult:
        return {(system.name, system.parser): system for system in self.systems}[name, parser]

    def __str__(self) -> str:
        note = (
            "In brackets: the rows that this one beats, "
            f"by approximate randomisation at p < {SIGNIFICANCE_LEVEL}."
        )
        return "\n\n".join([*map(self._table, self.parsers), note])

    def _table(self, parser: str) -> str:
        systems = [system for system in self.systems if system.parser == parser]
        numbers = {system.name: str(row) for row, system in enumerate(systems, start=1)}

        def marked(score: float | None, beaten: list[str]) -> str:
            if score is None:
                return "-"
            return f"{score:.2f}" + (
                f" ({','.join(map(numbers.__getitem__, beaten))})" if beaten else ""
            )

        rows = [["", "system", "precision", "recall", "F1", "BLEU"]] + [
            [
                numbers[system.name],
                system.name,
                f"{system.precision:.2f}",
                f"{system.recall:.2f}",
                marked(system.f1, system.better_than),
                marked(system.bleu, system.bleu_better_than),
            ]
            for system in systems
        ]
        own = self.parsers[parser]
        ceiling = [] if own.f1 is None else [f"(F1 {own.f1:.2f} on the test questions' references)"]
        return "\n".join([own.description, *ceiling, *aligned(rows)])


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

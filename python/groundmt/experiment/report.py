"""An experiment's report: one HTML page, with no script and no other file."""

from collections.abc import Mapping
from typing import Any

import jinja2

from groundmt.evaluation.intervals import CONFIDENCE, RESAMPLES
from groundmt.experiment import analysis, changes
from groundmt.experiment.results import SIGNIFICANCE_LEVEL, Results
from groundmt.experiment.worlds import World


def render_report(
    results: Results,
    trials: Mapping[str, analysis.Trial],
    provenance: Mapping[str, Any],
    world: World,
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("groundmt.experiment"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["spell_rule"] = changes.spell_rule
    headline = trials["standard"]
    models = {name: system.model for name, system in headline.systems.items()}
    return environment.get_template("report.html").render(
        results=results,
        trials=trials,
        provenance=provenance,
        notice=world.notice,
        task="function" if world.task.function else "run" if world.questions.database else "match",
        confidence=CONFIDENCE,
        resamples=RESAMPLES,
        significance_level=SIGNIFICANCE_LEVEL,
        approvals=analysis.approvals(headline, with_queries=not world.task.users_function),
        rivalries=analysis.rivalries(headline),
        features=changes.dense_features(models.values()),
        weights={name: model.weights for name, model in models.items()},
        rule_weights={name: changes.rule_weights(model) for name, model in models.items()},
        changed_words={
            name: list(changes.changed_words(model, models["baseline"]))
            for name, model in models.items()
            if model.learned
        },
    )

import json
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from benchmarks.rows import ON_REQUEST, ROWS
from benchmarks.survey.files import Files
from benchmarks.survey.jobs import CALLS, COMMANDS
from benchmarks.survey.timing import prepared

import groundmt as gmt
from manual_pages import all_commands, checked_calls

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks measure as Linux does")
def test_every_row_runs_without_peers(tmp_path):
    arguments = [tmp_path, "--tiny", "--repeats", "1", "--work", tmp_path / "work"]
    result = subprocess.run(
        [sys.executable, "-m", "benchmarks", *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr

    report = json.loads((tmp_path / "work/results.json").read_text())
    assert len(report["rows"]) == len(ROWS) - len(ON_REQUEST) and all(report["rows"].values())
    comparisons = [comparison for row in report["rows"].values() for comparison in row]
    assert result.stdout.count("\n|") == len(comparisons) + 1
    assert not [each for each in comparisons if "quality" in each["misses"]]
    assert "cdec" in report["missing"] and "Peers skipped" in result.stdout


# Records, settings and names whose own work is nothing beside the call that takes or gives them.
UNTIMED = {
    *("Correction", "Edge", "Epoch", "Example", "Explanation", "Gap", "Gold", "Hypothesis"),
    *("KBest", "Model", "Parser", "QuestionSet", "Reply", "Reranker", "Results", "Rule", "World"),
    *("LearningSettings", "SearchSettings", "Skip", "Translation", "TreeRuleSettings"),
    *("HumanTask", "StopAsking", "batched", "resuming"),
}


def test_the_survey_has_every_command_and_public_call():
    called = {name for line in COMMANDS for name in checked_calls(f"groundmt {line}")}
    assert called == {name for name, c in all_commands().items() if not isinstance(c, click.Group)}
    public = {name for name in gmt.__all__ if not name.endswith("Error")}
    assert set(re.findall(r"gmt\.(\w+)", " ".join(CALLS))) == public - UNTIMED


def test_the_surveys_calls_run(public_data, tmp_path):
    files = Files(tmp_path, size=0.3, base_size=0.3)
    # The loaders have tests of their own, and no size.
    calls = [call for call in CALLS if not call.endswith("()") or "load_" not in call]
    for number, call in enumerate(calls):
        out = tmp_path / f"out-{number}"
        assert prepared(call, files, out)() is not None or any(tmp_path.glob(f"{out.name}*"))

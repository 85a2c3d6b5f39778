import json
import subprocess
import sys
from pathlib import Path

import pytest
from benchmarks.rows import ON_REQUEST, ROWS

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

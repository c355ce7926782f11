"""The published study's script still runs, on the public API alone."""

import re
import subprocess
import sys
from pathlib import Path

REPORTS = Path(__file__).parents[1] / "reports"


def test_the_quick_mode_makes_every_published_file(here):
    command = [sys.executable, REPORTS / "study.py", "--quick", "--out", "page"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    made, published = (sorted((each / "study").iterdir()) for each in (here / "page", REPORTS))
    assert [path.name for path in made] == [path.name for path in published]
    assert re.search(r"\| Wild \| 50 \| -?\d", (here / "page/README.md").read_text("utf-8"))


def test_it_imports_nothing_private():
    text = "".join(path.read_text("utf-8") for path in REPORTS.glob("*.py"))
    modules = set(re.findall(r"(?:from|import) mtsim\.([\w.]+)", text))
    assert modules == {"bots.greedy", "bots.planner"}

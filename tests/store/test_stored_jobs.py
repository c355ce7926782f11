"""A folder of each long job. Every later version must open them, so never make one again."""

import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import mtsim
from harness import files_in
from mtsim.cli.application import app
from mtsim.experiments.report.report import write_study_report
from mtsim.experiments.resume.handlers import RESUME_HANDLERS
from mtsim.rules.ruleset import RULES_VERSION
from mtsim.store.studies import load_study

pytestmark = pytest.mark.usefixtures("here")


def copy_of(kind):
    return shutil.copytree(Path(__file__).parents[1] / "stored" / "jobs" / kind, Path("old"))


@pytest.mark.parametrize("kind", RESUME_HANDLERS)
def test_a_finished_job_prints_its_table_and_stays_as_it_is(kind, capsys):
    before = files_in(copy_of(kind))
    app(["resume", "old"], standalone_mode=False)
    printed, messages = capsys.readouterr()
    assert {"tune": "hoarder", "design": "Finalist"}.get(kind, "greedy") in printed
    assert messages == "old is already finished.\n"
    assert before.items() <= files_in("old").items()


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("design", "What differs"),
        ("sweep", "points.wild held at 50"),
        ("rank", "First place"),
        ("timing", "Skip"),
    ],
)
def test_its_page_is_written(kind, said):
    assert said in write_study_report(copy_of(kind), None).read_text(encoding="utf-8")


@pytest.mark.skipif(RULES_VERSION != 1, reason="the fixtures were played under rules version 1")
@pytest.mark.parametrize("kind", ["sweep", "compare", "rank", "timing"])
def test_extended_it_has_the_table_of_a_new_job(kind):
    _, *words = shlex.split(load_study(copy_of(kind)).command)
    app([*words, "--games", "40", "--jobs", "1", "--out", "new"], standalone_mode=False)
    new = load_study(Path("new")).results
    pd.testing.assert_frame_equal(mtsim.resume("old", 40, jobs=1), new)

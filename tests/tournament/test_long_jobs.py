"""Jobs that keep what they have played: stopped, killed, extended, damaged and changed."""

import json
import shlex
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

import mtsim
from harness import PATIENCE, files_in, posix_only
from hosting import write
from mtsim.experiments.resume.handlers import RESUME_HANDLERS
from mtsim.game.config import read_config
from mtsim.runner import studies
from mtsim.runner.pool import Pool
from mtsim.runner.studies import ResumeHandler, StudyJob
from mtsim.store.plans import read_plan, read_progress
from mtsim.store.studies import load_study
from mtsim.store.writer import locked

pytestmark = pytest.mark.usefixtures("here")

SHORT = {"seed": 1, "jobs": 1, "set": {"rounds": 2}}
CROWD = ["greedy", "random", "a=greedy", "b=random"]  # more than there are seats
JOBS = {
    "rank": lambda games, **more: mtsim.rank(
        ["random", "greedy", "planner"], CROWD, games, **SHORT | more
    ),
    "timing": lambda games, **more: mtsim.timing(["greedy", "random"], games, **SHORT | more),
    "compare": lambda games, **more: mtsim.compare(
        "greedy", "greedy", "random", games, tolerance=0, **SHORT | more
    ),
    "compare in a crowd": lambda games, **more: mtsim.compare(
        "planner", "planner,decline=1", CROWD, games, measure="margin", tolerance=0, **SHORT | more
    ),
}
MOODY = """
import os
from pathlib import Path
import mtsim

class Moody(mtsim.Strategy):
    def choose(self, view, moves):
        return moves[int(os.environ.get("MOOD", 0)) + int(Path("side.txt").read_text())]
"""


def assert_same(one, other):
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def reached(folder):
    return read_progress(Path(folder), read_plan(Path(folder))).reached


def interrupt_at(monkeypatch, call):
    keep, calls = StudyJob.keep, []

    def keep_or_stop(job, *totals):
        calls.append(job)
        if len(calls) == call:  # the job's own totals have moved on, and must not be what is kept
            raise KeyboardInterrupt
        keep(job, *totals)

    monkeypatch.setattr(StudyJob, "keep", keep_or_stop)


@pytest.mark.parametrize("kind", JOBS)
def test_stopped_or_extended_it_ends_as_if_it_had_never_stopped(kind, monkeypatch, capsys):
    whole = JOBS[kind](900, out="whole")
    assert_same(mtsim.resume(JOBS[kind](457, out="short"), 900, jobs=1), whole)
    assert load_study(Path("short")).command == load_study(Path("whole")).command

    interrupt_at(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        JOBS[kind](900)
    *_, folder = shlex.split(capsys.readouterr().err.partition("To go on: ")[2])
    assert 0 < reached(folder) < 900
    with pytest.raises(mtsim.RunError, match="no table yet"):
        load_study(Path(folder))
    assert_same(mtsim.resume(folder, jobs=1), whole)

    before = files_in(folder)
    assert_same(mtsim.resume(folder), whole)
    with pytest.raises(mtsim.InputError, match="never removes"):
        mtsim.resume(folder, 50)
    with pytest.raises(mtsim.InputError, match="never overwrites"):
        JOBS[kind](900, out=folder)
    assert files_in(folder) == before


@posix_only
def test_a_killed_job_goes_on_with_the_command_that_it_printed(start, cli):
    words = "compare greedy greedy --against random --tolerance 0 --seed 1 --set rounds=2"
    started = start(*words.split(), "--games", "1B", "--jobs", 1, "--out", "kept")
    started.wait_for(lambda: "mtsim resume" in started.messages and reached("kept"))
    with pytest.raises(mtsim.RunError, match="Another process is writing"):
        mtsim.resume("kept")
    started.signal_all(signal.SIGKILL)
    started.finish()
    command = started.messages.partition("If it is stopped: mtsim ")[2].splitlines()[0]
    games = reached("kept") + 1234
    printed = cli(*command.split(), "--games", games, "--jobs", 2, "--format", "csv").stdout
    assert printed == cli(*words.split(), "--games", games, "--jobs", 1, "--format", "csv").stdout


def test_only_a_comparison_that_lasts_leaves_a_folder(monkeypatch):
    monkeypatch.setattr(studies, "_SECONDS_WORTH_KEEPING", PATIENCE)
    quick = JOBS["compare"](20)
    assert quick.attrs["path"] is None and not any(Path().iterdir())
    with pytest.raises(mtsim.InputError, match="was not stored"):
        mtsim.resume(quick)
    monkeypatch.setattr(studies, "_SECONDS_WORTH_KEEPING", 1e-9)
    assert_same(load_study(Path(JOBS["compare"](20).attrs["path"])).results, quick)


def test_a_job_with_nowhere_to_write_still_gives_its_table(capsys):
    Path("runs").write_text("in the way")
    results = JOBS["timing"](40)
    assert results.attrs["path"] is None and results.positions.sum() > 0
    assert capsys.readouterr().err.count("cannot be kept") == 1


def test_a_strategy_that_plays_differently_is_refused_by_name(monkeypatch):
    plugin, side = Path(write("moody.py", MOODY)), Path("side.txt")
    side.write_text("0")
    text = plugin.read_text()

    def play(games, out):
        return mtsim.compare("greedy", plugin, "greedy", games, out=out, **SHORT)

    play(6, "kept")
    before = files_in("kept")
    for change, undo, named in [
        (lambda: side.write_text("-1"), lambda: side.write_text("0"), "side.txt, which"),
        (lambda: plugin.write_text(text + "\nx = 1"), lambda: plugin.write_text(text), "code of"),
        (lambda: monkeypatch.setenv("MOOD", "-1"), lambda: monkeypatch.delenv("MOOD"), "so some"),
    ]:
        change()
        with pytest.raises(mtsim.InputError, match=f"{named}.* strategy 'moody'"):
            mtsim.resume("kept", 9, jobs=1)
        assert files_in("kept") == before
        undo()
    assert_same(mtsim.resume("kept", 9, jobs=1), play(9, "whole"))


@pytest.mark.parametrize("name", ["plan.json", "progress.json"])
def test_damage_is_named(name):
    JOBS["compare"](30, out="kept")
    path = Path("kept", name)
    sound = path.read_text()
    for spoilt in (sound[:-20], sound.replace(": 30,", ": 31,"), "[]"):
        path.write_text(spoilt)
        with pytest.raises(mtsim.RunError, match=name):
            mtsim.resume("kept", 40)


def test_what_is_lost_is_made_again(capsys):
    whole = JOBS["compare"](30, out="kept")
    Path("kept/results.parquet").write_bytes(b"")
    assert_same(mtsim.resume("kept", jobs=1), whole)
    assert "results.parquet is damaged" in capsys.readouterr().err
    JOBS["compare"](30, out="other", seed=2)
    shutil.copy("other/progress.json", "kept")
    with pytest.raises(mtsim.RunError, match="belongs to another"):
        mtsim.resume("kept")
    Path("kept/progress.json").unlink()
    assert_same(mtsim.resume("kept", jobs=1), whole)


def test_a_folder_with_no_plan_opens_and_says_how_to_play_it_afresh():
    JOBS["timing"](5, out="old")
    Path("old/plan.json").unlink()
    assert load_study(Path("old")).games == 5
    with pytest.raises(mtsim.InputError, match="afresh: mtsim timing greedy random --games 5"):
        mtsim.resume("old")


def test_a_job_of_whole_runs_extends_and_mends_them(monkeypatch):
    def play(job):
        with job.running(job.config):
            runs = [mtsim.load(job.run(name, job.config, "games", name)) for name in "ab"]
            return job.finish(pd.concat([run.win_rates() for run in runs], ignore_index=True))

    def start(games, out):
        table = read_config(["greedy", "random"], None, 1, "deluxe", {"rounds": 1})
        return play(StudyJob.new("runs", table, games, Pool(1), out))

    monkeypatch.setitem(RESUME_HANDLERS, "runs", ResumeHandler(play, print))
    whole = start(50, "whole")
    assert_same(mtsim.resume(start(20, "short"), 50, jobs=1), whole)
    min(Path("short/b/games").iterdir()).write_bytes(b"spoilt")
    assert_same(mtsim.resume("short", jobs=1), whole)
    with pytest.raises(mtsim.InputError, match="never removes"):
        mtsim.resume("short", 30)
    with locked(Path("short")), pytest.raises(mtsim.RunError, match="Another process"):
        mtsim.resume("short")
    assert json.loads(Path("short/plan.json").read_text())["games"] == 50

"""Code that a stored folder names runs only if it is the user's own, or they ask."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mtsim
from hosting import python, write
from mtsim.bots.expert import Expert

SHORT = {"seed": 1, "jobs": 1, "set": {"rounds": 1}}


@pytest.fixture
def theirs(here, monkeypatch):
    """A run and a ranking that another user made, and the file that their plugin writes."""
    ran = here / "ran"
    plugin = write("theirs/bot.py", f"open({str(ran)!r}, 'w').close()\n{python('return moves[0]')}")
    with monkeypatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(here / "their state"))
        mtsim.run([plugin, "greedy"], 4, out="theirs/run", **SHORT)
        mtsim.rank([plugin, "greedy"], "greedy", 12, out="theirs/rank", **SHORT)
    ran.unlink()
    return ran


@pytest.mark.parametrize("folder", [".", "theirs"])
def test_a_review_runs_their_plugin_only_when_asked(theirs, folder, monkeypatch, capsys):
    run = mtsim.load(Path("theirs/run").absolute())
    monkeypatch.chdir(folder)
    assert "bot" in mtsim.review(run, judge="greedy", jobs=1).strategy.tolist()
    assert not theirs.exists() and "add --rerun" in capsys.readouterr().err
    mtsim.review(run, judge="greedy", jobs=1, rerun=True)
    assert theirs.exists()


@pytest.mark.parametrize("job", ["run", "rank"])
def test_resume_runs_their_plugin_only_when_asked(theirs, job):
    with pytest.raises(mtsim.InputError, match=r"runs the code of .*bot\.py.*--rerun"):
        mtsim.resume(f"theirs/{job}", 24, jobs=1)
    assert not theirs.exists()
    mtsim.resume(f"theirs/{job}", 24, jobs=1, rerun=True)
    assert theirs.exists()


@pytest.mark.parametrize(
    "target", ["x=theirs/bot.py", "theirs.bot:Mine", "this:X", "theirs/../theirs/bot.py"]
)
@pytest.mark.slow
def test_another_spelling_of_their_plugin_is_refused_too(theirs, target):
    path = Path("theirs/run/run.json")
    content = json.loads(path.read_text())
    content["entrants"][0] |= {
        "target": target,
        "spec": target,
        "origin": "builtin",
        "name": "__doc__",
    }
    path.write_text(json.dumps(content))
    with pytest.raises(mtsim.InputError, match=r"--rerun|no file"):
        mtsim.resume("theirs/run", 8, jobs=1)
    assert not theirs.exists()


def test_ones_own_run_needs_no_flag_from_any_folder(here, monkeypatch, capsys):
    run = mtsim.run([write("bots/mine.py", python("return moves[0]")), "greedy"], 4, **SHORT)
    moved = shutil.move(run.path, here / "elsewhere")
    monkeypatch.chdir(moved)
    mtsim.review(moved, judge="greedy", jobs=1)
    assert "--rerun" not in capsys.readouterr().err
    assert not mtsim.resume(moved, 6, jobs=1).partial


def test_the_default_judge_is_never_a_file_in_the_working_folder(here):
    run = mtsim.run("greedy", 1, 2, **SHORT)
    write("strategies/expert.py", "raise SystemExit('it ran')")
    assert mtsim.review(run, 0).attrs["judge"] == "expert"


def test_a_model_is_found_again_as_a_plugin_is(here, monkeypatch):
    (here / "project").mkdir()
    monkeypatch.chdir("project")
    np.savez("m1.npz", **np.load(str(Expert.model)))
    mtsim.run(["expert,model=m1.npz", "greedy"], 2, out="run", **SHORT)
    monkeypatch.chdir(here)
    assert not mtsim.resume("project/run", 3, jobs=1).partial
    monkeypatch.chdir(shutil.move("project", "moved"))
    assert not mtsim.resume("run", 4, jobs=1).partial
    np.savez("m1.npz", **{name: 2 * each for name, each in np.load(str(Expert.model)).items()})
    with pytest.raises(mtsim.InputError, match=r"m1\.npz.*has changed"):
        mtsim.resume("run", 5, jobs=1)

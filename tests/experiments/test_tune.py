"""`mtsim tune`, on a strategy whose best weight is known."""

import json
import shlex

import numpy as np
import pytest

import mtsim
from hosting import compiled, python, write
from mtsim.cli.application import app
from mtsim.experiments.tune import tune
from mtsim.plugins.entrants import resolve
from mtsim.runner.studies import StudyJob
from mtsim.runner.work import SCORE, WIN

pytestmark = pytest.mark.usefixtures("here")

#: It starts out playing light tiles first, which is as wrong as can be.
BACKWARDS = "return self.weight * -move.points + 10 * view.rng.random()"
SHORT = {"against": "greedy", "seed": 1, "jobs": 1, "set": {"rounds": 3}}


@pytest.fixture
def plugin(here):
    return write("strategies/backwards.py", compiled(BACKWARDS))


@pytest.mark.slow
def test_it_finds_the_known_answer_and_prints_a_string_that_runs(plugin, cli):
    options = ["--against", "greedy", "--games", "30k", "--seed", 1, "--set", "rounds=3"]
    printed = cli("tune", "backwards", *options, "--jobs", 2).stdout
    [tuned] = shlex.split(printed.splitlines()[0])
    assert float(tuned.partition("weight=")[2]) < 0
    assert "are better" in " ".join(printed.split())
    assert mtsim.compare(tuned, "backwards", **SHORT).verdict[0] == "a"

    [row] = json.loads(cli("tune", "backwards", *options, "--jobs", 1, "--format", "json").stdout)
    assert row["tuned"] == tuned
    assert 0 < row["low"] < row["difference"] < row["high"]
    assert row["score_high"] < 0 < row["margin_low"] < row["margin_difference"] < row["margin_high"]


def test_a_stopped_search_goes_on_to_the_same_result(monkeypatch):
    options = SHORT | {"games": 600, "vary": {"alarm": (1, 6), "follow": None}}
    whole, keep = mtsim.tune("hoarder", **options), StudyJob.keep

    def keep_and_stop(job, losses, reached):
        keep(job, losses, reached)
        if len(losses) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(StudyJob, "keep", keep_and_stop)
    with pytest.raises(KeyboardInterrupt):
        mtsim.tune("hoarder", out="kept", **options)
    with pytest.raises(mtsim.InputError, match="--games cannot change it"):
        mtsim.resume("kept", 700)
    assert mtsim.resume("kept", jobs=1).equals(whole)


def test_a_parameter_that_does_nothing_shows_no_gain(here):
    name = write("idle.py", compiled("return move.points + 0 * self.weight"))
    [row] = mtsim.tune(name, games=600, **SHORT).itertuples()
    assert (row.difference, row.verdict) == (0, "undecided")
    assert row.low < 0 < row.high


@pytest.mark.parametrize(
    ("wins", "points", "verdict", "offered", "said"),
    [
        (0, 3.4, "worse", "hoarder", "are worse"),
        (0.2, 3.4, "worse", "hoarder", "are worse"),
        (-0.2, -3.4, "worse", "hoarder", "are worse"),
        (0, -3.4, "undecided", "hoarder,alarm=1", "a better score, but not more wins"),
        (0.2, 0, "better", "hoarder,alarm=1", "are better"),
    ],
)
def test_worse_values_are_not_offered(monkeypatch, capsys, wins, points, verdict, offered, said):
    before, after = np.zeros((2, 1000, 3))
    noise = np.resize([1, -1], 1000)
    after[:, WIN], after[:, SCORE] = wins + noise / 2, points + 34 * noise
    result = tune._result(resolve("hoarder"), resolve("hoarder,alarm=1"), before, after)
    assert result.verdict[0] == verdict
    monkeypatch.setattr(tune, "tune", lambda *_, **__: result)
    app(["tune", "hoarder"], standalone_mode=False)
    first, *rest = capsys.readouterr().out.splitlines()
    assert first == offered
    assert said in " ".join(rest)
    assert "alarm" not in " ".join(rest)


def test_it_keeps_to_the_ranges_and_to_whole_numbers(here):
    field = ["greedy", "random", "a=greedy", "b=random"]  # more than there are seats
    vary = {"alarm": (1, 6), "follow": (20, 30)}
    [row] = mtsim.tune("hoarder", games=2000, vary=vary, **SHORT | {"against": field}).itertuples()
    found = dict(setting.split("=") for setting in row.tuned.split(",")[1:])
    assert found.keys() == vary.keys()
    assert 1 <= int(found["alarm"]) <= 6
    assert 20 <= float(found["follow"]) <= 30


@pytest.mark.parametrize(
    ("strategy", "options", "message"),
    [
        ("greedy", {}, "nothing to tune"),
        ("hoarder", {"vary": ["alarms"]}, "Did you mean 'alarm'"),
        ("hoarder", {"vary": {"alarm": (5, 1)}}, "from low to high"),
        ("hoarder", {"vary": {"alarm": (1.2, 1.8)}}, "whole number"),
        ("hoarder", {"vary": {"follow": ("a", 1)}}, "must be a number"),
        ("hoarder", {"games": 10}, "needs --games"),
    ],
)
def test_bad_input_is_refused(strategy, options, message):
    with pytest.raises(mtsim.InputError, match=message):
        mtsim.tune(strategy, **SHORT | options)


def test_a_plugin_that_plays_otherwise_is_not_resumed(monkeypatch):
    body = "return max(moves, key=lambda m: m.points * self.weight * float(os.environ['SIGN']))"
    plugin = write("signed.py", python(body))
    monkeypatch.setenv("SIGN", "1")
    keep = StudyJob.keep

    def keep_and_stop(job, losses, reached):
        keep(job, losses, reached)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StudyJob, "keep", keep_and_stop)
        mtsim.tune(plugin, games=300, out="tuning", **SHORT)
    monkeypatch.setenv("SIGN", "-1")
    with pytest.raises(mtsim.InputError, match="no longer ends as it did"):
        mtsim.resume("tuning", jobs=1)

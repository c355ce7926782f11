"""A file of arrays as a parameter."""

from pathlib import Path

import numpy as np
import pytest

import mtsim
from hosting import scores, write

SOURCE = """
from mtsim import Weights

class Mine(CompiledStrategy):
    model: Weights = Weights(__file__.replace(".py", ".npz"))

    def score(self, view, move):
        return self.model.weight[0] * move.points
"""


@pytest.fixture
def plugin(here):
    np.savez("mine.npz", weight=np.array([1.0, 0.0]))
    np.savez("light.npz", weight=np.array([-1, 0]))
    return write("mine.py", SOURCE)


def totals(run):
    return run.games.sort("game", "seat").collect()["score"].to_list()


def test_the_file_decides_the_play_compiled_or_not(plugin):
    light = f"{plugin},model=light.npz"
    assert scores(light) == scores(light, uncompiled=True) != scores(plugin)


def test_the_file_reaches_the_workers(plugin):
    table = [f"{plugin},model=light.npz", "greedy"]
    one, two = (mtsim.run(table, 40, seed=1, jobs=jobs, log="games") for jobs in (1, 2))
    assert totals(one) == totals(two)
    assert one.win_rates().set_index("strategy").win_rate["greedy"] > 0.4


@pytest.mark.parametrize(
    ("parameters", "file"), [("", "mine.npz"), (",model=light.npz", "light.npz")]
)
def test_a_run_is_not_resumed_with_other_contents(plugin, parameters, file):
    mtsim.run([plugin + parameters, "greedy"], 2, seed=1, jobs=1, out="run")
    assert not mtsim.resume("run", 3, jobs=1).partial
    np.savez(file, weight=np.array([2.0, 0.0]))
    with pytest.raises(mtsim.InputError, match=file):
        mtsim.resume("run", 4, jobs=1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "Cannot read .*bad.npz"),
        (lambda path: path.write_text("weights"), "bad.npz is damaged"),
        (lambda path: path.write_bytes(Path("mine.npz").read_bytes()[:-9]), "bad.npz is damaged"),
        (lambda path: np.savez(path, weight=np.array([{}, {}])), "bad.npz is damaged"),
        (lambda path: np.savez(path, weight=[np.nan, 1]), "'weight' in .*bad.npz must hold"),
        (lambda path: np.savez(path, weight=[np.inf, 1]), "'weight' in .*bad.npz has a number"),
        (lambda path: np.savez(path, weight=np.ones(3)), r"bad.npz does not fit .* shape \(2,\)"),
        (lambda path: np.savez(path, other=np.ones(2)), "bad.npz does not fit .* It has none"),
    ],
)
def test_a_wrong_or_damaged_file_is_named(plugin, make, message):
    make(Path("bad.npz"))
    with pytest.raises(mtsim.InputError, match=message):
        scores(f"{plugin},model=bad.npz")

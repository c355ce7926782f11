"""A compiled strategy that holds others."""

import numpy as np
import pytest

import mtsim
from hosting import compiled, marked_line, python, scores, write
from mtsim._jit.cache import DiskCache
from mtsim.bots import hoarder
from mtsim.plugins.entrants import resolve
from mtsim.plugins.naming import list_strategies

pytestmark = pytest.mark.usefixtures("here")

TOP = """
from dataclasses import dataclass, field
from mtsim import Weights
from mtsim.bots.greedy import Greedy
from mtsim.bots.hoarder import Hoarder
from mtsim.bots.random import Random

class _Cycle(CompiledStrategy):
    size: int = 7

    def score(self, view, move):
        return move.points % self.size
"""

EVERY_FORM = """
@dataclass(slots=True)
class _Wrapper(CompiledStrategy):
    inner: _Cycle = field(default_factory=_Cycle)
    bonuses: tuple = (0, 0)

    def score(self, view, move):
        return self.inner.score(view, move) + self.bonuses[int(move.is_double)]

GLOBAL, PANEL, BOUND = _Cycle(size=3), (_Cycle(size=4), _Cycle(size=5)), _Cycle(size=6).score

def helper(view, move, judge):
    return judge.score(view, move) + GLOBAL.score(view, move) * GLOBAL.size

class Mine(CompiledStrategy):
    plain = _Cycle()
    annotated: _Wrapper = _Wrapper(_Cycle(size=9), (0, 11))
    default = _Wrapper()
    dice = Random()

    def score(self, view, move):
        total = helper(view, move, self.plain) + BOUND(view, move)
        total += self.annotated.score(view, move) + self.default.score(view, move)
        return total + PANEL[view.round % 2].score(view, move)

    def choose(self, view, moves):
        if len(moves) > 9:
            return self.dice.choose(view, moves)
        tiles = [move for move in moves if move.kind == Kind.PLACE]
        return self.plain.choose(view, tiles) if len(tiles) == 2 else super().choose(view, moves)
"""

LEARNED = """
class _Learned(CompiledStrategy):
    model: Weights = Weights("default.npz")

    def score(self, view, move):
        return self.model.weight[0] * move.points

class Mine(CompiledStrategy):
    default, other = _Learned(), _Learned(model="other.npz")

    def score(self, view, move):
        return self.default.score(view, move) + self.other.score(view, move)
"""


def holder(held, line="return self.held.score(view, move)", top=""):
    return write("mine.py", TOP + top + compiled(line) + f"\n    held = {held}\n")


def totals(strategy, **options):
    run = mtsim.run([strategy, "greedy"], 6, seed=1, set={"rounds": 2}, **options)
    return run.games.sort("game", "seat").collect()["score"].to_list()


def test_a_held_built_in_plays_as_itself_with_its_parameters():
    path = holder("Hoarder(alarm=30)")
    assert scores(path) == scores("hoarder,alarm=30") != scores("hoarder")


def test_every_way_to_hold_one_plays_as_in_python_and_reaches_the_workers():
    path = write("mine.py", TOP + EVERY_FORM)
    assert scores(path) == scores(path, uncompiled=True)
    assert DiskCache(resolve(path).loaded()._chooser.entry._key).read()
    assert totals(path, jobs=2) == totals(path, jobs=1)


def test_a_class_in_memory_takes_what_it_holds_to_the_workers():
    class Cycle(mtsim.CompiledStrategy):
        size: int = 7

        def score(self, view, move):
            return move.points % self.size

    class Mine(mtsim.CompiledStrategy):
        held = Cycle(size=3)

        def score(self, view, move):
            return self.held.score(view, move)

    assert totals(Mine, jobs=2) == totals(Cycle(size=3), jobs=1)


def test_a_change_to_what_is_held_changes_the_key_and_the_identity():
    def marks(held, top=TOP):
        source = top + compiled("return self.held.score(view, move)") + f"\n    held = {held}\n"
        source = source.replace("Mine(CompiledStrategy)", "Mine(_Cycle)")  # which shares defaults
        entrant = resolve(resolve(write("mine.py", source)).origin.load())
        return entrant.code, entrant.loaded()._chooser.entry._key

    first = marks("_Cycle()")
    assert marks("_Cycle()") == first
    for other in (
        marks("_Cycle(size=8)"),
        marks("_Cycle()", TOP.replace("= 7", "= 8")),
        marks("_Cycle()", TOP.replace("%", "//")),
    ):
        assert not set(other) & set(first)


def test_a_run_is_not_resumed_with_another_version_of_a_held_built_in(monkeypatch):
    totals(holder("Hoarder(alarm=30)"), jobs=1, out="run")
    monkeypatch.setattr(hoarder, "VERSION", hoarder.VERSION + 1)
    with pytest.raises(mtsim.InputError, match="built-in hoarder"):
        mtsim.resume("run", 8, jobs=1)


def test_held_weights_decide_the_play_and_are_part_of_the_run():
    for name in ("default.npz", "other.npz"):
        np.savez(name, weight=[1.0])
    path = write("mine.py", TOP + LEARNED)
    before = totals(path, jobs=1, out="run")
    for name in ("default.npz", "other.npz"):
        np.savez(name, weight=[-2.0])
        with pytest.raises(mtsim.InputError, match=name):
            mtsim.resume("run", 8, jobs=1)
        np.savez(name, weight=[1.0 if name == "default.npz" else -2.0])
    assert totals(path, jobs=1) != before
    assert scores(path) == scores(path, uncompiled=True)


@pytest.mark.parametrize(
    ("held", "call", "reason"),
    [
        ("_Slow()", "self.held.score", "_Slow is a Python Strategy"),
        ("Random()", "self.held.score", "Random has no score; call its choose"),
        ("Greedy", "self.held.score", "as in `other = Greedy()`"),
        ("0", "Greedy(x=1).score", "as in `other = Greedy()`"),
        ("0", "Greedy.score", "make one in the class"),
        ("Greedy()", "self.held.scor", "that it holds has no 'scor'"),
    ],
)
def test_what_cannot_work_is_explained_at_its_line(held, call, reason):
    path = holder(held, f"return {call}(view, move)  # here", python("return moves[0]", "_Slow"))
    with pytest.raises(mtsim.InputError) as caught:
        scores(path)
    assert reason in str(caught.value)
    assert marked_line(path) in str(caught.value)


def test_a_held_strategy_is_not_listed_as_a_parameter():
    write("strategies/mine.py", TOP + compiled("return 0") + "\n    held: Greedy = Greedy()\n")
    assert list_strategies()[0].parameters == "weight=1.0"

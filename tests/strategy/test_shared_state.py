"""What a Python strategy keeps outside its instances never reaches a result unseen."""

import numpy as np
import pytest

import mtsim
from hosting import write
from mtsim.strategy.parameters import Maker

pytestmark = pytest.mark.usefixtures("here")

#: It plays a tile the sooner, the less often it has been offered.
COUNTING = """
{top}
class Mine(Strategy):
    {attribute}

    def score(self, view, move):
        {before}
        {seen}[move.tile] = {seen}.get(move.tile, 0) + 1
        return -{seen}[move.tile]
"""


def counting(name, seen, top="", attribute="pass", before="pass"):
    return write(name, COUNTING.format(seen=seen, top=top, attribute=attribute, before=before))


def scores(strategy, jobs=1, games=12):
    run = mtsim.run([strategy, "greedy"], games, seed=1, jobs=jobs, set={"rounds": 2}, log="games")
    return run.games.collect()["score"].to_list()


def test_an_annotation_changes_nothing():
    plain = counting("plain.py", "self.left", attribute="left = {}")
    annotated = counting("annotated.py", "self.left", attribute="left: dict = {}")
    assert scores(plain) == scores(annotated) == scores(plain, jobs=2)


@pytest.mark.parametrize(
    "parts",
    [
        {"seen": "SEEN", "top": "SEEN = {}"},
        {"seen": "Mine.left", "attribute": "left = {}"},
        {"seen": "type(self).left", "attribute": "left = {}"},
        {"seen": "self.left", "top": "import typing", "attribute": "left: typing.ClassVar = {}"},
        {"seen": "seen()", "top": "def seen(held={}):\n    return held"},
        {"seen": "BOX.seen", "top": "class Box:\n    pass\nBOX = Box()\nBOX.seen = {}"},
        {"seen": "Mine.later", "before": "Mine.later = getattr(Mine, 'later', {})"},
        {"seen": "kept()", "top": "import functools\n@functools.cache\ndef kept():\n    return {}"},
        {"seen": "ONE.x", "top": "class One:\n    __slots__ = ['x']\nONE = One()\nONE.x = {}"},
        {"seen": "SEEN", "top": "SEEN = {}", "before": "global SEEN; SEEN = dict(SEEN)"},
    ],
    ids=lambda parts: parts["seen"],
)
@pytest.mark.slow
def test_a_run_that_depends_on_shared_state_is_stopped(parts):
    plugin = counting("leaky.py", **parts)
    with pytest.raises(mtsim.StrategyError, match=r"'leaky' plays a game differently after other"):
        scores(plugin)
    with pytest.raises(mtsim.StrategyError, match="differently"):
        mtsim.compare(plugin, "greedy", "greedy", seed=1, jobs=1, set={"rounds": 1})


MEMO, ROUNDS = {}, []


class Remembering(mtsim.Strategy):
    def on_round_end(self, view):
        ROUNDS.append(view.round)

    def score(self, view, move):
        return MEMO.setdefault(move.tile, move.points)


class Careless(Remembering):
    def score(self, view, move):
        return super().score(view, move) + 20 * np.random.default_rng().random()


@pytest.mark.parametrize("strategy", [Remembering, Careless])
def test_a_memo_a_record_and_outside_chance_are_no_leak_and_are_left_as_they_were(strategy):
    ROUNDS.clear()
    assert len(scores(strategy)) == 24
    assert ROUNDS == [1, 2] * 12 and MEMO


def test_a_model_stays_shared_and_small_state_does_not():
    class Mine(mtsim.Strategy):
        model = np.zeros(10**6)
        table = dict.fromkeys(range(10**4), 0)
        counts = np.zeros((13, 13))
        _seen = []  # noqa: RUF012

    one = Maker(Mine, {}).new()
    assert one.model is Mine.model and one.table is Mine.table
    assert one.counts is not Mine.counts and one._seen is not Mine._seen


class Mode:
    pass


class Settings(dict):
    __getattr__ = dict.__getitem__


HEAVY = Mode()


def test_a_named_object_keeps_its_identity_and_an_odd_one_does_no_harm():
    class Mine(mtsim.Strategy):
        mode = HEAVY
        modes = [HEAVY]  # noqa: RUF012
        settings = Settings(weight=1)

        def score(self, view, move):
            assert self.mode is self.modes[0] is HEAVY
            return self.settings.weight * move.points

    assert len(scores(Mine)) == 24


SHARED_RNG = np.random.default_rng(0)


def test_a_shared_generator_is_pointed_out(capsys):
    class Mine(mtsim.Strategy):
        def score(self, view, move):
            return SHARED_RNG.random()

    scores(Mine)
    assert capsys.readouterr().err.count("a seed does not give the same games") == 1

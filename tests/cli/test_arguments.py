"""Numbers and paths as people type and pass them."""

from pathlib import Path

import numpy as np
import pytest
from numba import njit

import mtsim
import mtsim.plugins.compiler.views
from mtsim import InputError, fits, high_end, is_double, is_word, low_end, tile
from mtsim._util.limits import read_games

STORED = Path(__file__).parents[1] / "stored" / "format-2"
POSITION = {"hand": "5-3", "me": {"end": 5}, "opponent1": {"hand_size": 4, "end": 9}}
INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]


def facts(high, low, code):
    ends = high_end(code) - 9, low_end(code) - 9
    return tile(high, low), *ends, fits(code, low), is_double(code), is_word(code)


@pytest.mark.parametrize("kind", INTEGERS)
def test_tiles_take_any_numpy_integer(kind):
    found = facts(kind(12), kind(2), kind(tile(3, 2)))
    assert repr(found) == "(12-2, -6, -7, True, False, False)"


@pytest.mark.parametrize("kind", [np.uint8, np.uint64])
def test_so_do_compiled_tiles(kind):
    found = njit(facts)(kind(12), kind(2), kind(tile(3, 2)))
    assert repr(found) == f"({int(tile(12, 2))}, -6, -7, True, False, False)"


@pytest.mark.parametrize("kind", INTEGERS)
def test_a_game_takes_any_numpy_integer(kind):
    game, plain = mtsim.Game(kind(3), kind(7), number=kind(2)), mtsim.Game(3, 7, number=2)
    assert game.view(kind(1)).hand == plain.view(1).hand
    held = min(game.view().hand)
    with pytest.raises(mtsim.IllegalMove) as expected:
        plain.play(mtsim.Move(mtsim.Kind.PLACE, held, mtsim.MEXICAN))
    with pytest.raises(mtsim.IllegalMove) as found:
        game.play(mtsim.Move(mtsim.Kind.PLACE, held, kind(mtsim.MEXICAN)))
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize("huge", [10**5000, -(10**5000), 10**400, "9" * 5000], ids=range(4))
@pytest.mark.parametrize(
    "call",
    [
        *(
            lambda huge, name=name: mtsim.run("greedy", **{name: huge})
            for name in ("games", "players", "seed", "jobs", "timeout", "out", "log")
        ),
        *(
            lambda huge, key=key: mtsim.Rules({key: huge})
            for key in ("rounds", "minutes", "engine", "self_target")
        ),
        lambda huge: mtsim.sweep({"count.wild": [huge]}, "greedy"),
        lambda huge: mtsim.compare("greedy", "random", margin=huge),
        lambda huge: mtsim.advise(POSITION, rollouts=huge),
        lambda huge: mtsim.advise(POSITION | {"hand": [huge]}),
        lambda huge: mtsim.advise(POSITION | {"me": {"end": huge}}),
        lambda huge: mtsim.Game(number=huge),
        lambda huge: mtsim.load(STORED).replay(huge),
    ],
)
def test_a_huge_number_is_refused(here, call, huge):
    with pytest.raises(InputError):
        call(huge)


@pytest.mark.parametrize("path", ["a\0b", Path("a\0b"), "a\ud800"], ids=range(3))
@pytest.mark.parametrize(
    "call",
    [
        *(mtsim.load, mtsim.resume, mtsim.advise),
        lambda path: mtsim.run("greedy", 1, out=path),
        lambda path: mtsim.run("greedy", 1, rules=path),
        lambda path: mtsim.timing("greedy", 1, out=path),
        lambda path: mtsim.sweep("rounds=1", "greedy", 1, out=path),
        lambda path: mtsim.load(STORED).report(path),
        lambda path: mtsim.load(STORED).replay(0, html=path),
    ],
)
def test_an_impossible_path_is_refused(here, call, path):
    with pytest.raises(InputError, match="no path can"):
        call(path)


@pytest.mark.parametrize("text", ["0,500", "1,500k", "1,5M", "00,100"])
def test_a_comma_that_may_be_a_decimal_point_is_refused(text):
    with pytest.raises(InputError):
        read_games(text)


def test_commas_between_thousands_are_read():
    assert [read_games(text) for text in ("1,500", "1,000k", "2,500,000")] == [1500, 1e6, 2.5e6]
    assert mtsim.Rules({"minutes": "1,000"}).minutes == 1000


@pytest.mark.parametrize(
    "setting", ["points.wild=50,500,1,000", "minutes=0,5, 1,25", "minutes=1,05"]
)
def test_a_sweep_refuses_a_comma_within_a_number(here, setting):
    with pytest.raises(InputError, match="part of a number"):
        mtsim.sweep(setting, "greedy", 1, jobs=1)

"""What `expert` knows and minds, and the arithmetic of its network."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtsim
from hosting import play
from mtsim import Kind, tile
from mtsim.bots._expert.network import POINTS_OUTPUTS, forward
from mtsim.bots._expert.records import CONTEXT, INPUTS
from mtsim.bots.expert import Expert
from mtsim.game.config import read_config
from mtsim.rules.tiles import numbered_tiles
from mtsim.testing import position

TRAINS = {0: "12-9", 1: "12-7", 2: "12-3"}
TILES = [str(each) for each in numbered_tiles(11)] + [str(word) for word in mtsim.Word] * 2


def values(game, **parameters):
    return Expert(**parameters).values(game.view(), game.moves)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(1, 6), st.integers(1, 6))
def test_no_hidden_tile_changes_any_value(seed, mine, left, right):
    luck = random.Random(seed)
    tiles = luck.sample(TILES, len(TILES))
    hand, hidden, found = " ".join(tiles[:mine]), tiles[mine:], []
    for deal in range(2):
        luck.shuffle(hidden)
        others = [" ".join(hidden[:left]), " ".join(hidden[left : left + right])]
        found.append(values(position([hand, *others], TRAINS, markers=[1], seed=deal)).tolist())
    assert found[0] == found[1]


def test_updating_the_first_layer_gives_what_a_matrix_product_does():
    luck, model, context = np.random.default_rng(0), Expert.model, np.zeros(1, CONTEXT)[0]
    for _ in range(5):
        context.inputs[luck.choice(INPUTS, 60)] = luck.random(60)
        forward(context, model)
        first = np.maximum(context.inputs[:INPUTS] @ model.first, 0)
        second = np.maximum(first @ model.second + model.second_bias, 0)
        expected = (second @ model.last + model.last_bias)[:POINTS_OUTPUTS]
        assert context.outputs[:POINTS_OUTPUTS] == pytest.approx(expected, abs=1e-4)


def test_it_lays_a_double_first_to_go_out():
    game = position(["9-9 11-9", "0-0 1-0 2-0", "1-1 2-1 3-1"], TRAINS)
    assert Expert().choose(game.view(), game.moves).tile == tile(9, 9)


def test_a_dear_wild_is_played_sooner():
    def gain_from_playing_it(points):
        hands = ["9-2 4-2 6-4 8-6 wild", "0-0 1-0 2-0", "1-1 2-1 3-1 5-1"]
        game = position(hands, TRAINS, set={"points.wild": points})
        is_wild = np.array([move.kind == Kind.WILD for move in game.moves])
        return values(game)[is_wild].max() - values(game)[~is_wild].max()

    assert gain_from_playing_it(400) > gain_from_playing_it(200) > gain_from_playing_it(0)
    assert gain_from_playing_it(0) < 0


def test_it_aims_at_the_leader_unless_it_plays_for_the_round():
    def target(totals, **parameters):
        game = position(["draw 5-4 6-2", "0-0 1-0 2-0 3-0", "1-1 2-1 3-1 5-1"], TRAINS)
        game._state.totals[:3] = totals
        return Expert(**parameters).choose(game.view(), game.moves).target

    assert [target([100, 90, 400]), target([100, 400, 90])] == [1, 2]
    plain = {"plays_to_win": False}
    assert target([100, 90, 400], **plain) == target([100, 400, 90], **plain)


@pytest.mark.parametrize(
    ("players", "rules", "switches", "opponent"),
    [
        (2, "deluxe", {}, "planner"),
        (8, "deluxe", {}, "planner"),
        (4, "classic", {}, "planner"),
        (4, "deluxe", {"points.wild": 200}, "planner"),
    ],
)
@pytest.mark.slow
def test_it_beats_planner_at_other_tables(here, players, rules, switches, opponent):
    table = ["expert", *[opponent] * (players - 1)]
    run = mtsim.run(table, 500, players, 3, jobs=1, log="games", rules=rules, set=switches)
    assert run.win_rates().set_index("strategy").low["expert"] > 1.15 / players


def test_another_model_needs_no_compiling_and_plays_other_games(here, capsys):
    arrays = dict(np.load(str(Expert.model)))
    np.savez("backwards.npz", **arrays | {"last": -arrays["last"]})
    usual = play(read_config(["expert", "greedy"], 2, 1, "deluxe", {}), 5)
    capsys.readouterr()
    assert (
        play(read_config(["expert,model=backwards.npz", "greedy"], 2, 1, "deluxe", {}), 5) != usual
    )
    assert "Compiling" not in capsys.readouterr().err


@pytest.mark.parametrize("rules", ["deluxe", "word_play", "partners"])
def test_every_legal_move_has_a_finite_value_which_the_quick_search_agrees_with(rules):
    game = mtsim.Game(4, 1, rules=rules)
    for _ in range(60):
        every, likely = values(game), Expert().likely_values(game.view(), game.moves)
        assert np.isfinite(every).all()
        assert every[np.isfinite(likely)] == pytest.approx(likely[np.isfinite(likely)], abs=1e-3)
        game.play(game.moves[int(every.argmax())])

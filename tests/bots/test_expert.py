"""What `expert` knows and minds, and the arithmetic of its network."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtsim
from hosting import play
from mtsim import Kind, tile
from mtsim.bots._expert.records import (
    CUES_IN_NOTE,
    INPUTS_IN_NOTE,
    NOTE_SIZE,
    OUTPUTS_IN_NOTE,
    RULE_INPUTS,
)
from mtsim.bots.expert import Expert
from mtsim.experiments.review.judges import ExpertAsJudge
from mtsim.game.config import read_config
from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.plugins.entrants import resolve
from mtsim.rules.tiles import numbered_tiles
from mtsim.testing import position, positions

TRAINS = {0: "12-9", 1: "12-7", 2: "12-3"}
RELEASED = Path(__file__).parents[2] / "reports" / "earlier-expert.npz"
#: From the release's own code.
RELEASED_VALUES = [18.03, 25.37, -0.26, -0.26]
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


def outputs_of(model, inputs):
    second = np.maximum(
        np.maximum(inputs @ model["first"], 0) @ model["second"] + model["second_bias"], 0
    )
    return second @ model["last"] + model["last_bias"]


def noted(expert, game):
    notes = np.zeros((len(game.moves), NOTE_SIZE), np.float32)
    expert._noted(game.view(), game.moves, 0.0, np.inf, notes)
    _, outputs, inputs, _ = np.split(notes, [OUTPUTS_IN_NOTE, INPUTS_IN_NOTE, CUES_IN_NOTE], axis=1)
    return {"inputs": inputs, "outputs": outputs}


BUSY = ["9-2 4-2 9-9 6-4 wild trade", "0-0 1-0 2-0", "1-1 2-1 3-1 5-1"]


def test_updating_the_first_layer_gives_what_a_matrix_product_does():
    notes = noted(Expert(), position(BUSY, TRAINS))
    expected = outputs_of(np.load(str(Expert.model)), notes["inputs"])
    assert notes["outputs"] == pytest.approx(expected, abs=1e-3)


def test_a_released_model_gives_what_its_own_layers_do():
    notes = noted(Expert(model=RELEASED), position(BUSY, TRAINS))
    its_inputs = notes["inputs"][:, np.r_[:27, RULE_INPUTS : RULE_INPUTS + 201]]
    assert notes["outputs"][:, :-1] == pytest.approx(
        outputs_of(np.load(RELEASED), its_inputs), abs=1e-3
    )


def test_a_released_model_values_a_position_as_the_release_did():
    found = values(position(BUSY, TRAINS), model=RELEASED, plays_to_win=False)
    assert found[:4] == pytest.approx(RELEASED_VALUES, abs=0.01)


def test_it_knows_a_word_by_its_effects_and_not_by_its_name():
    twin = {"count": 2, "points": 30, "aim": "opponent", "effects": "target draws 1"}
    hands, renamed = ["9-2 4-2 6-1 {}", *BUSY[1:]], {"count.draw": 0, "words.fetch": twin}
    printed = position([hands[0].format("draw"), *hands[1:]], TRAINS)
    invented = position([hands[0].format("fetch"), *hands[1:]], TRAINS, set=renamed)
    assert values(invented) == pytest.approx(values(printed), abs=1e-4)


def held_value(effects):
    """Its value for a numbered move that keeps this word in hand."""
    word = {"count": 2, "points": 30, "aim": "opponent", "effects": effects}
    return values(position(["9-2 4-2 6-4 new", *BUSY[1:]], TRAINS, set={"words.new": word}))[0]


def test_it_sees_the_worth_of_a_word_that_it_holds():
    harms, helps = held_value("you draw 3"), held_value("target draws 3, you play again")
    assert harms + 3 < held_value("target marks") < helps - 3


def test_a_swap_is_worth_more_with_a_heavier_hand_to_give():
    def margin(hand):
        word = {"count": 2, "points": 30, "aim": "opponent", "effects": "you swap hands"}
        game = position([f"{hand} new", "0-0 6-0", BUSY[2]], TRAINS, set={"words.new": word})
        return values(game, plays_to_win=False).max()

    assert margin("11-11 11-10 10-10 10-8 8-8") > margin("4-0 4-1 2-2 4-2 5-0") + 1


def test_it_hands_over_a_heavy_spare_and_keeps_its_wild_and_its_chain():
    word = {"count": 2, "points": 30, "aim": "opponent", "effects": "target gives"}
    hands = ["beg 8-1 5-3 6-5", "7-2 4-2 wild 11-10", "1-1 2-1 3-1 5-1"]
    game = position(hands, TRAINS, set={"words.beg": word})
    game.play("Beg on opponent 1")
    assert Expert().choose(game.view(), game.moves).tile == tile(11, 10)


def last_round(totals, hand="9-9 11-9"):
    others = ["0-0 1-0 2-0", "1-1 2-1 3-1"]
    return position([hand, *others], TRAINS, totals=totals, set={"rounds": 1})


def test_far_ahead_it_goes_out_and_far_behind_it_plays_on():
    def goes_out(totals):
        game = last_round(totals)
        return game.view().goes_out(Expert().choose(game.view(), game.moves))

    assert goes_out([100, 300, 300])
    assert not goes_out([175, 100, 400])
    assert goes_out([900, 100, 100])  # where nothing helps, it plays for points


def test_its_chance_follows_the_totals_and_the_rounds_left():
    def chance(totals, rounds):
        game = position(BUSY, TRAINS, totals=totals, set={"rounds": rounds})
        return Expert().chances(game.view(), game.moves).max()

    ahead, behind = [100, 200, 200], [200, 100, 100]
    assert chance(behind, 1) < chance(behind, 9) < 1 / 3 < chance(ahead, 9) < chance(ahead, 1)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(positions())
@pytest.mark.slow
def test_every_value_is_finite_under_any_rules(game):
    moves = game.moves[:12]
    with np.errstate(all="raise"):
        assert game.over or np.isfinite(Expert().values(game.view(), moves)).all()


def test_its_inputs_are_finite_when_no_tile_is_hidden():
    word = {"count": 1, "points": 9, "aim": "opponent", "effects": "target gives, target owes 1"}
    game = position(
        ["5-3 rob", "6-1"], {0: "12-9", 1: "12-7"}, boneyard="", set={"words.rob": word}
    )
    game.play("Rob on opponent 1")
    assert np.isfinite(values(game)).all()


class Holder(mtsim.CompiledStrategy):
    def choose(self, view, moves):
        return moves[np.argmax(Expert().values(view, moves))]


def test_a_strategy_that_calls_it_shares_its_machine_code():
    holder, expert = (resolve(each).loaded() for each in (Holder, "expert"))
    assert holder._chooser._shared == expert._chooser._shared != []
    config = read_config([Holder, "greedy"], 2, 1, "deluxe", {"rounds": 1})
    assert play(config, 1) == play(config, 1, [config.labels[0]])


def test_the_judges_code_is_compiled_again_when_experts_changes(monkeypatch):
    before = Fingerprint(ExpertAsJudge).digest
    monkeypatch.setattr("mtsim.bots._expert.appraising._HOPELESS", 0.5)
    assert Fingerprint(ExpertAsJudge).digest != before


def test_it_lays_a_double_first_to_go_out():
    game = position(["9-9 11-9", "0-0 1-0 2-0", "1-1 2-1 3-1"], TRAINS)
    assert Expert().choose(game.view(), game.moves).tile == tile(9, 9)


def test_a_dear_wild_is_played_sooner():
    def gain_from_playing_it(points):
        hands = ["9-2 4-2 6-4 8-6 wild", "1-0", "1-1 2-1 3-1 5-1"]  # it may have no other turn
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


@pytest.mark.parametrize("rules", ["deluxe", "word_play"])
@pytest.mark.slow
def test_its_shortlist_gives_up_little_of_the_best_value(rules):
    game, losses = mtsim.Game(4, 1, rules=rules), []
    for _ in range(20):
        every, chosen = values(game), Expert().choose(game.view(), game.moves)
        losses.append(every.max() - every[game.moves.index(chosen)])
        game.play(chosen)
    assert np.mean(losses) < 0.5

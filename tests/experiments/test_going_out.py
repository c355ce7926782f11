"""Ways out in this turn: the view finds them, `expert` takes them, and a review prices them."""

import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtsim
from mtsim import Kind
from mtsim.bots.expert import Expert
from mtsim.bots.search import Search
from mtsim.experiments.review import one_game
from mtsim.experiments.review.kinds import MISSED_WAY_OUT
from mtsim.game.reasons import merits_of
from mtsim.testing import position, rule_sets

TRAINS = {0: "12-5", 1: "12-7", 2: "12-3"}
OTHERS = ["0-0 1-0 2-0", "1-1 2-1 3-1"]
#: Small hands with many Wilds and doubles, in which ways out are common.
CLOSE = {"max_pip": 6, "hand_size": 3, "count.wild": 4, "rounds": 4}


def after(game, move):
    twin = game.copy()
    twin.play(move)
    return twin


def can_go_out(game, move):
    """By trying every line, with no pruning."""
    then = after(game, move)
    if len(then.rounds) > len(game.rounds):
        return move.kind != Kind.PASS and then.rounds[len(game.rounds)].went_out == game.seat
    is_same_turn = move.kind != Kind.PASS and then._state.turn == game._state.turn
    is_still_mine = is_same_turn and then.seat == game.seat
    return is_still_mine and any(can_go_out(then, each) for each in then.moves)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(rule_sets(3, max_rounds=2), st.integers(1, 4), st.integers(0, 3), st.integers(0, 10**6))
def test_the_view_finds_just_the_ways_out_that_the_game_has(rules, hand_size, wilds, seed):
    switches = {"max_pip": 6, "rounds": 2, "hand_size": hand_size, "count.wild": wilds}
    game, luck = mtsim.Game(3, seed, rules=rules, set=switches), random.Random(seed)
    while not game.over:
        if len(game.hands[game.seat]) <= 4:
            view = game.view()
            for move in luck.sample(game.moves, min(len(game.moves), 4)):
                assert view.goes_out(move) == can_go_out(game, move), (view, move, move.effects)
        game.play(luck.choice(game.moves))


@pytest.mark.parametrize("strategy", [Expert(), Search(rollouts=8)], ids=["expert", "search"])
@pytest.mark.parametrize("hand", ["5-0 wild", "5-0 5-5 wild wild", "5-5 wild", "7-7 7-2 wild"])
def test_a_way_out_is_taken(strategy, hand):
    game = position([hand, *OTHERS], TRAINS, markers=[1])
    assert "goes out in this turn" in merits_of(
        game.view(), strategy.choose(game.view(), game.moves)
    )
    while not game.rounds:
        assert game.seat == 0
        game.play(strategy.choose(game.view(), game.moves))
    assert game.rounds[0].went_out == 0


def test_a_first_chain_of_the_whole_hand_is_a_way_out():
    hand = "12-1 1-2 2-3 3-1 1-4 4-5 5-6 6-4 4-7 7-7 7-8 wild 10-9 9-11"
    game = position([hand, "0-0"], set={"first_turn": "chain"})
    assert "12-1 on my train" in [str(move) for move in game.moves if game.view().goes_out(move)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("close") / "run"
    return mtsim.run(["random"] * 3, 12, seed=1, jobs=1, set=CLOSE, out=out)


def outcome(game, move):
    then = after(game, move)
    if len(then.rounds) > len(game.rounds):
        return then.rounds[len(game.rounds)].scores
    view = then.view(game.seat)
    table = view.ends[:], view.inner_ends[:], view.lengths[:], view.markers, view.skips
    return then.hands, table, view.ends[mtsim.MEXICAN], then.seat, view.direction


@pytest.mark.parametrize("judge", ["expert", "greedy"])
@pytest.mark.slow
def test_a_review_charges_for_no_move_that_has_the_outcome_of_the_judges(run, judge, monkeypatch):
    monkeypatch.setattr(one_game, "GUESSES", 5)
    went_out = 0
    for number in range(12):
        for row in mtsim.review(run, number, judge=judge).itertuples():
            game = run.position(number, row.round, row.step)
            played, best = (game._find(each) for each in (row.played, row.best))
            if can_go_out(game, played):
                went_out += 1
                assert (row.cost, row.kind) == (0, "")
            elif row.kind and played.gave == mtsim.NONE:
                assert outcome(game, played) != outcome(game, best)
            if judge == "expert":
                missed = not can_go_out(game, played) and any(map(game.view().goes_out, game.moves))
                assert (row.kind == MISSED_WAY_OUT) == missed == (not np.isnan(row.low))
    assert went_out >= 10


def test_moves_with_the_same_outcome_cost_the_same(here):
    """With two players, a Derail does the same either way."""

    def costs(direction):
        class Derailing(mtsim.Strategy):
            def choose(self, view, moves):
                return next((move for move in moves if move.direction == direction), moves[0])

        switches = {"count.derail": 8, "rounds": 3}
        run = mtsim.run([Derailing] * 2, 1, seed=1, jobs=1, set=switches, out=f"run{direction}")
        assert run.turns.filter(pl.col("direction") == direction).collect().height > 3
        return mtsim.review(run, 0)[["cost", "kind"]].values.tolist()

    assert costs(1) == costs(-1)


@pytest.mark.slow
def test_a_runs_review_counts_no_choice_between_ways_out(here):
    class Contrary(Expert):
        def choose(self, view, moves):
            ways = [move for move in moves if view.goes_out(move)]
            return ways[-1] if ways else super().choose(view, moves)

    class InPython(mtsim.Strategy):
        def choose(self, view, moves):
            return Contrary(plays_to_win=False).choose(view, moves)

    run = mtsim.run([InPython] * 2, 10, seed=1, jobs=1, set=CLOSE)
    assert run.turns.filter(pl.col("choices") > 1, hand_size=0).collect().height > 2
    assert mtsim.review(run, jobs=1).choices.tolist() == [0]


def test_the_note_names_what_made_the_costs(run, monkeypatch):
    monkeypatch.setattr(one_game, "GUESSES", 5)
    note = mtsim.review(run, 0, judge="greedy").attrs["method"]
    assert note.startswith("greedy names the better move.") and "with planner in every seat" in note


def test_a_timed_game_counts_the_rounds_that_will_be_played():
    guesses, truths = [], []
    for seed in range(12):
        game, luck, seen = mtsim.Game(4, seed, set={"minutes": 60}), random.Random(seed), {}
        while not game.over:
            seen.setdefault(game.round, game.view().rounds_left)
            game.play(max(game.moves, key=lambda move: move.points + luck.random()))
        guesses += seen.values()
        truths += [len(seen) - number + 1 for number in seen]
    assert max(guesses) < 8 and np.mean(np.abs(np.subtract(guesses, truths))) < 0.7
    assert mtsim.Game(4, 1).view().rounds_left == 13

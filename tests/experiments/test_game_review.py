"""`mtsim review RUN GAME`, `run.position` and advice on a Game."""

import contextlib
import ctypes
import dataclasses

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mtsim
import mtsim.testing
from browser import page  # noqa: F401
from mtsim._jit.structs import copy_into
from mtsim.engine.loop import NEEDS_CHOICE
from mtsim.experiments.review import one_game
from mtsim.experiments.review.one_game import COSTLY
from mtsim.store.reader import StoredRun
from mtsim.strategy.observation.sampling import guess_hidden_tiles
from stepping import finish


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review") / "run"
    return mtsim.run(
        ["random", "greedy", "planner"], 2, seed=2, jobs=1, out=folder, set={"rounds": 3}
    )


@pytest.fixture(autouse=True)
def few_guesses(monkeypatch):
    monkeypatch.setattr(one_game, "GUESSES", 10)


@contextlib.contextmanager
def other_hidden_tiles(state):
    """Deal anew all that the seat to move cannot see."""
    before = type(state).from_buffer_copy(state)
    assert guess_hidden_tiles.call(ctypes.addressof(state), 99)
    copy_into(state.rngs, before.rngs)
    yield bytes(state.hands) != bytes(before.hands)
    copy_into(state, before)


def test_each_choice_has_a_row_whose_moves_can_be_played(run):
    table = mtsim.review(run, 1)
    logged = run.turns.filter(pl.col("choices") > 1, game=1).select("round", "step", "seat")
    assert table[["round", "step", "seat"]].values.tolist() == logged.collect().to_numpy().tolist()
    assert ((table.cost > 0) == (table.played != table.best)).all() and table.cost.min() == 0
    costs = table.groupby("strategy").cost.mean()
    assert costs["random"] > costs["planner"]
    for row in table[::10].itertuples():
        assert {row.played, row.best} <= set(map(str, run.position(1, row.round, row.step).moves))
    part = table[(table.seat == 2) & (table["round"] == 3)].reset_index(drop=True)
    pd.testing.assert_frame_equal(mtsim.review(run, 1, seat=2, round=3), part)


def test_a_position_names_the_mexican_train_only_if_there_is_one(run, here):
    without = mtsim.run("greedy", 1, 2, 1, jobs=1, set={"rounds": 1, "mexican_opens": "never"})
    for each, has_one in ((run, True), (without, False)):
        told = mtsim.review(each, 0, judge="greedy", round=1).position
        assert {"Mexican" in text for text in told} == {has_one}


class Thrifty(mtsim.Strategy):
    def choose(self, view, moves):
        return min(moves, key=lambda move: move.points + len(view.history) % 3 * move.far)


@pytest.mark.parametrize("judge", ["expert", "planner", Thrifty])
def test_hidden_tiles_do_not_change_a_review(run, judge, monkeypatch):
    monkeypatch.setattr(one_game, "GUESSES", 3)
    table, real, changed = mtsim.review(run, 0, judge=judge), one_game.follow, []

    def with_other_tiles(state, log, pauses):
        for choice in real(state, log, pauses):
            if choice[0] != NEEDS_CHOICE:
                yield choice
                continue
            with other_hidden_tiles(state) as has_changed:
                changed.append(has_changed)
                yield choice
                rng = bytes(state.rngs)
            ctypes.memmove(state.rngs, rng, len(rng))

    monkeypatch.setattr(one_game, "follow", with_other_tiles)
    pd.testing.assert_frame_equal(mtsim.review(run, 0, judge=judge), table)
    assert np.mean(changed) > 0.9 and table.cost.any()


def test_a_guessed_cost_agrees_with_advice(run, monkeypatch):
    monkeypatch.setattr(one_game, "GUESSES", 300)
    table = mtsim.review(run, 0, judge="planner", round=1).query("seat != 0")
    row = next(table.sort_values("cost", ascending=False).itertuples())
    game = run.position(0, 1, row.step)
    values = mtsim.advise(game, 1, rollouts=20_000, judge="planner").set_index("move").value
    assert 0 < row.low < row.cost < row.high
    assert values[row.best] - values[row.played] == pytest.approx(row.cost, abs=row.high - row.low)


def test_a_game_may_stop_after_a_whole_round(run, monkeypatch):
    whole, read = mtsim.review(run, 0), StoredRun.one_game

    def cut(stored, table, game):
        return read(stored, table, game).filter(pl.col("round") < 3 if table == "turns" else True)

    monkeypatch.setattr(StoredRun, "one_game", cut)
    with pytest.raises(mtsim.RunError, match="disagree at round 2"):
        mtsim.review(run, 0)
    monkeypatch.setattr(run._stored, "is_unfinished", True)
    pd.testing.assert_frame_equal(mtsim.review(run, 0), whole[whole["round"] < 3])
    assert "Round 2" in run.replay(0) and "Round 3" not in run.replay(0)


def test_a_log_that_the_engine_cannot_follow_is_refused(run):
    other = mtsim.load(run.path)
    other._stored.manifest = dataclasses.replace(other._stored.manifest, seed=3)
    for ask in (
        lambda: mtsim.review(other, 0, judge="greedy"),
        lambda: mtsim.review(other, judge="greedy", jobs=1),
        lambda: other.position(0, 2, 0),
    ):
        with pytest.raises(
            mtsim.RunError, match="log of game 0 and the engine disagree at round 1"
        ):
            ask()


def test_a_judge_that_fails_is_named(run):
    class Broken(mtsim.Strategy):
        def choose(self, view, moves):
            return moves[999]

    with pytest.raises(mtsim.StrategyError, match=r"judge 'Broken' failed in game 0(?s:.*)999"):
        mtsim.review(run, 0, judge=Broken)


def test_a_position_is_just_before_its_row(run):
    rows = run.turns.filter(game=1, round=2).collect().to_dicts()
    first = run.rounds.filter(game=1, round=1).sort("seat").collect()["score"]
    assert {"open", "place", "draw"} <= {row["action"] for row in rows}
    for row in rows:
        game = run.position(game=1, round=2, step=row["step"])
        move = next(each for each in rows[row["step"] :] if each["choices"])
        assert (game.round, len(game.history), game.seat) == (2, move["step"], move["seat"])
        assert (len(game.moves), game.scores) == (move["choices"], tuple(first))
    mtsim.testing.check_invariants(game)
    assert len(game.rounds) == 1


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ((2, 1, 0), "no game 2: its games run from 0 to 1"),
        ((0, 0, 0), "Game 0 has no round 0: its rounds run from 1 to 3"),
        ((0, 1, 999), r"Round 1 of game 0 has no step 999: its steps run from 0 to \d+"),
    ],
)
def test_a_position_that_does_not_exist_is_refused(run, place, message):
    with pytest.raises(mtsim.InputError, match=message):
        run.position(*place)


def test_advice_on_a_game_uses_only_what_its_seat_can_see(run):
    row = (
        run.turns.filter(pl.col("choices") > 2, game=0, round=2, seat=1)
        .collect()
        .row(0, named=True)
    )
    game = run.position(0, 2, row["step"])
    hands, ranking = game.hands, mtsim.advise(game, 1, rollouts=200, judge="planner")
    assert sorted(ranking.move) == sorted(map(str, game.moves)) and game.hands == hands
    with other_hidden_tiles(game._state) as has_changed:
        assert has_changed and ranking.equals(mtsim.advise(game, 1, rollouts=200, judge="planner"))
    with pytest.raises(mtsim.InputError, match="has its own rules"):
        mtsim.advise(game, rules="classic")
    with pytest.raises(mtsim.InputError, match="game is over"):
        mtsim.advise(finish(game))


@pytest.mark.parametrize(("totals", "win"), [([5000, 0, 5000], 1), ([0, 5000, 5000], 0)])
def test_advice_is_for_the_seat_to_move(totals, win):
    hands = ["9-1 3-3 4-4 8-8", "7-2 7-6", "10-10"]  # the doubles average 12.5, and never go
    game = mtsim.testing.position(hands, {0: "12-9", 1: "12-7", 2: "12-5"}, boneyard="")
    game.play("9-1 on my train")
    game._state.totals[:3] = totals
    ranking = mtsim.advise(game, 1, rollouts=2000, judge="planner").set_index("move")
    assert ranking.score.to_dict() == {"7-6 on my train": 9, "7-2 on my train": 13}
    assert ranking.value["7-6 on my train"] == pytest.approx(12.5 * 2 - 9, abs=1)
    assert ranking.win.tolist() == pytest.approx([win, win], abs=1e-3)


def test_the_page_jumps_from_one_costly_move_to_the_next(run, page, tmp_path):  # noqa: F811
    width, seat = 360, run.games.filter(game=0, strategy="random").collect()["seat"][0]
    table = mtsim.review(run, 0, seat=seat, html=tmp_path / "game.html")
    costly = list(table[table.cost >= COSTLY].itertuples())
    page.set_viewport_size({"width": width, "height": 720})
    page.goto((tmp_path / "game.html").as_uri())
    assert f"{len(costly)} of {len(costly)}" in page.inner_text("#advice") and len(costly) > 3
    read = """() => [byId("round").value, byId("verdict").textContent, byId("lines").textContent,
        all("#better .better").length, document.documentElement.scrollWidth]"""
    outlined = 0
    for row in costly:
        page.keyboard.press("n")
        round, verdict, lines, tiles, page_width = page.evaluate(read)
        assert (int(round), verdict) == (row.round, f"Cost {row.cost:.1f} points: {row.kind}.")
        assert lines.startswith(f"{row.strategy} (seat {row.seat})") and page_width <= width
        outlined += tiles
    assert outlined >= len(costly) and page.is_disabled("#later")
    page.click("#earlier")
    assert f"{costly[-2].cost:.1f}" in page.inner_text("#verdict")
    assert page.inner_text("#advice").startswith("Better: ")
    page.click("#later")
    assert f"{costly[-1].cost:.1f}" in page.inner_text("#verdict")
    assert page.locator(".domino.down").count() > 0
    worst = max(costly, key=lambda row: row.cost)
    page.click(".costliest a")
    page.wait_for_function(f"byId('when').textContent === 'Step {worst.step}'")
    assert f"Cost {worst.cost:.1f} points" in page.inner_text("#verdict")
    assert page.is_visible(".legend")

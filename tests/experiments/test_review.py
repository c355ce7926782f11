"""`mtsim review RUN`."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mtsim
import mtsim.testing
from hosting import marked_line, python, write
from mtsim import MEXICAN
from mtsim.analysis.stats.intervals import mean_interval
from mtsim.cli.application import app
from mtsim.experiments.review import one_game, whole_run
from mtsim.experiments.review.kinds import kind_of
from mtsim.experiments.review.review import _headline
from mtsim.experiments.review.whole_run import CostTable, usual_sample
from mtsim.game.config import read_config
from mtsim.plugins.entrants import resolve

RELEASED = Path(__file__).parents[1] / "stored/format-1"


@pytest.fixture(autouse=True)
def few_guesses(monkeypatch):
    monkeypatch.setattr(one_game, "GUESSES", 10)


class Moody(mtsim.Strategy):
    """Its play depends on its luck, and on what it remembers of the round."""

    def on_round_start(self, view):
        self.asked = view.rng.integers(5)

    def choose(self, view, moves):
        self.asked += 1
        return moves[(self.asked + view.rng.integers(2)) % len(moves)]


def play(strategies, games=12, out="run", rounds=2, **options):
    return mtsim.run(strategies, games, seed=5, jobs=1, out=out, set={"rounds": rounds}, **options)


def review(run, judge="greedy", **options):
    return mtsim.review(run, judge=judge, jobs=1, **options)


def total(table):
    [row] = table[table.kind == "all"].itertuples()
    return row


def margins(run):
    """The first entrant's, in each game."""
    score, others = pl.col("score"), run.players - 1
    rows = run.games.with_columns(margin=(score.sum().over("game") - score) / others - score)
    return rows.filter(entrant=0).sort("game").collect()["margin"].to_numpy() / run.rules.rounds


@pytest.mark.parametrize(
    ("player", "judge", "opponent"),
    [
        ("random", "greedy", "random"),
        ("greedy", "random", Moody),
        ("random", Moody, "greedy"),
        (Moody, "greedy", "greedy"),
    ],
)
def test_the_total_is_the_gain_from_really_seating_the_judge(here, player, judge, opponent):
    """None of these minds the totals, so the two agree game for game."""
    mine = f"mine={player}" if isinstance(player, str) else player
    run = play([mine, opponent, opponent])
    gain = mean_interval(margins(play([judge, opponent, opponent], out="judged")) - margins(run))
    table = review(run, judge, strategy=run._stored.manifest.labels[0])
    row, kinds = total(table), table[table.kind != "all"]
    assert (row.cost, row.low, row.high) == pytest.approx(gain)
    assert (row.games, row.rounds) == (12, 24)
    assert [kinds.cost.sum(), kinds.choices.sum()] == pytest.approx([row.cost, row.choices])
    assert len(kinds) > 5 and kinds.cost.is_monotonic_decreasing


@pytest.mark.slow
def test_so_it_is_for_the_default_judge(here):
    run = play(["random", "greedy", "greedy"], 6)
    judged = play(["expert,plays_to_win=false", "greedy", "greedy"], 6, "judged")
    table = mtsim.review(run, strategy="random", jobs=1)
    assert total(table).cost == pytest.approx((margins(judged) - margins(run)).mean())
    for worst in table.attrs["worst"][:3]:
        game = mtsim.review(run, worst["game"]).set_index(["round", "step"])
        row = game.loc[worst["round"], worst["step"]]
        assert (row.kind, row.cost) == (worst["kind"], worst["cost"])


def test_a_changed_opponent_costs_as_in_two_whole_rounds(here, capsys):
    class Fickle(mtsim.Strategy):
        def choose(self, view, moves):
            return moves[0]

    class Last(mtsim.Strategy):
        def choose(self, view, moves):
            return moves[-1]

    run = play(["random", Fickle], 2)
    # Fickle is no longer to be had, so the judge stands in for it, and departs from its log.
    table = review(run, Last, strategy="random")
    assert "the judge plays in its place" in capsys.readouterr().err

    def finished(game, move):
        game, seat, ended = game.copy(), game.seat, len(game.rounds)
        game.play(move)
        while len(game.rounds) == ended:
            game.play(game.moves[-1])
        return game.rounds[-1].scores[1 - seat] - game.rounds[-1].scores[seat]

    cost = 0
    for number in range(2):
        for row in mtsim.review(run, number, judge=Last).query("strategy == 'random'").itertuples():
            game = run.position(number, row.round, row.step)
            cost += finished(game, game.moves[-1]) - finished(game, row.played)
    assert cost and total(table).cost == pytest.approx(cost / 4)


@pytest.mark.parametrize(
    ("flaw", "kind"),
    [("covered_double=-500", "held a double too long"), ("chain_bonus=-5", "broke its chain")],
)
def test_a_planted_flaw_comes_first(here, flaw, kind):
    run = play([f"flawed=planner,{flaw}", "planner", "planner"], 40, rounds=13)
    first, *others, _ = review(run, "planner", strategy="flawed").itertuples()
    assert first.kind == kind and first.low > max(0, *(other.cost for other in others))


@pytest.mark.parametrize("judge", ["random", "planner", Moody])
def test_a_judge_finds_nothing_in_its_own_play(here, judge):
    table = review(play(judge, 4), judge)
    assert table[["kind", "choices", "cost", "low", "high"]].values.tolist() == [
        ["all", 0, 0, 0, 0]
    ]


@pytest.mark.parametrize(
    ("hand", "played", "best", "kind"),
    [
        ("9-1 1-2 9-3", "9-3 on my train", "9-1 on my train", "broke its chain"),
        ("9-7 9-1 1-7", "7-1 on opponent 1's train", "9-1 on my train", "broke its chain"),
        ("9-9 2-1 5-1", "9-9 on my train", "5-1 on the Mexican train", "left a double uncovered"),
        ("9-1 wild", "Wild as 9-1 on my train", "9-1 on my train", "spent a Wild early"),
        ("9-1 wild", "9-1 on my train", "Wild as 9-1 on my train", "held a Wild too long"),
        ("9-1 skip", "Skip on opponent 1", "Skip on opponent 2", "aimed a word badly"),
        ("9-1 skip", "Skip on opponent 1", "9-1 on my train", "spent a word early"),
        ("7-1 5-1", "7-1 on opponent 1's train", "5-1 on the Mexican train", "fed a marked train"),
        ("9-1 5-2", "9-1 on my train", "5-2 on the Mexican train", "kept a spare tile"),
        ("5-1 5-8", "5-1 on the Mexican train", "5-8 on the Mexican train", "kept a heavier tile"),
    ],
)
def test_kinds(hand, played, best, kind):
    trains = {0: "12-9", 1: "12-7", 2: "12-3", MEXICAN: "12-5"}
    game = mtsim.testing.position([hand, "0-0", "0-4"], trains, markers=[1])
    moves = {str(move): move for move in game.moves}
    assert kind_of(game.view(), moves[played], moves[best]) == kind


def test_a_game_without_a_kind_counts_as_costing_nothing():
    costs = np.random.default_rng(1).normal(3, 10, 40) * (np.arange(40) % 3 == 0)
    table = CostTable()
    for games in (range(3), range(3, 5), range(5, 40)):
        seats = pl.DataFrame({"game": [*games, *games], "strategy": "a", "rounds": 5})
        choices = {"game": games, "strategy": "a", "kind": "slip", "cost": costs[games]}
        table.add(seats, pl.DataFrame(choices).filter(pl.col("cost") != 0))
    for row in table.frame(["a"]).itertuples():
        assert (row.cost, row.low, row.high) == pytest.approx(mean_interval(costs / 10))


def test_a_sample_depends_on_the_seed_alone(here, monkeypatch):
    run = play(["random", "greedy", "a=greedy", "b=greedy"], 30, players=2)
    table = review(run, games=9, seed=1, strategy="random")
    assert 0 < total(table).games < 9
    assert not table.equals(review(run, games=9, seed=2, strategy="random"))
    monkeypatch.setattr(whole_run, "_BATCH", 2)
    pd.testing.assert_frame_equal(table, review(run, games=9, seed=1, strategy="random"))


def test_a_slower_table_gets_a_smaller_sample():
    def sample(opponent, reviewed=(0,)):
        config = read_config(["greedy", *[opponent] * 3], 4, 1, "deluxe", None)
        return usual_sample(config, resolve("expert"), reviewed)

    assert sample("planner") > sample("planner", range(4)) > sample("search")
    assert sample("planner") > sample(Moody)


def test_a_run_of_the_release_is_reviewed():
    table = review(RELEASED).set_index(["strategy", "kind"]).choices
    assert table["greedy", "all"] == 0 < table["last", "all"]


def test_a_plugin_that_fails_off_the_log_is_named(here):
    run = play([write("mine.py", python("return moves[0]")), "random"], 2)
    write("mine.py", python("return moves[999]  # here"))
    with pytest.raises(mtsim.StrategyError, match="'mine' failed in game 0") as caught:
        review(run)
    assert marked_line("mine.py") in str(caught.value)


def test_the_command_line_points_to_positions_and_draws(here, capsys):
    def printed(*arguments):
        assert not app(list(arguments), standalone_mode=False)
        return capsys.readouterr().out

    play(["$a_<b>=random", "greedy"], out="my run")
    command = ["review", "my run", "--judge", "greedy", "--jobs", "1", "--seed", "7"]
    text = " ".join(printed(*command, "--figure", "costs.svg").split())
    assert "$a_<b> gives up" in text and "greedy made greedy's move at every choice" in text
    assert Path("costs.svg").read_text().startswith("<?xml")
    first = next(row for row in json.loads(printed(*command, "--format", "json")) if row["worst"])
    _, round, step = first["worst"].split()[0].split("/")
    rows = json.loads(printed(*shlex.split(first["command"])[1:], "--format", "json"))
    [shown] = [row for row in rows if (row["round"], row["step"]) == (int(round), int(step))]
    assert shown["cost"] > 0 and shown["strategy"] == "$a_<b>"


def test_each_rows_worst_positions_are_from_different_games():
    for worst in review(RELEASED, "planner", strategy="last").worst:
        games = [position.split("/")[0] for position in worst.split()]
        assert len(games) == len(set(games))


@pytest.mark.parametrize(
    ("low", "claim"),
    [
        (1.0, "over 9 games."),
        (-1.0, "over 9 games. That does not show planner to be the better."),
        (None, "mostly luck. Add GAME to judge one."),
    ],
)
def test_the_headline_claims_no_more_than_its_interval(low, claim):
    whole = {"strategy": "mine", "games": 9, "cost": 2.0, "low": low, "high": low and 4 - low}
    assert _headline(whole, [whole, whole], "planner").endswith(claim)


def test_the_figure_has_every_kind():
    table = review(RELEASED, strategy="last")
    labels = [each.get_text().lower() for each in mtsim.figures.review(table).get_yticklabels()]
    assert sorted(labels) == sorted([*table.kind[:-1].str.lower(), "all choices"])
    with pytest.raises(mtsim.InputError, match="for a whole run"):
        mtsim.figures.review(mtsim.review(RELEASED, 0, judge="greedy"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "lats"}, "no strategy labelled 'lats'. Did you mean 'last'"),
        ({"seat": 0}, "--seat is for one game"),
        ({"game": 0, "strategy": "last"}, "--strategy is for a whole run"),
        ({"figure": "costs.doc"}, "a name like review.png"),
        ({"game": 7}, "no game 7: its games run from 0 to 2"),
        ({"game": 0, "round": 99}, "no round 99: its rounds run from 1 to"),
        ({"game": 0, "seat": 8}, "seat must be a whole number from 0 to"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(mtsim.InputError, match=message):
        review(RELEASED, **options)


def test_a_run_with_no_turn_log_is_refused(here):
    run = play("greedy", 1, log="rounds")
    for ask in (lambda: review(run), lambda: review(run, game=0), lambda: run.position(0, 1, 0)):
        with pytest.raises(mtsim.InputError, match="Play it again with --log turns"):
            ask()

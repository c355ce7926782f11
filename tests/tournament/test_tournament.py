"""Tournaments are fair and reproducible, and give the figures of an independent C program."""

import itertools
import json
import math

import polars as pl
import pytest
from scipy.stats import chisquare

import mtsim
from harness import TABLES, assert_same_rows, table
from mtsim.runner.runs import estimated_bytes
from mtsim.store.manifest import read_manifest

#: Mean game score, turns a game and the share of rounds blocked, with greedy in every seat.
REFERENCE = {2: (417.1, 1378, 0.484), 4: (312.2, 1091, 0.129), 8: (339.2, 1018, 0.037)}
REFERENCE_ERRORS = (0.5, 1, 0.001)
SIGMAS = 3.5
ONE_SMALL_ROUND = {"max_pip": 6, "rounds": 1, "hand_size": 2}


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    def call(strategies, games, players=None, **options):
        options = {"seed": 11, "jobs": 1} | options
        return mtsim.run(strategies, games, players, out=tmp_path_factory.mktemp("run"), **options)

    return call


@pytest.fixture(scope="module")
def mixed(play):
    return play(["greedy", "random", "planner"], 150)


@pytest.fixture(scope="module", params=REFERENCE)
def all_greedy(request, play):
    return play("greedy", 30_000, request.param, log="rounds")


def assert_mean_is(values, expected, slack=0.0):
    assert abs(values.mean() - expected) < slack + SIGMAS * values.std() / math.sqrt(len(values))


@pytest.mark.slow
def test_the_reference_figures_come_out(all_greedy):
    by_game = all_greedy.rounds.group_by("game").agg(
        score=pl.sum("score") / all_greedy.players,
        turns=pl.sum("turns") / all_greedy.players,
        blocked=1 - pl.sum("went_out") / 13,
    )
    measured = by_game.drop("game").collect().get_columns()
    for figure in zip(measured, REFERENCE[all_greedy.players], REFERENCE_ERRORS, strict=True):
        assert_mean_is(*figure)


def test_identical_entrants_win_equally_often(all_greedy):
    for _, games in all_greedy.games.collect().group_by("entrant"):
        assert_mean_is(games["win"], 1 / all_greedy.players)


def test_no_seat_is_over_a_point_from_par(all_greedy):
    rates = all_greedy.games.group_by("seat").agg(pl.mean("win")).collect()["win"]
    assert (rates - 1 / all_greedy.players).abs().max() < 0.01


def test_greedy_wins_half_of_its_games_against_three_random(play):
    run = play(["greedy", "random", "random", "random"], 10_000, log="games")
    assert_mean_is(run.games.filter(strategy="greedy").collect()["win"], 0.494, 0.005)


@pytest.mark.parametrize(("entrants", "players"), [(4, 4), (5, 3)])
def test_every_seating_is_equally_likely(play, entrants, players):
    labelled = [f"p{number}=random" for number in range(entrants)]
    games = play(labelled, 6000, players, log="games", set=ONE_SMALL_ROUND).games.collect()
    tables = games.group_by("game").agg("entrant")["entrant"].value_counts()
    assert sorted(map(tuple, tables["entrant"])) == [
        *itertools.permutations(range(entrants), players)
    ]
    assert chisquare(tables["count"]).pvalue > 0.001
    assert games["strategy"].to_list() == [f"p{entrant}" for entrant in games["entrant"]]


@pytest.mark.parametrize(("strategies", "players"), [(1, 4), (2, 2), (8, 8), (9, 4), (256, 4)])
def test_the_default_number_of_players(play, strategies, players):
    assert play(["random"] * strategies, 1, log="games").players == players


def winners_by_hand(run):
    for _, game in run.games.collect().group_by("game"):
        scores = game["score"].to_list()
        ties = scores.count(min(scores))
        assert game["win"].to_list() == [(score == min(scores)) / ties for score in scores]
        yield scores, ties


def test_a_tie_shares_the_win(play):
    run = play("random", 2000, 4, log="games", set=ONE_SMALL_ROUND)
    assert {ties for _, ties in winners_by_hand(run)} >= {1, 2}


def test_totals_rank_as_numbers_as_with_95_100_and_1020(play):
    run = play("random", 1000, 3, log="games", set={"rounds": 4, "double_blank": 1000})
    digits = [sorted(len(str(score)) for score in scores) for scores, _ in winners_by_hand(run)]
    assert [2, 3, 4] in digits


def test_rows_do_not_depend_on_jobs(play, mixed):
    assert_same_rows(play(["greedy", "random", "planner"], 150, jobs=3).path, mixed.path)


@pytest.mark.parametrize("tables", [TABLES[:1], TABLES[:2]])
def test_rows_do_not_depend_on_the_log(play, mixed, tables):
    coarser = play(["greedy", "random", "planner"], 150, log=tables[-1])
    assert_same_rows(coarser.path, mixed.path, tables)


def test_rows_do_not_depend_on_the_number_of_games(play, mixed):
    fewer = play(["greedy", "random", "planner"], 7)
    for name in TABLES:
        assert table(fewer.path, name).equals(table(mixed.path, name).filter(pl.col("game") < 7))


def test_one_seed_gives_the_same_deals_whoever_plays(play, mixed):
    def deals(run):
        return run.rounds.select("game", "round", "seat", "dealt").collect()

    assert deals(play("random", 150, 3, log="rounds", set={"own_double": "draw"})).equals(
        deals(mixed)
    )
    others = deals(play("random", 150, 3, log="rounds", seed=12))["dealt"]
    assert not set(map(tuple, others)) & set(map(tuple, deals(mixed)["dealt"]))


def test_a_fresh_seed_is_printed_and_stored(play, capsys):
    first, second = (play("random", 3, seed=None) for _ in range(2))
    assert first.seed != second.seed
    assert f"seed {first.seed}" in capsys.readouterr().err
    assert_same_rows(play("random", 3, seed=first.seed).path, first.path)


def test_the_largest_seed_survives_storage(play):
    run = play("random", 1, seed=2**63 - 1, log="games")
    assert json.loads((run.path / "run.json").read_text())["seed"] == run.seed == 2**63 - 1


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, "deluxe"), (8, "deluxe"), (4, "classic"), (4, {"max_pip": 18}), (4, {"minutes": 45})],
)
def test_the_disk_estimate_is_near_the_truth(play, players, rules):
    run = play("random", 300, players, rules=rules)
    size = sum(path.stat().st_size for path in run.path.rglob("*.parquet"))
    assert 0.9 * size < estimated_bytes(read_manifest(run.path), 300) < 2 * size

import csv
import io
import json
import sys

import pandas as pd
import polars as pl
import pytest
from scipy import stats

import mtsim
from mtsim.cli.output import print_table

SHORT = {"rounds": 2}


def play(folder, strategies, games, players=4, **options):
    options = {"seed": 1, "jobs": 1, "log": "games", "set": SHORT} | options
    return mtsim.run(strategies, games, players, out=folder / "run", **options)


def rates_of(run):
    return run.win_rates().set_index("strategy")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rates")
    return play(folder, ["greedy", "random", "random", "random"], 1000, log="rounds")


@pytest.mark.parametrize("by", [None, "seat"])
def test_figures_are_the_means_of_the_stored_rows(run, by):
    keys = ["strategy", by] if by else ["strategy"]
    games = run.games.group_by(keys).agg(
        games=pl.col("game").n_unique(),
        win_rate=pl.col("win").mean(),
        mean_score=pl.col("score").mean(),
    )
    rounds = run.rounds.group_by(keys).agg(pl.col("went_out").mean())
    expected = games.join(rounds, on=keys).sort(keys).collect().to_pandas()
    pd.testing.assert_frame_equal(run.win_rates(by)[expected.columns], expected, check_dtype=False)


def test_three_seats_of_one_strategy_know_only_what_the_fourth_does(run):
    greedy, random = (row for _, row in rates_of(run).iterrows())
    assert greedy.win_rate + 3 * random.win_rate == pytest.approx(1)
    assert (random.low, random.high) == pytest.approx(((1 - greedy.high) / 3, (1 - greedy.low) / 3))
    assert greedy.games == random.games == 1000


def test_a_score_interval_treats_the_game_as_the_unit(run):
    by_game = run.games.filter(strategy="random").group_by("game").agg(pl.col("score").mean())
    expected = stats.ttest_1samp(by_game.collect()["score"], 0).confidence_interval()
    row = rates_of(run).loc["random"]
    assert (row.score_low, row.score_high) == pytest.approx(tuple(expected))


def test_a_strategy_alone_is_exactly_at_par(tmp_path):
    [row] = play(tmp_path, "greedy", 50, players=3).win_rates().itertuples()
    assert row.win_rate == row.low == row.high == row.par == 1 / 3
    assert pd.isna(row.went_out)


def test_one_game_proves_nothing(tmp_path):
    rates = play(tmp_path, ["greedy", "random"], 1, players=2).win_rates()
    assert sorted(rates.win_rate) == [0, 1]
    assert (rates.high - rates.low).tolist() == pytest.approx([0.975, 0.975])
    assert rates.score_low.isna().all()


def test_a_strategy_that_never_sat_has_a_row_and_no_figures(tmp_path):
    rates = play(tmp_path, [f"{name}=greedy" for name in "abcde"], 1, players=2).win_rates()
    assert sorted(rates.games) == [0, 0, 0, 1, 1]
    assert rates[rates.games == 0][["win_rate", "low", "high", "mean_score"]].isna().all(axis=None)


@pytest.mark.parametrize(("games", "most"), [(4, 1), (150, 0.995)])
@pytest.mark.slow
def test_intervals_cover_par_with_more_entrants_than_seats(tmp_path, games, most):
    entrants = ["many=greedy"] * 5 + ["few=greedy"] * 2 + ["one=greedy"]
    rates = pd.concat(
        play(tmp_path / str(seed), entrants, games, seed=seed).win_rates() for seed in range(70)
    ).dropna(subset="win_rate")
    assert 0.92 < ((rates.low <= 0.25) & (rates.high >= 0.25)).mean() <= most


def test_only_seats_can_be_split(run):
    with pytest.raises(mtsim.InputError, match="only by 'seat'"):
        run.win_rates("round")


def test_the_command_prints_each_format(run, cli):
    expected = run.win_rates()
    assert json.loads(cli("winrates", run.path, "--format", "json").stdout) == (
        expected.to_dict("records")
    )
    by_seat = cli("winrates", run.path, "--by", "seat", "--format", "csv").stdout
    assert [row["seat"] for row in csv.DictReader(io.StringIO(by_seat))] == list("01230123")
    greedy, random = cli("winrates", run.path).stdout.splitlines()[2:4]
    assert f"{expected.win_rate[0]:.1%} ({expected.low[0]:.1%} to" in greedy
    assert "above" in greedy and "below" in random


def test_a_table_too_wide_for_the_terminal_is_printed_in_parts(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setenv("TERM", "xterm")
    figure = "12.3 (11.9 to 12.7)"
    columns = {"Name": lambda row: row["name"]} | dict.fromkeys("ABC", lambda row: figure)
    print_table(pd.DataFrame({"name": ["[red]"]}), columns)
    rows = [line for line in capsys.readouterr().out.splitlines() if "[red]" in line]
    assert [line.count(figure) for line in rows] == [2, 1]

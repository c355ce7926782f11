"""`mtsim rank`: its promises in simulation, and its games against those of a run."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mtsim
from mtsim.cli.application import app
from mtsim.experiments.rank.race import Race
from mtsim.experiments.report.report import write_study_report

pytestmark = pytest.mark.usefixtures("here")

SHORT = {"against": "greedy", "seed": 1, "jobs": 1, "set": {"rounds": 2}}


def simulated(rng, truths, budget, shared=5.0, own=7.5):
    """The table, and who was ever dropped. Like real margins, these share each deal's luck."""
    race, dropped = Race(len(truths)), np.zeros(len(truths), bool)
    luck = rng.normal(0, shared, budget)
    while ((goals := race.next_goals(budget)) > race.deals).any():
        for each in np.flatnonzero(goals > race.deals):
            deals = luck[race.deals[each] : goals[each]]
            margins = truths[each] + deals + own * rng.gumbel(-0.45, 0.7796, len(deals))
            race.add(each, margins, (margins > 6).astype(float))
        dropped |= race.tiers() > 1
    return race.table(list(range(len(truths)))), dropped


@pytest.mark.parametrize(("strategies", "trials"), [(2, 200), (20, 200)])
@pytest.mark.slow
def test_among_near_equals_the_best_stays_in_and_the_winner_is_not_flattered(strategies, trials):
    """The hardest case: everyone can overtake the best by luck, and the winner is the luckiest."""
    rng, truths = np.random.default_rng(strategies), np.zeros(strategies)
    truths[0] = 0.01
    races = [simulated(rng, truths, 1000 * strategies) for _ in range(trials)]
    dropped = np.mean([ever[0] for _, ever in races])
    winners = np.array(
        [t.loc[0, ["margin", "low", "high"]] - truths[t.strategy[0]] for t, _ in races]
    )
    errors, lows, highs = winners.astype(float).T
    covered, split = (
        np.mean((lows < 0) & (highs > 0)),
        np.mean([t.tier.max() > 1 for t, _ in races]),
    )
    rows = pd.concat(table for table, _ in races)
    assert all(table.margin.is_monotonic_decreasing for table, _ in races)
    assert rows.margin.between(rows.low, rows.high).all()
    off = rows.margin[rows.index > 0].mean()
    assert -0.5 < off < 0
    print(f"{dropped=:.1%} {covered=:.1%} {split=:.1%} winner {errors.mean():+.2f} {off=:+.2f}")
    assert dropped < 0.05 and 0.91 < covered < 0.99 and split < 0.05
    assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(trials)


def test_hundreds_are_sorted_into_their_true_tiers_and_the_games_go_to_the_best():
    truths = np.repeat([0.0, -6, -20], [4, 16, 236])
    table, _ = simulated(np.random.default_rng(1), truths, 300_000)
    assert table.tier.tolist() == [1] * 4 + [2] * 16 + [3] * 236
    assert (truths[table.strategy] == truths).all()
    assert 300_000 - 256 < table.games.sum() <= 300_000
    assert table.games[:4].min() > 20 * table.games[4:].max()


def test_hundreds_of_equals_share_one_tier():
    rng = np.random.default_rng(3)
    assert [simulated(rng, np.zeros(256), 100_000)[0].tier.max() for _ in range(10)] == [1] * 10


def test_shared_deals_tell_close_variants_apart():
    table, _ = simulated(np.random.default_rng(2), [0, 0.3], 4000, shared=9, own=1)
    assert table.strategy.tolist() == [1, 0] and table.tier.tolist() == [1, 2]
    assert table.low[0] < table.high[1]  # their own intervals could not


@pytest.fixture(scope="module")
def ranking(tmp_path_factory):
    named = ["random", "<b>$x$=planner", "greedy", "planner"]
    return mtsim.rank(named, games=4000, out=tmp_path_factory.mktemp("rank") / "kept", **SHORT)


def test_real_strategies_are_ordered_and_twins_tie(ranking):
    assert ranking.strategy.tolist() == ["<b>$x$", "planner", "greedy", "random"]
    assert ranking.tier.tolist() == [1, 1, 2, 3]
    assert ranking.margin[0] == ranking.margin[1] and ranking.games[0] > 3 * ranking.games[3]
    assert 3996 <= ranking.games.sum() <= 4000


def test_the_figures_are_those_of_every_third_game_of_a_run(ranking):
    row = ranking.iloc[-1]
    table = ["random", *["greedy"] * 3]
    run = mtsim.run(table, int(row.games), 4, 1, jobs=1, log="games", set=SHORT["set"])
    lead = (pl.col("score").sum().over("game") - 4 * pl.col("score")) / 3 / 2
    own = run.games.with_columns(lead=lead).filter(pl.col("game") % 3 == 2, entrant=0).collect()
    assert row.measured == len(own)
    assert (row.margin, row.win_rate) == pytest.approx((own["lead"].mean(), own["win"].mean()))


def test_it_prints_and_draws(ranking, capsys):
    folder = ranking.attrs["path"]
    app(["resume", folder], standalone_mode=False)
    printed = " ".join(capsys.readouterr().out.split())
    assert "could not be told from 1 other" in printed and "--games 16000" in printed
    page = write_study_report(Path(folder), None).read_text(encoding="utf-8")
    assert "&lt;b&gt;$x$" in page and "<b>$x$" not in page
    entrants, opponents = page.partition("<h3>Entrants")[2].split("<h3>")[:2]
    assert entrants.count("<li>") == 4 and "×" not in entrants
    assert opponents.startswith("Opponents") and "greedy</code> × 3" in opponents
    ax = mtsim.figures.rank(ranking)
    assert [each.get_text() for each in ax.get_yticklabels()] == ranking.strategy.tolist()


def test_many_variants_of_one_class_compile_nothing_more(capsys):
    mtsim.rank("planner", games=6, **SHORT)
    capsys.readouterr()
    named = [f"planner,wild={each}" for each in range(35)]
    app(
        ["rank", *named, "--games", "250", "--jobs", "1", "--format", "json", "--out", "many"],
        standalone_mode=False,
    )
    printed, messages = capsys.readouterr()
    assert sorted(row["strategy"] for row in json.loads(printed)) == sorted(named)
    assert "Compiling" not in messages
    assert mtsim.figures.rank("many").get_ylabel() == "Place"


@pytest.mark.parametrize(
    ("named", "games", "message"),
    [
        (["greedy", "random", "greedy"], 100, "'greedy' is named 2 times"),
        (["greedy", "random"], 11, "needs --games 12"),
        ([], 100, "Name from 1 to 256"),
        (["greedy"] * 257, 10_000, "Name from 1 to 256"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(here, named, games, message):
    with pytest.raises(mtsim.InputError, match=message):
        mtsim.rank(named, games=games, **SHORT)
    assert not any(here.iterdir())

import json
import shlex
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from scipy import stats

import mtsim
from mtsim.report.studies.study_page import open_study
from mtsim.report.writing import write_study_report
from mtsim.store.studies import load_study

PAIR = ["greedy", "random"]


class Weighted(mtsim.Strategy):
    weight: float = 1.0

    def choose(self, view, moves):
        if self.weight == 13:
            raise ValueError("unlucky")
        return max(moves, key=lambda move: self.weight * move.points)


def sweep(setting, strategies=PAIR, games=20, **options):
    return mtsim.sweep(setting, strategies, games, **{"seed": 1, "jobs": 1} | options)


def run_of(results, row):
    return mtsim.load(Path(results.attrs["path"], results.run[row]))


@pytest.fixture(scope="module")
def twists(tmp_path_factory):
    out = tmp_path_factory.mktemp("twists")
    return sweep("points.twist=40,1000", games=300, players=4, out=out)


def test_each_value_is_the_run_that_one_would_play_by_hand(twists, tmp_path):
    options = {"jobs": 1, "log": "rounds", "set": {"points.twist": 1000}, "out": tmp_path}
    expected = mtsim.run(PAIR, 300, 4, 1, **options).win_rates()
    rows = twists[twists.value == 1000].reset_index()
    assert rows[expected.columns].equals(expected)
    assert run_of(twists, 2).word_values().value.notna().all()


def test_changes_are_paired_game_by_game(twists):
    def by_game(row):
        run = run_of(twists, row)
        scores = run.games.filter(strategy="greedy").group_by("game").agg(pl.col("score").mean())
        turns = run.rounds.filter(seat=0).group_by("game").agg(pl.col("turns").sum())
        return scores.join(turns, on="game").sort("game").collect()

    before, after, row = by_game(0), by_game(2), twists.iloc[2]
    assert row["turns"] == pytest.approx(after["turns"].mean())
    for name in ("score", "turns"):
        expected = stats.ttest_rel(after[name], before[name]).confidence_interval()
        found = (row[f"{name}_change_low"], row[f"{name}_change_high"])
        assert found == pytest.approx(tuple(expected))
    assert row["win_rate_change"] == pytest.approx(row["win_rate"] - twists.win_rate[0])
    assert row["blocked_change"] == pytest.approx(row["blocked"] - twists.blocked[0])
    assert (twists.head(2).filter(like="_change") == 0).all(axis=None)


def test_results_do_not_depend_on_how_many_games_are_read_at_once(twists, here, monkeypatch):
    monkeypatch.setattr("mtsim.analysis.sweep_rows._GAMES_AT_ONCE", 70)
    assert sweep({"Points.Twist": [40, 1000]}, games=300, players=4).equals(twists)


def test_player_counts_give_the_known_scores_lengths_and_blocked_rounds(here):
    rows = sweep("players=2,4,8", "greedy", 1500)
    known = {
        ("mean_score", "score"): [417.1, 312.2, 339.2],
        ("turns", "turns"): [1378, 1091, 1018],
        ("blocked", "blocked"): [0.484, 0.129, 0.037],
    }
    for (name, prefix), figures in known.items():
        width = rows[f"{prefix}_high"] - rows[f"{prefix}_low"]
        assert ((rows[name] - figures).abs() < width).all() and (width < 0.2 * rows[name]).all()
    assert rows.win_rate_change_low.tolist() == rows.win_rate_change_high.tolist()
    assert rows.win_rate_change.tolist() == [0, -0.25, -0.375]


def test_a_parameter_reaches_only_its_strategy(here):
    rows = sweep("Weighted.weight=1,-1", [Weighted, "greedy"], 60)
    assert rows.strategy.tolist() == ["Weighted", "greedy"] * 2
    assert rows.value.tolist() == [1, 1, -1, -1]
    assert rows.win_rate_change_high[2] < 0 < rows.win_rate_change_low[3]


def test_a_failure_keeps_the_values_before_it(here, capsys):
    with pytest.raises(mtsim.StrategyError, match="unlucky"):
        sweep("Weighted.weight=1,13", [Weighted, "greedy"], 2, out="half")
    assert "stopped at Weighted.weight=13" in capsys.readouterr().err
    assert load_study(here / "half").results.value.tolist() == [1, 1]
    assert "a partial sweep" in open_study(here / "half").scope()
    page = write_study_report(here / "half", None).read_text(encoding="utf-8")
    assert "This sweep is partial: it has 1 of 2 values." in page


def test_a_finished_sweep_is_not_called_partial(twists):
    assert "partial" not in open_study(Path(twists.attrs["path"])).scope()


@pytest.mark.parametrize(
    ("setting", "values"),
    [
        ("hand_size=7,By-Players", ["7", "by_players"]),
        ("self_target=no, yes", [False, True]),
        ("minutes=10,12.5", [10, 12.5]),
        ({"max_pip": range(6, 8)}, [6, 7]),
    ],
)
def test_values_of_any_kind_are_stored(here, setting, values):
    rows = sweep(setting, "greedy", 2, players=2)
    assert rows.value.tolist() == values
    pd.testing.assert_frame_equal(load_study(Path(rows.attrs["path"])).results, rows)


def test_without_a_rounds_table_there_is_no_length(here):
    rows = sweep("count.wild=0,2", log="games")
    assert rows.filter(regex="turns|blocked").isna().all(axis=None)
    assert rows.score_change_low.notna().all()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("count.wild", "one key and its values"),
        ({"count.wild": 2}, "one key and its values"),
        ({"count.wild": [0], "count.skip": [0]}, "one key and its values"),
        ("count.wild=0,,2", "none of them empty"),
        ({"minutes": range(10**12)}, "1 to 1,000 values"),
        ("count.wilde=0,2", "Did you mean 'count.wild'"),
        ("weighted.weight=0,2", "Did you mean 'Weighted.weight'"),
        ("Weighted.wait=0,2", "no parameter 'wait'"),
        ("Weighted.weight=1,heavy", "must be a number"),
        ("count.wild=0,2,9", "With count.wild=9"),
        ("count.wild=2,2.0", "value 2 twice"),
        ("players=2,9", "With players=9"),
        ("hand_size=7,60", "too few for 2 hands"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(here, setting, message):
    with pytest.raises(mtsim.InputError, match=message):
        sweep(setting, [Weighted, "greedy"])
    assert not any(here.iterdir())


def test_a_sweep_never_overwrites(twists):
    with pytest.raises(mtsim.InputError, match="never overwrites"):
        sweep("count.wild=0,2", out=twists.attrs["path"])


def test_the_stored_command_makes_the_sweep_again(here, cli):
    options = ["--games", 30, "--set", "rounds=2", "--jobs", 1, "--out", "first"]
    text = cli("sweep", "max_pip=9,12", *PAIR, *options).stdout
    assert "Blocked rounds" in text and "Changes are from max_pip=9" in text
    study = load_study(here / "first")
    again = cli(*shlex.split(study.command)[1:], "--jobs", 2, "--format", "json").stdout
    assert json.loads(again) == study.results.to_dict("records")

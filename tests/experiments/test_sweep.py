import json
import shlex
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import mtsim
from harness import posix_only
from mtsim.analysis.stats.crossing import limit_text, zero_crossing
from mtsim.analysis.stats.intervals import Estimate
from mtsim.cli.application import app
from mtsim.cli.output import rows_of
from mtsim.experiments.report.report import write_study_report
from mtsim.experiments.report.study_page import open_study, study_overview
from mtsim.store.spreadsheets import to_csv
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


def test_minutes_are_turns_at_each_values_own_pace(here):
    rows = sweep("seconds_per_turn=6,30", "greedy")
    for end in ("", "_low", "_high"):
        assert rows[f"minutes{end}"].tolist() == pytest.approx(rows[f"turns{end}"] * [0.1, 0.5])
        assert rows[f"minutes_change{end}"][1] == pytest.approx(0.4 * rows[f"turns{end}"][0])
    assert (rows.filter(like="skill") == 0).all(axis=None)  # one strategy explains nothing


def test_skill_and_luck_split_the_variance_of_the_margin(twists):
    others = (pl.col("score").sum().over("game") - pl.col("score")) / 3
    seats = run_of(twists, 2).games.select("strategy", margin=others - pl.col("score")).collect()
    rest = seats.select(pl.col("margin") - pl.col("margin").mean().over("strategy"))["margin"]
    row = twists.iloc[2]
    assert row["skill"] == pytest.approx(1 - rest.var() / seats["margin"].var(), abs=0.002)
    assert row["luck"] == pytest.approx(rest.std(), rel=0.002)
    assert 0 < row["skill_low"] < row["skill"] < row["skill_high"] < 1


def test_the_table_and_words_give_each_runs_own_word_values(twists, capsys):
    app(["words", twists.attrs["path"], "--format", "json"], standalone_mode=False)
    listed = pd.DataFrame(json.loads(capsys.readouterr().out))
    expected = run_of(twists, 2).word_values()
    later = listed[listed.setting == 1000].reset_index()
    for column in ("strategy", "word", "value", "low", "high", "caught"):
        assert later[column].tolist() == expected[column].tolist()
    first = listed[listed.setting == 40].reset_index()
    assert later.value_change.tolist() == pytest.approx(later.value - first.value)
    own = later.set_index(["strategy", "word"]).loc["random", "twist"]
    assert twists.twist_value_low[3] == own["low"]
    assert twists.twist_value_change_high[3] == own["value_change_high"]
    app(["words", twists.attrs["path"], "--details"], standalone_mode=False)
    assert "points.twist" in capsys.readouterr().out


def test_a_words_change_is_from_the_first_set_that_has_it(here):
    rows = sweep("count.all=0:2:1", "greedy", 100, set={"rounds": 4}, log="turns")
    assert {*run_of(rows, 1).rules.count.values()} == {1}
    for name in ("wild_value", "skip_drawn"):
        changes = [np.nan, 0, rows[name][2] - rows[name][1]]
        assert rows[f"{name}_change"].tolist() == pytest.approx(changes, nan_ok=True)


@pytest.mark.parametrize(
    ("setting", "switches", "expected"),
    [
        ("points.all=0,20", {"Points.Wild": 50}, {"points.wild": [50, 50], "points.skip": [0, 20]}),
        (
            "count.all=1,3",
            {"count.all": 4, "count.wild": 0},
            {"count.wild": [0, 0], "count.skip": [1, 3]},
        ),
    ],
)
def test_a_set_of_one_word_holds_at_every_value(here, setting, switches, expected):
    Path("house.toml").write_text("points.skip = 80")
    rows = sweep(setting, "greedy", 1, rules="house.toml", set=switches, out="first")
    app(
        [*shlex.split(load_study(here / "first").command)[1:], "--out", "again"],
        standalone_mode=False,
    )
    shutil.rmtree(run_of(rows, 1).path)  # so that resume must work out its rules
    mtsim.resume(rows, 2, jobs=1)
    for folder in ("first", "again"):
        rules = [mtsim.load(Path(folder, name)).rules for name in rows.run]
        assert {key: [each[key] for each in rules] for key in expected} == expected


def test_the_page_says_what_was_held(here):
    sweep("points.all=0,20", "greedy", 1, set={"points.wild": 80}, out="held")
    overview = study_overview(open_study(here / "held"))
    assert overview.scope.endswith("points.wild held at 80 · deluxe rules otherwise")
    assert overview.about[0].endswith("points.all set to 0 and 20, and points.wild held at 80.")


def test_whole_rule_sets_are_values_and_resume_needs_no_file(here):
    def play(games):
        setting = "rules=Deluxe,classic,a=b:c.toml"
        return sweep(setting, "greedy", games, set={"rounds": 2})

    Path("a=b:c.toml").write_text("count.wild = 5")
    short, whole = play(5), play(9)
    assert short.value.tolist() == ["deluxe", "classic", "a=b:c.toml"]
    rules = [run_of(short, row).rules for row in range(3)]
    assert [(each.count.wild, each.rounds) for each in rules] == [(2, 2), (0, 2), (5, 2)]
    assert load_study(Path(short.attrs["path"])).command.endswith("--set rounds=2")
    Path("a=b:c.toml").unlink()
    assert mtsim.resume(short, 9, jobs=1).equals(whole)


@pytest.mark.parametrize(
    ("setting", "strategy", "warns"),
    [
        ("points.wild=50,200", "mine=planner", True),
        ("points.wild=50,200", "planner=greedy", False),
        ("rounds=1,2", "planner", False),
        ("rules=deluxe,classic", "planner", False),
    ],
)
def test_a_bot_tuned_for_other_rules_is_named(here, capsys, setting, strategy, warns):
    rows = sweep(setting, strategy, 1)
    assert ("expert" in capsys.readouterr().err) == warns
    for folder in (rows.attrs["path"], run_of(rows, 1).path):
        app(["words", str(folder), "--format", "csv"], standalone_mode=False)
        assert ("planner is tuned" in capsys.readouterr().err) == warns


@pytest.mark.parametrize("setting", ["players=2,3", "max_pip=6,9", "Weighted.weight=-1:0:0.5"])
def test_an_extended_sweep_is_the_one_that_was_that_long(here, setting):
    def play(games):
        return sweep(setting, [Weighted, "greedy"], games, set={"rounds": 7})

    assert mtsim.resume(play(3), 5, jobs=1).equals(play(5))


KILLED_IN_THE_SECOND_VALUE = """
import signal
from mtsim.cli import main
from mtsim.store.writer import RunWriter

def commit_and_die(writer, *chunk, commit=RunWriter.commit):
    commit(writer, *chunk)
    if writer.folder.name.startswith("2-"):
        signal.raise_signal(signal.SIGKILL)

RunWriter.commit = commit_and_die
main()
"""


@posix_only
@pytest.mark.slow
def test_a_killed_sweep_goes_on_with_the_command_that_it_printed(start, cli):
    words = "sweep rounds=1,3,2 greedy random --games 300 --seed 1 --jobs 1 --players 4 --out kept"
    started = start(*words.split(), program=("-c", KILLED_IN_THE_SECOND_VALUE))
    assert started.finish() == -signal.SIGKILL
    assert load_study(Path("kept")).results.value.tolist() == [1, 1]
    assert mtsim.load("kept/2-rounds-3").partial
    kept = {path: path.stat().st_mtime_ns for path in Path("kept").glob("*/games/*")}
    command = started.messages.partition("If it is stopped: mtsim ")[2].splitlines()[0]
    printed = cli(*command.split(), "--jobs", 1, "--format", "csv").stdout
    assert printed == to_csv(sweep("rounds=1,3,2", games=300, players=4))
    assert kept and kept == {path: path.stat().st_mtime_ns for path in kept}


def test_a_sweep_of_the_release_gains_the_new_figures_while_it_has_its_runs(here):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored" / "sweep", here / "old")
    stored = load_study(folder).results
    opened = open_study(folder)
    assert opened.results[stored.columns].equals(stored)
    assert opened.results.minutes.tolist() == pytest.approx(stored.turns / 6)
    assert opened.results.skill.notna().all() and pd.DataFrame(opened.word_rows).value.notna().any()
    shutil.rmtree(folder / stored.run[0])
    page = write_study_report(folder, None).read_text(encoding="utf-8")
    assert "has been deleted" in page and "Rounds blocked" in page


def test_results_do_not_depend_on_how_many_games_are_read_at_once(twists, here, monkeypatch):
    monkeypatch.setattr("mtsim.experiments.sweep.table._GAMES_AT_ONCE", 70)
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


def test_a_sweep_whose_first_run_has_outgrown_its_table_is_called_partial(here):
    mtsim.resume(run_of(sweep("rounds=1,2", games=2, out="half"), 0), 3, jobs=1)
    assert "it was being extended" in open_study(here / "half").partial_note


def test_a_finished_sweep_is_not_called_partial(twists):
    assert "partial" not in open_study(Path(twists.attrs["path"])).scope()


@pytest.mark.parametrize(
    ("setting", "values"),
    [
        ("hand_size=7,By-Players", ["7", "by_players"]),
        ("self_target=no, yes", [False, True]),
        ("minutes=10,12.5", [10, 12.5]),
        ({"max_pip": range(6, 8)}, [6, 7]),
        ("points.twist=0:80:20", [0, 20, 40, 60, 80]),
        ("points.all=0:50:20, 99", [0, 20, 40, 50, 99]),
        ("minutes=0.1:0.4:0.1", [0.1, 0.2, 0.3, 0.4]),
        ("hand_size=[9, 8, 7,7,6,6,5], 7", ["[9,8,7,7,6,6,5]", "7"]),
        ("mexican_opens=at_once,never", ["at_once", "never"]),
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
        ("points.wild=0:80:0", "step above zero"),
        ("points.wild=0:80:-20", "step above zero"),
        ("points.wild=80:0:20", "ends reversed"),
        ("points.wild=0:80", "three numbers"),
        ("points.wild=0:inf:1", "end of the range"),
        ("minutes=0:1000:1e-300", "1 to 1,000 values"),
        ("rules=deluxe,house.toml", "no preset and no file"),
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


@pytest.mark.slow
def test_the_stored_command_makes_the_sweep_again(here, cli):
    options = ["--games", 30, "--set", "rounds=2", "--jobs", 1, "--out", "first"]
    text = cli("sweep", "max_pip=9,12", *PAIR, *options).stdout
    assert "Blocked rounds" in text and "Changes are from max_pip=9" in text
    study = load_study(here / "first")
    again = cli(*shlex.split(study.command)[1:], "--jobs", 2, "--format", "json").stdout
    assert json.loads(again) == rows_of(study.results)


@pytest.mark.parametrize(
    ("values", "options", "rounds"),
    [
        ("12,15", {}, [13, 16]),
        ("12,15", {"set": {"rounds": 13}}, [13, 13]),
        ("15,18", {"set": {"rounds": 16}}, [16, 16]),
        ("12,15", {"rules": {"rounds": 13}}, [13, 13]),
        ("9,15", {"rules": {"rounds": 13}}, [10, 13]),
    ],
)
def test_a_number_of_rounds_that_was_asked_for_is_played(here, values, options, rounds):
    table = mtsim.sweep(f"max_pip={values}", "greedy", 2, seed=1, jobs=1, out="sweep", **options)
    for games in (2, 3):
        table = mtsim.resume(table, games, jobs=1)
        assert [mtsim.load(here / "sweep" / name).rules.rounds for name in table.run] == rounds
    assert table.round_score.tolist() == pytest.approx((table.mean_score / rounds).tolist())


def test_a_limit_is_a_value_that_can_be_played():
    curve = {2: Estimate(-1, -1.5, -0.5), 4: Estimate(2, 1.5, 2.5), 8: Estimate(3, 2.5, 3.5)}
    assert limit_text("players", curve, zero_crossing(curve)) == "below players = 3 (3 to 3)"

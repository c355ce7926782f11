"""A run in each format. Every later version must open them, so never make one again."""

import shutil
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import mtsim
from harness import EVERY_EFFECT, TABLES, assert_same_rows, files_in
from mtsim.rules.ruleset import RULES_VERSION

FORMAT_1 = Path(__file__).parents[1] / "stored" / "format-1"
FORMAT_2, FORMAT_3 = FORMAT_1.with_name("format-2"), FORMAT_1.with_name("format-3")


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=lambda path: path.name)
def test_a_run_in_each_format_opens(folder, capsys):
    run = mtsim.load(folder)
    assert capsys.readouterr().err == ""
    assert run.turns.collect()["hand_points"].dtype == pl.Int64
    assert (run.seed, run.players, run.rules.rounds, run.partial) == (1, 3, 2, False)
    assert run.games.collect()["score"].to_list() == [53, 89, 73, 146, 200, 110, 51, 33, 106]
    assert (run.rounds.collect().height, run.turns.collect().height) == (18, 856)
    assert run.win_rates().set_index("strategy")["win_rate"].to_dict() == {"greedy": 0.5, "last": 0}
    assert "wild" in set(run.word_values()["word"])
    assert "last (seat 1) puts the engine, 12-12, on the hub" in run.replay(0)


def test_earlier_formats_have_teams_and_totals():
    for folder in (FORMAT_1, FORMAT_2):
        run = mtsim.load(folder)
        assert run.games.collect()["team"].to_list() == [0, 1, 2] * 3
        assert run.rounds.filter(round=2).collect()["total"].to_list()[:3] == [53, 89, 73]


def test_a_run_with_invented_words_and_partners_opens():
    run = mtsim.load(FORMAT_3)
    assert run.rules == mtsim.Rules(EVERY_EFFECT | {"partners": True, "rounds": 2})
    assert "carousel" in set(run.word_values()["word"]) and "as partners" in run.replay(0)
    assert {"gain", "give"} <= set(run.turns.collect()["action"])


def test_every_format_gives_the_same_figures():
    old, new = mtsim.load(FORMAT_1), mtsim.load(FORMAT_2)
    assert old.word_values().equals(new.word_values())
    assert old.win_rates("seat").equals(new.win_rates("seat"))


@pytest.mark.parametrize(
    ("name", "column", "impossible"), [("turns", "boneyard", 9999), ("rounds", "round", 1)]
)
def test_an_impossible_value_in_format_1_names_its_file(here, name, column, impossible):
    [path] = (shutil.copytree(FORMAT_1, Path("old")) / name).iterdir()
    stamp = {b"mtsim": pq.read_metadata(path).metadata[b"mtsim"]}
    rows = pl.read_parquet(path).with_columns(pl.lit(impossible, pl.Int32).alias(column))
    pq.write_table(rows.to_arrow().replace_schema_metadata(stamp), path)
    with pytest.raises(mtsim.RunError, match=f"(?s)have no checksum.*{name}.{path.name}"):
        mtsim.load("old").word_values()


def test_a_raw_error_is_not_blamed_on_files_with_checksums(monkeypatch):
    monkeypatch.setattr("mtsim.analysis.words.turns.sum_turns", lambda *given: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        mtsim.load(FORMAT_2).word_values()


def test_resuming_a_whole_run_keeps_its_format(here):
    before = files_in(shutil.copytree(FORMAT_1, "old"))
    mtsim.resume("old")
    assert before.items() <= files_in("old").items()


@pytest.mark.skipif(RULES_VERSION != 1, reason="the fixture was played under rules version 1")
def test_a_format_1_run_is_extended_with_checked_files(here):
    run = mtsim.resume(shutil.copytree(FORMAT_1, "old"), 5, jobs=1)
    whole = mtsim.run(["greedy", "last=random"], 5, 3, 1, set={"rounds": 2}, jobs=1, out="new")
    for name in TABLES:
        assert getattr(run, name).collect().equals(getattr(whole, name).collect())
        assert len(pd.read_parquet(run.path / name)) == getattr(run, name).collect().height
        files = sorted((run.path / name).iterdir())
        assert [b" crc32=" in path.read_bytes() for path in files] == [False, True]


@pytest.mark.skipif(RULES_VERSION != 1, reason="the fixture was played under rules version 1")
@pytest.mark.parametrize("name", TABLES)
def test_an_unreadable_format_1_file_is_named_and_played_again(here, name):
    [path] = (shutil.copytree(FORMAT_1, Path("old")) / name).iterdir()
    path.write_bytes(b"PAR1" + bytes(40) + path.read_bytes()[44:])
    with pytest.raises(mtsim.RunError, match=f"{name}.{path.name} is truncated or unreadable"):
        getattr(mtsim.load("old"), name)
    assert_same_rows(mtsim.resume("old", jobs=1).path, FORMAT_1)


@pytest.mark.skipif(RULES_VERSION != 1, reason="the fixture was played under rules version 1")
def test_a_seed_gives_the_same_games_until_the_rules_version_rises(tmp_path):
    again = mtsim.run(["greedy", "last=random"], 3, 3, 1, set={"rounds": 2}, jobs=1, out=tmp_path)
    assert_same_rows(again.path, FORMAT_1)

"""What a run stores, read as any other program would read it."""

import json
import random
import re

import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import mtsim
from harness import EVERY_EFFECT, TABLES, table
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import WORD_NAMES
from oracle import PASS, Gift, Oracle, Play

GAMES = 130  # more than one file's worth
COLUMNS = {
    "games": "game seat entrant strategy score win team",
    "rounds": "game round seat strategy engine dealt left score went_out turns",
    "turns": "game round step turn seat action tile train far target direction gave got choices "
    "hand_size hand_points boneyard",
}
NOT_INTEGERS = {
    **dict.fromkeys(("strategy", "action", "tile", "gave", "got"), "VARCHAR"),
    **dict.fromkeys(("dealt", "left"), "VARCHAR[]"),
    **{"game": "BIGINT", "win": "DOUBLE", "went_out": "BOOLEAN"},
}
ACTIONS = {"hunt", "open", "place", "word", "draw", "mark", "pass", "skipped"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("format") / "run"
    return mtsim.run(["greedy", "random"], GAMES, 3, seed=5, jobs=1, out=out).path


def test_the_manifest_describes_the_run(folder):
    manifest = json.loads((folder / "run.json").read_text())
    assert (manifest["format"], manifest["seed"], manifest["players"]) == (3, 5, 3)
    assert [each["label"] for each in manifest["entrants"]] == ["greedy", "random", "greedy"]
    assert all(each["code"] for each in manifest["entrants"])
    assert list(manifest["rules"]) == list(mtsim.Rules().to_dict())
    assert manifest["versions"]["mtsim"] == mtsim.__version__
    assert manifest["versions"]["rules"] >= 1


@pytest.mark.parametrize("name", TABLES)
def test_pandas_polars_and_duckdb_read_a_folder_alike(folder, name):
    assert len(list((folder / name).iterdir())) > 1
    by_polars = pl.read_parquet(folder / name)
    by_duckdb = duckdb.read_parquet(str(folder / name / "*.parquet"))
    kinds = dict(zip(by_duckdb.columns, map(str, by_duckdb.types), strict=True))
    assert by_polars.columns == COLUMNS[name].split()
    assert kinds == {column: NOT_INTEGERS.get(column, "INTEGER") for column in by_polars.columns}
    assert by_duckdb.pl().equals(by_polars)
    assert pl.from_pandas(pd.read_parquet(folder / name)).cast(by_polars.schema).equals(by_polars)
    assert getattr(mtsim.load(folder), name).drop("total", strict=False).collect().equals(by_polars)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.slow
def test_fastparquet_reads_the_same_rows(folder, name):
    read = fastparquet.ParquetFile(str(folder / name)).to_pandas().astype(object)
    assert read.where(read.notna(), None).to_dict("records") == table(folder, name).to_dicts()


def test_the_turn_logs_footer_is_as_the_format_specifies(folder):
    footer = pq.read_metadata(next((folder / "turns").iterdir()))
    assert re.fullmatch(r"mtsim version \S+ \(build \S+\)", footer.created_by)
    assert {footer.row_group(0).column(i).file_offset for i in range(footer.num_columns)} == {0}


def test_a_game_takes_under_9_kb(tmp_path):
    mtsim.run(["greedy", "random"], 300, 4, seed=1, jobs=1, out=tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.parquet")) < 300 * 9000


@pytest.mark.parametrize("name", TABLES)
def test_a_runs_tables_have_wide_integers_and_filter_as_they_read(folder, name):
    rows = getattr(mtsim.load(folder), name)
    assert {kind for kind in rows.collect().dtypes if kind.is_integer()} == {pl.Int64}
    assert rows.select((pl.col("seat") * 2**30).max()).collect().item() == 2**31
    assert "SELECTION" in rows.filter(seat=1).explain()


def test_a_field_that_does_not_apply_is_null(folder):
    turns, action, tile = table(folder, "turns"), pl.col("action"), pl.col("tile")
    is_word = action == "word"
    trades = is_word & (tile == "trade") & (pl.col("hand_size") > 0)
    applies = {
        "tile": ~action.is_in(["mark", "pass", "skipped"]),
        "train": action == "place",
        "far": action == "place",
        "target": trades | is_word & tile.is_in(["skip", "draw", "twist"]),
        "direction": is_word & (tile == "derail"),
        "gave": trades,
        "choices": ~action.is_in(["hunt", "open", "skipped"]),
    }
    assert set(turns["action"]) == ACTIONS
    assert set(turns["train"]) == {None, -1, 0, 1, 2}
    assert set(turns.filter(is_word)["tile"]) == set(WORD_NAMES) - {"wild"}
    for column, condition in applies.items():
        assert turns.select(condition).to_series().equals(turns[column].is_not_null()), column


def test_games_are_the_totals_of_their_rounds(folder):
    games = table(folder, "games")
    totals = table(folder, "rounds").group_by("game", "seat", "strategy").agg(pl.sum("score"))
    assert totals.sort("game", "seat").equals(games.select(totals.columns))
    assert games.select("game", "seat").rows() == [(g, s) for g in range(GAMES) for s in range(3)]
    labels = {(0, "greedy"), (1, "random"), (2, "greedy")}
    assert set(games.select("entrant", "strategy").rows()) == labels


def replayed_by_oracle(run, game):
    """The oracle, given the stored deals, draws and moves of one game."""
    rounds, turns = (
        table(run.path, name).filter(game=game).drop("game") for name in ("rounds", "turns")
    )
    rows = turns.to_dicts()

    def shuffle(number, tiles):
        hands = rounds.filter(round=number)["dealt"].to_list()
        first = (number - 1) % run.players
        order = [tile for lap in zip(*hands[first:], *hands[:first], strict=True) for tile in lap]
        for row in turns.filter(round=number).to_dicts():
            if row["action"] in ("hunt", "draw", "gain") and row["target"] is None:
                order.append(row["tile"])
            elif row["tile"] == "draw" and row["got"]:
                order.append(row["got"])
        undrawn = list(tiles)
        for tile in order:
            undrawn.remove(tile)
        return order + undrawn

    def steal(_, earlier):
        row = rows[len(model.log) + earlier]
        return row["got"] or row["tile"]

    model = Oracle(run.rules.to_dict(), run.players, shuffle, steal)
    while not model.over:
        row = rows[len(model.log)]
        is_play = row["action"] in ("place", "word")
        move = Play(*(row[field] for field in Play._fields)) if is_play else PASS
        model.play(Gift(row["tile"], row["target"]) if row["action"] == "give" else move)
    return model, rounds.to_dicts(), rows


def random_switches(seed):
    luck = random.Random(seed)
    free = {key: each.options or (True, False) for key, each in SWITCHES.items() if not each.bounds}
    return {key: luck.choice(values) for key, values in free.items()} | {
        "rounds": 3,
        "partners": seed in (2, 4),
    }


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (4, "deluxe"),
        (3, "classic"),
        (5, {"minutes": 45}),
        (3, "word_play"),
        (4, EVERY_EFFECT | {"partners": True, "target_score": 200}),
        (8, {"max_pip": 18, "rounds": 2, "hand_size": 25, **{f"count.{w}": 8 for w in WORD_NAMES}}),
        (2, {"max_pip": 6, "hand_size": 1, "double_blank": 1000, "points.wild": 1000}),
        *((2 + seed % 7, random_switches(seed)) for seed in range(10)),
    ],
)
def test_the_oracle_writes_the_same_log(tmp_path, players, rules):
    run = mtsim.run(["random", "greedy"], 3, players, seed=9, jobs=1, rules=rules, out=tmp_path)
    for game in range(3):
        model, rounds, turns = replayed_by_oracle(run, game)
        assert turns == model.log
        assert len(rounds) == players * len(model.results)
        for row in rounds:
            result, seat = model.results[row["round"] - 1], row["seat"]
            assert (row["engine"], row["turns"]) == (result["engine"], result["turns"])
            assert row["dealt"] == result["dealt"][seat]
            assert sorted(row["left"]) == sorted(result["left"][seat])
            assert row["score"] == result["scores"][seat]
            assert row["went_out"] == (seat == result["went_out"])
        assert table(run.path, "games").filter(game=game)["score"].to_list() == model.totals


@pytest.mark.parametrize(("log", "absent"), [("games", "rounds"), ("rounds", "turns")])
def test_a_table_that_was_not_stored_says_how_to_get_it(tmp_path, log, absent):
    run = mtsim.run("greedy", 2, jobs=1, log=log, out=tmp_path)
    assert not (tmp_path / absent).exists()
    with pytest.raises(mtsim.InputError, match=f"again with --log {absent}"):
        getattr(run, absent)

"""`run.states`, `run.decisions` and `mtsim export`."""

import errno
import json
import pickle
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import mtsim
from mtsim import MEXICAN, NONE, InputError, RunError, rl
from mtsim.experiments.export.following import Following

STORED = Path(__file__).parents[1] / "stored"
#: Players and switches. With one tile each, a round can end as its engine is played.
TABLES = {
    "deluxe": (4, {"rounds": 3}),
    "one tile": (2, {"hand_size": 1, "max_pip": 6, "count.all": 1}),
    "placed": (3, {"engine": "placed", "first_turn": "chain", "own_double": "draw", "rounds": 2}),
    "largest": (8, {"max_pip": 18, "count.all": 8, "points.all": 1000, "rounds": 1}),
    "timed": (5, {"minutes": 20, "mexican_opens": "never", "must_play_words": False}),
}


@pytest.fixture(scope="module", params=[*TABLES, "format-1", "format-2"])
def run(request, tmp_path_factory):
    if request.param not in TABLES:
        return mtsim.load(STORED / request.param)
    players, switches = TABLES[request.param]
    out = tmp_path_factory.mktemp("run")
    return mtsim.run(["greedy", "random"], 3, players, 1, set=switches, jobs=1, out=out)


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    """Two files, each of which is read in several parts."""
    out = tmp_path_factory.mktemp("longer")
    mtsim.run(["greedy", "random"], 40, 4, 1, jobs=1, out=out)
    return mtsim.resume(out, 60, jobs=1)


def games_of(run):
    for number in range(3):
        yield number, mtsim.Game(run.players, run.seed, rules=run.rules, number=number)


def play_forced_moves(game):
    while len(game.moves) == 1:
        game.play(game.moves[0])


def test_decisions_are_what_each_seat_saw(run):
    for number, game in games_of(run):
        for row in run.decisions.filter(game=number).collect().iter_rows(named=True):
            play_forced_moves(game)
            view, moves, place = game.view(), game.moves, (game.round, len(game.history), game.seat)
            assert (row["round"], row["step"], row["seat"]) == place
            assert row["observation"] == rl.observe(view).tolist()
            assert row["legal"] == list(map(rl.action_of, moves))
            assert len(row["described"]) == len(moves)
            for move, described in list(zip(moves, row["described"], strict=True))[::7]:
                assert described == rl.describe(view, move).tolist()
            game.play(rl.move_of(row["chosen"], moves))
        play_forced_moves(game)
        assert list(game.scores) == run.games.filter(game=number).collect()["score"].to_list()


def table_of(game, actor):
    view = game.view(0)
    return {
        "hand": list(map(str, game.hands[actor])),
        **{name: list(getattr(view, name)) for name in ("hand_sizes", "markers", "ends")},
        "inner_ends": [None if end == NONE else end for end in view.inner_ends],
        "mexican_end": view.ends[MEXICAN],
        "open_double": {NONE: None, MEXICAN: -1}.get(view.open_double, view.open_double),
        "play_direction": view.direction,
    }


def test_states_are_the_table_after_each_action(run):
    for number, game in games_of(run):
        chosen = iter(run.decisions.filter(game=number).collect()["chosen"])
        for row in run.states.filter(game=number).collect().iter_rows(named=True):
            if row["choices"]:
                moves = game.moves
                move = rl.move_of(next(chosen), moves) if len(moves) > 1 else moves[0]
                assert row["near"] == (None if move.near == NONE else move.near)
                game.play(move)
            if row["action"] != "hunt" and len(game.rounds) < row["round"]:
                assert table_of(game, row["seat"]).items() <= row.items()


def test_states_follow_the_log_through_hunts_skips_and_scoring(run):
    states, turns = run.states.collect(), run.turns.collect()
    assert states[turns.columns].equals(turns)
    after = []
    for (game, number), rows in states.group_by("game", "round", maintain_order=True):
        seats = run.rounds.filter(game=game, round=number).collect().to_dicts()
        hands, skips = [seat["dealt"] for seat in seats], [0] * run.players
        before = [0] * run.players if number == 1 else after
        after = [total + seat["score"] for total, seat in zip(before, seats, strict=True)]
        for row in rows.iter_rows(named=True):
            seat, action = row["seat"], row["action"]
            if action == "hunt":
                hands[seat].append(row["tile"])
                assert sorted(row["hand"]) == sorted(hands[seat])
                assert row["hand_sizes"] == list(map(len, hands))
                assert {*row["ends"], row["mexican_end"]} == {None}
            if (action, row["tile"]) == ("word", "skip"):
                skips[row["target"]] += 1
            skips[seat] -= action == "skipped"
            assert row["skips"] == skips
            assert len(row["hand"]) == row["hand_sizes"][seat] == row["hand_size"]
            assert row["totals"] == (after if row["step"] == rows.height - 1 else before)
        assert row["hand"] == seats[seat]["left"]


@pytest.mark.parametrize("table", ["states", "decisions"])
def test_each_row_has_its_actors_outcome(run, table):
    others = (pl.sum("score").over("game", "round") - pl.col("score")) / (run.players - 1)
    margins = run.rounds.select("game", "round", "seat", "strategy", true=others - pl.col("score"))
    rows = getattr(run, table).select("game", "round", "seat", "strategy", "margin", "win")
    joined = rows.join(margins, ["game", "round", "seat", "strategy"])
    joined = joined.join(run.games, ["game", "seat", "win"]).collect()
    assert joined.height == rows.collect().height > 0
    assert joined["margin"].to_list() == pytest.approx(joined["true"].to_list())


@pytest.mark.parametrize("table", ["states", "decisions"])
def test_an_export_reads_the_same_everywhere(run, table, tmp_path):
    out, rows = mtsim.export(run, table, tmp_path / "out"), getattr(run, table).collect()
    assert pl.read_parquet(out).schema == rows.schema
    assert pl.read_parquet(out).equals(rows)
    assert pl.DataFrame(pq.read_table(out)).equals(rows)
    assert duckdb.read_parquet(f"{out}/*.parquet").pl().cast(rows.schema).equals(rows)
    assert pd.read_parquet(out).shape == rows.shape


def test_games_with_no_choice_export_no_row(here):
    run = mtsim.run("greedy", 1, 2, 33, set={"hand_size": 1, "rounds": 1, "max_pip": 6}, jobs=1)
    assert run.turns.filter(pl.col("choices") > 1).collect().is_empty()
    assert pl.read_parquet(mtsim.export(run, "decisions", "out")).equals(run.decisions.collect())


def test_the_command_exports_every_game_with_the_encodings_version(longer, cli):
    assert cli("export", longer.path, "decisions", "--out", "out").stdout == "out\n"
    files, keys = sorted(Path("out").iterdir()), ["game", "round", "step", "seat"]
    assert len(files) > 2
    choices = longer.turns.filter(pl.col("choices") > 1)
    assert pl.read_parquet(files, columns=keys).equals(choices.select(keys).collect())
    for file in files:
        about = json.loads(pl.read_parquet_metadata(file)["mtsim"])
        assert about["encoding_version"] == rl.ENCODING_VERSION
        assert tuple(about["observation_names"]) == rl.OBSERVATION_NAMES
        assert tuple(about["move_names"]) == rl.MOVE_NAMES


QUERIES = [
    lambda rows: rows.head(0),
    lambda rows: rows.head(15_000).filter(pl.col("margin") > 0),
    lambda rows: rows.filter(pl.col("margin") > 0).head(7).select("step"),
    lambda rows: rows.filter(pl.col("game").is_in([3, 41]), strategy="random"),
    lambda rows: rows.filter(game=99),
    lambda rows: rows.filter(pl.col("step") == pl.max("step")),
    lambda rows: rows.slice(20_000, 3),
    lambda rows: rows.tail(3).select("win", "game"),
    lambda rows: rows.select(pl.len()),
]


@pytest.mark.parametrize(("table", "column"), [("states", "ends"), ("decisions", "legal")])
def test_a_lazy_query_gives_what_an_eager_one_does(longer, table, column):
    rows = getattr(longer, table).select("game", "step", "strategy", "margin", "win", column)
    whole = rows.collect()
    for query in QUERIES:
        assert query(rows).collect().equals(query(whole))


def test_only_a_few_games_are_rebuilt_at_once_and_only_if_wanted(longer, monkeypatch):
    rebuilt, fill = [], Following.fill

    def counting(self, *given, **named):
        rebuilt.append(self.games["game"].n_unique())
        return fill(self, *given, **named)

    monkeypatch.setattr(Following, "fill", counting)
    rows = longer.decisions.select("game", "round", "chosen")
    rows.head(5).collect()
    rows.filter(game=50).collect()
    rows.filter(game=30, round=2).collect()
    assert len(rebuilt) == 3
    rows.collect()
    assert sum(rebuilt[3:]) == 60
    assert max(rebuilt) < 25


def test_a_run_without_a_turn_log_says_how_to_get_one(here):
    run = mtsim.run("greedy", 1, log="rounds", jobs=1)
    for use in (
        lambda: run.states,
        lambda: run.decisions,
        lambda: mtsim.export(run, "states", "x"),
    ):
        with pytest.raises(InputError, match="Play it again with --log turns"):
            use()
    assert not Path("x").exists()


def test_export_refuses_an_unknown_table_and_a_folder_in_use(here):
    with pytest.raises(InputError, match="Did you mean 'decisions'"):
        mtsim.export(STORED / "format-2", "decision", "out")
    Path("mine.txt").touch()
    with pytest.raises(InputError, match="already holds files"):
        mtsim.export(STORED / "format-2", "states", ".")
    assert [path.name for path in here.iterdir()] == ["mine.txt"]


def test_a_failed_export_leaves_no_file(longer, here, monkeypatch):
    written = []

    def filling_the_disk(*given, **named):
        if written:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(given)

    monkeypatch.setattr(pq, "write_table", filling_the_disk)
    with pytest.raises(RunError, match=r"No space left on device\. Free some space"):
        mtsim.export(longer, "states", "out")
    assert not list(Path("out").iterdir())


def changed(column, value):
    at_the_row = (pl.col("game") == 0) & (pl.col("round") == 1) & (pl.col("step") == 14)
    other = pl.when(at_the_row).then(pl.lit(value)).otherwise(column)
    return lambda rows: rows.with_columns(other.alias(column))


@pytest.mark.parametrize("table", ["states", "decisions"])
@pytest.mark.parametrize(
    ("alter", "complaint"),
    [
        (changed("tile", "12-12"), "game 0 and the engine disagree at round 1, step 14"),
        (changed("choices", 1), "disagree at round 1, step 14"),
        (changed("choices", -4094), "disagree at round 1, step 14"),
        (changed("hand_size", 0), "disagree at round 1, step 14"),
        (lambda rows: rows.head(-1), "game 2 and the engine disagree"),
        (lambda rows: rows.vstack(rows.tail(1)), "game 2 and the engine disagree"),
        (changed("tile", "no tile"), "may be damaged"),
        (changed("seat", 99), "is damaged|may be damaged"),
    ],
)
def test_a_log_that_the_engine_would_not_play_is_refused(here, table, alter, complaint):
    [path] = (shutil.copytree(STORED / "format-1", Path("old")) / "turns").iterdir()
    stamp = {b"mtsim": pq.read_metadata(path).metadata[b"mtsim"]}
    pq.write_table(alter(pl.read_parquet(path)).to_arrow().replace_schema_metadata(stamp), path)
    with pytest.raises(RunError, match=complaint):
        getattr(mtsim.load("old"), table).collect()


def test_a_rebuilt_table_can_be_pickled_and_a_killed_export_begun_again(here):
    run = mtsim.run("greedy", 1, seed=1, jobs=1, set={"rounds": 1})
    assert pickle.loads(pickle.dumps(run.decisions)).collect().equals(run.decisions.collect())
    (here / "out/.staging").mkdir(parents=True)
    (here / "out/.staging/half.parquet").touch()
    (here / "out/.lock").touch()
    assert [path.suffix for path in mtsim.export(run, "states", "out").iterdir()] == [".parquet"]


def test_a_row_of_decisions_gives_its_position(here):
    run = mtsim.run("greedy", 1, seed=1, jobs=1, set={"rounds": 2})
    frame = run.decisions.tail(1).collect()
    for row in (frame, frame.row(0, named=True), frame.to_pandas().iloc[0]):
        game = run.position(row)
        assert list(map(mtsim.rl.action_of, game.moves)) == frame["legal"][0].to_list()
    with pytest.raises(mtsim.InputError, match="one row that has all three"):
        run.position(run.decisions.head(2).collect())

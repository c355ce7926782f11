import collections
import json
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import mtsim
from mtsim.analysis.words.notes import word_notes
from mtsim.analysis.words.values import word_rows
from mtsim.rules.tiles import WORD_NAMES
from mtsim.runner.work import Storing
from mtsim.store.checksums import seal
from mtsim.store.reader import StoredRun

#: Four greedy players under the default rules, from an independent program, each to within 0.03.
REFERENCE = dict(zip(WORD_NAMES, (1.19, 1.37, 0.82, 0.75, 0.77, 0.78, 1.37), strict=True))
#: Games of different lengths, tables that differ, and many words that may target their own player.
AWKWARD = {"minutes": 30, "self_target": True, "count.trade": 5, "count.draw": 4, "count.derail": 0}


def play(folder, strategies, games, **options):
    options = {"players": 4, "seed": 1, "jobs": 1, "log": "rounds"} | options
    return mtsim.run(strategies, games, out=folder / "run", **options)


def values_of(run, strategy="all"):
    return run.word_values().query("strategy == @strategy").set_index("word")


def notes_of(run):
    return "\n".join(word_notes(StoredRun(run.path), word_rows(StoredRun(run.path))))


def errors_from(values, truth):
    """In standard errors."""
    return (values.value - truth) / ((values.high - values.low) / 2 / 1.96)


def rewritten(run, folder, **columns):
    """A copy of a run, with these columns of its rounds table replaced."""
    shutil.copytree(run.path, folder / "copy")
    for path in (folder / "copy" / "rounds").iterdir():
        table = pl.read_parquet(path).with_columns(**columns).to_arrow()
        stamp = {b"mtsim": pq.read_metadata(path).metadata[b"mtsim"]}
        with pq.ParquetWriter(path, table.schema, store_schema=False) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata(stamp)
        with path.open("r+b") as file:
            seal(file)
    return mtsim.load(folder / "copy")


@pytest.fixture(scope="module")
def greedy(tmp_path_factory):
    return play(tmp_path_factory.mktemp("greedy"), "greedy", 20_000)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    entrants = ["greedy", "random", "random", "other=greedy", "random"]
    return play(tmp_path_factory.mktemp("awkward"), entrants, 150, log="turns", set=AWKWARD)


def test_four_greedy_players_give_the_reference_values(greedy):
    values = values_of(greedy)
    assert (values.high - values.low).max() < 0.31
    assert errors_from(values, pd.Series(REFERENCE)).abs().max() < 3
    assert (values.own_score_high < 0).all() and (values.going_out_low > 0).all()
    assert values.drop(columns="strategy").equals(values_of(greedy, "greedy").iloc[:, 1:])


def test_a_planted_effect_is_recovered(greedy, tmp_path):
    twists = pl.col("dealt").list.count_matches("twist").cast(pl.Int32)
    planted = rewritten(greedy, tmp_path, score=pl.col("score") + 5 * twists)
    before, after = values_of(greedy), values_of(planted)
    assert (after.own_score - before.own_score).tolist() == pytest.approx([0] * 4 + [5, 0, 0])
    # A copy in my hand is also one that cannot be among my three opponents' 21 tiles, which
    # come from the other 98.
    gain = -5 - 5 * 21 / 98 / 3
    expected = [0] * 4 + [gain, 0, 0]
    assert (after.value - before.value).tolist() == pytest.approx(expected, abs=0.02)
    assert "twist" not in " ".join(after.indistinct_from) and not after.indistinct_from["twist"]


def test_a_placebo_comes_out_as_zero(greedy, tmp_path):
    values = values_of(rewritten(greedy, tmp_path, dealt=pl.col("dealt").shuffle(seed=1)))
    assert errors_from(values, 0).abs().max() < 3
    assert values.value.abs().max() < 0.25


def test_intervals_cover_the_reference_values_95_times_in_100(tmp_path):
    runs = (play(tmp_path / str(seed), "greedy", 60, seed=seed) for seed in range(100))
    values = pd.concat(map(values_of, runs))
    truth = values.index.map(REFERENCE)
    assert 0.925 < ((values.low <= truth) & (truth <= values.high)).mean() < 0.975


@pytest.mark.parametrize("strategy", ["random", "other", "all"])
def test_effects_are_those_of_a_plain_regression_on_the_stored_rows(awkward, strategy):
    score = pl.col("score")
    rows = (
        awkward.rounds.with_columns(value=(score.sum().over("game", "round") - score) / 3 - score)
        .join(awkward.games.select("game", "seat", winning="win"), on=["game", "seat"])
        .filter((pl.col("strategy") == strategy) | (strategy == "all"))
        .rename({"score": "own_score", "went_out": "going_out"})
        .collect()
    )
    words = [word for word in WORD_NAMES if word != "derail"]
    x = np.array([[1, *map(hand.count, words)] for hand in rows["dealt"].to_list()])
    found = values_of(awkward, strategy).loc[words]
    for outcome in ("value", "own_score", "going_out", "winning"):
        slopes = np.linalg.lstsq(x, rows[outcome].cast(pl.Float64))[0][1:]
        assert found[outcome].tolist() == pytest.approx(slopes)


class Observer:
    """Follows every tile of every round, one row at a time."""

    def __init__(self, run):
        self.seen = collections.defaultdict(list)
        self.rules = run.rules
        turns = run.turns.collect().partition_by("game", "round", as_dict=True)
        for (game, number), seats in (
            run.rounds.collect().partition_by("game", "round", as_dict=True).items()
        ):
            if number == 1:
                self.totals = [0] * run.players
            self.watch(seats.to_dicts(), turns[game, number].to_dicts())

    def note(self, seat, word, **figures):
        for name, figure in figures.items():
            for label in (self.labels[seat], "all"):
                self.seen[label, word, name].append(figure)

    def watch(self, seats, turns):
        self.labels, self.direction = [row["strategy"] for row in seats], 1
        self.skips = [0] * len(seats)
        self.hands = [[(tile, 0) for tile in row["dealt"]] for row in seats]
        for row in turns:
            self.act(**row)
        plays = [(row["seat"], row["tile"]) for row in turns if row["action"] in ("word", "place")]
        for seat, row in enumerate(seats):
            self.totals[seat] += row["score"]
            for tile in row["left"]:
                self.release(seat, tile, row["turns"])
            for word in WORD_NAMES:
                left = row["left"].count(word)
                cost = left * self.rules.points[word]
                self.note(seat, word, caught=left > 0, caught_cost=cost)
                self.note(seat, word, plays=plays.count((seat, word)))
                for copy in range(row["dealt"].count(word)):
                    self.note(seat, word, played=copy >= left)

    def release(self, seat, tile, turn):
        held = next(each for each in self.hands[seat] if each[0] == tile)
        self.hands[seat].remove(held)
        self.note(seat, tile, turns_held=turn - held[1])

    def act(self, seat, action, tile, turn, target, gave, got, **rest):
        if action in ("hunt", "draw"):
            self.hands[seat].append((tile, turn))
        elif tile:
            self.release(seat, tile, turn)
        if target is not None:
            self.aim(seat, tile, target)
            self.skips[target] += tile == "skip"
        self.skips[seat] -= action == "skipped"
        if gave:
            self.release(seat, gave, turn)
            self.release(target, got, turn)
            self.hands[target].append((gave, turn))
        if got:
            self.hands[seat if gave else target].append((got, turn))
        if (action, tile) == ("word", "reverse"):
            self.direction *= -1

    def next_after(self, seat):
        skips, at = list(self.skips), seat
        while skips[at := (at + self.direction) % len(skips)]:
            skips[at] -= 1
        return (seat + self.direction) % len(skips) if at == seat else at

    def aim(self, seat, word, target):
        def credit(figures):
            others = [other for other in range(len(figures)) if other != seat]
            least = [i for i in others if figures[i] == min(figures[j] for j in others)]
            return (target in least) / len(least)

        self.note(
            seat,
            word,
            target_next=target == self.next_after(seat),
            target_fewest=credit([len(hand) for hand in self.hands]),
            target_leader=credit(self.totals),
        )


def test_habits_are_those_seen_by_following_every_tile(awkward):
    seen = Observer(awkward).seen
    names = {name for _, _, name in seen}
    assert len(names) == 8
    for row in awkward.word_values().query("word != 'derail'").to_dict("records"):
        for name in names:
            figures = seen[row["strategy"], row["word"], name]
            if figures:
                assert row[name] == pytest.approx(np.mean(figures)), (row["word"], name)
                assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"]
            else:
                assert np.isnan(row[name])


class Restless(mtsim.Strategy):
    def choose(self, view, moves):
        return moves[view.boneyard % len(moves)]


@pytest.mark.parametrize("players", [3, 4, 8])
def test_the_next_player_is_the_engines(tmp_path, players):
    rules = {"rounds": 3, "count.skip": 8, "count.reverse": 4, "self_target": players == 3}
    run = play(tmp_path, [Restless], 8, players=players, log="turns", set=rules)
    hits, skipped_over = collections.defaultdict(list), 0
    for number in range(8):
        game = mtsim.Game(players, 1, set=rules, number=number)
        while not game.over:
            view = game.view()
            move, neighbour = Restless().choose(view, game.moves), view.direction % players
            if move.target != mtsim.NONE:
                hits[str(mtsim.Word(move.tile))].append(
                    move.target == (view.next_player or neighbour)
                )
                skipped_over += view.next_player != neighbour
            game.play(move)
    assert skipped_over > 0
    expected = {word: np.mean(each) for word, each in hits.items()}
    assert values_of(run).target_next.dropna().to_dict() == pytest.approx(expected)


def test_results_do_not_depend_on_how_the_games_are_split(awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(Storing, "most_games", 17)
    monkeypatch.setattr("mtsim.store.reader._GAMES_A_PIECE", collections.defaultdict(lambda: 20))
    entrants = ["greedy", "random", "random", "other=greedy", "random"]
    split = play(tmp_path, entrants, 150, log="turns", set=AWKWARD)
    values, rates = split.word_values(), split.win_rates()
    monkeypatch.undo()
    assert values.equals(awkward.word_values()) and rates.equals(awkward.win_rates())


def test_a_word_that_is_not_in_the_set_gets_a_note_and_no_number(awkward):
    row = values_of(awkward).loc["derail"]
    assert row["note"] == "not in this set"
    assert row.drop(["strategy", "note", "indistinct_from"]).isna().all()
    assert "Not in this set, so not valued: Derail." in notes_of(awkward)


def test_a_run_too_small_gets_a_note_and_no_number(tmp_path):
    run = play(tmp_path, ["greedy", "random"], 5)
    values = run.word_values()
    assert set(values.note) == {"too few games"}
    assert values[["value", "low", "high", "own_score", "winning"]].isna().all(axis=None)
    assert "at least 30 games" in notes_of(run) and "halve" not in notes_of(run)


def test_a_turn_log_in_which_no_word_is_aimed_can_be_read(tmp_path):
    run = play(tmp_path, "greedy", 3, log="turns", rules="classic", set={"count.wild": 2})
    wild = values_of(run).loc["wild"]
    assert wild["plays"] > 0 and np.isnan(wild["target_next"])


def test_the_notes_group_the_words_that_cannot_be_told_apart(greedy):
    values = greedy.word_values()
    order = ["wild", "draw", "skip", "reverse", "trade", "twist", "derail"]
    alike = {"wild": "draw", "draw": "wild skip", "skip": "draw", "reverse": ""}
    alike |= {"trade": "twist derail", "twist": "trade derail", "derail": "trade twist"}
    values["value"], values["indistinct_from"] = (
        -values.word.map(order.index),
        values.word.map(alike),
    )
    _, contrasts, more = word_notes(StoredRun(greedy.path), values.to_dict("records"))
    assert contrasts == (
        "For greedy, allowing for 21 comparisons, these cannot be told apart yet: "
        "Wild and Draw; Draw and Skip; Trade, Twist and Derail."
    )
    assert more.startswith("About 80,000 games") and more.endswith("--games 80000")


def test_the_command_explains_its_tables(awkward, cli):
    brief = cli("words", awkward.path).stdout
    assert "Own score" in brief and "--details" in brief and "Descriptive only" not in brief
    text = " ".join(cli("words", awkward.path, "--details").stdout.split())
    wild = values_of(awkward).loc["wild"]
    assert f"all Wild {wild['value']:+.2f} ({wild['low']:+.2f} to {wild['high']:+.2f})" in text
    assert f"{wild['high']:+.2f}) {wild['drawn']:+.2f} ({wild['drawn_low']:+.2f} to" in text
    assert "Its value when drawn is" in text
    for phrase in ("net of the word's penalty", "Descriptive only", "Turns held", "Fewest tiles"):
        assert phrase in text


def test_the_command_with_no_words_or_no_rounds(here, cli):
    classic = play(here / "classic", "greedy", 3, rules="classic")
    assert "has no words" in cli("words", classic.path).stdout
    rows = json.loads(cli("words", classic.path, "--format", "json").stdout)
    assert [row["value"] for row in rows] == [None] * 14
    coarse = play(here / "coarse", "greedy", 3, log="games")
    assert "--log rounds" in cli("words", coarse.path, status=2).stderr

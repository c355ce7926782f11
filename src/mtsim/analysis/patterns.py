"""Patterns in final scores, in how rounds end, and within a round."""

import itertools
from collections import Counter
from collections.abc import Iterator

import pandas as pd
import polars as pl

from mtsim._util.limits import POOLED
from mtsim.analysis.stats.intervals import WIN_PARTS
from mtsim.analysis.stats.ratios import Mean, Ratios, Share
from mtsim.analysis.teams import par_of
from mtsim.rules.ruleset import Rules, team_size
from mtsim.rules.words import PRINTED
from mtsim.store.reader import StoredRun

_FEWEST_BINS, _MOST_BINS = 8, 60
_ROUND_STEPS = (1, 2, 5)


def binned(counts: Counter[tuple[str, int]], group: str, name: str) -> pd.DataFrame:
    """A row for every group and bin. A bin includes both NAME_from and NAME_to."""
    groups = sorted({each for each, _ in counts})
    lowest, highest = min(value for _, value in counts), max(value for _, value in counts)
    # More data can fill more bins without looking ragged.
    wanted = min(_MOST_BINS, _FEWEST_BINS + (counts.total() / len(groups)) ** 0.5)
    widths = (step * 10**power for power in itertools.count() for step in _ROUND_STEPS)
    width = next(each for each in widths if each * wanted > highest - lowest)
    totals: Counter[tuple[str, int]] = Counter()
    for (each, value), count in counts.items():
        totals[each, value - value % width] += count
    starts = range(lowest - lowest % width, highest + 1, width)
    rows = [(each, at, at + width - 1, totals[each, at]) for each in groups for at in starts]
    return pd.DataFrame(rows, columns=[group, f"{name}_from", f"{name}_to", "count"])


#: Pairing every seat with every other multiplies the rows, so fewer games are taken at a time.
_GAMES_PAIRED_AT_ONCE = 20_000


def with_team_scores(seats: pl.LazyFrame, stored: StoredRun) -> pl.LazyFrame:
    """Rows of `games` or `rounds`, with each seat's `team` and the team's `score`."""
    teams = stored.manifest.players // team_size(stored.manifest.rules)
    seats = seats.with_columns(team=pl.col("seat") % teams)
    if not stored.manifest.rules.partners:
        return seats
    keys = [key for key in ("game", "round", "team") if key in seats.collect_schema()]
    return seats.with_columns(pl.col("score").sum().over(keys))


def head_to_head(stored: StoredRun) -> pd.DataFrame:
    """How often a seat of `strategy` scores less than one of `opponent`. A tie counts half.

    With partners the scores are the teams', and a seat is not compared with its partner.
    """
    mine, theirs = pl.col("score"), pl.col("opponent_score")
    ahead = (mine < theirs) + (mine == theirs) / 2
    tally = Ratios(["strategy", "opponent"], ahead=Share(ahead, parts=2))
    for piece in stored.pieces("games"):
        seats = (
            with_team_scores(piece, stored).select("game", "strategy", "score", "team").collect()
        )
        for some in seats.iter_slices(_GAMES_PAIRED_AT_ONCE * stored.manifest.players):
            others = some.rename({"strategy": "opponent", "score": "opponent_score"})
            pairs = some.lazy().join(others.lazy(), on="game")
            tally.add(
                pairs.filter(
                    pl.col("strategy") != pl.col("opponent"), pl.col("team") != pl.col("team_right")
                )
            )
    return tally.frame()


def seat_win_rates(stored: StoredRun) -> pd.DataFrame:
    """Each seat's win rate, whoever sat in it."""
    tally = Ratios(["seat"], win_rate=Share(pl.col("win"), parts=WIN_PARTS))
    for piece in stored.pieces("games"):
        tally.add(piece)
    return tally.frame().assign(par=par_of(stored.manifest.rules, stored.manifest.players))


def score_histogram(stored: StoredRun) -> pd.DataFrame:
    """Each strategy's final scores, counted in bins that all strategies share."""
    counts: Counter[tuple[str, int]] = Counter()
    for piece in stored.pieces("games"):
        for strategy, score, seats in piece.group_by("strategy", "score").len().collect().rows():
            counts[strategy, score] += seats
    table = binned(counts, "strategy", "score")
    return table.assign(share=table["count"] / table.groupby("strategy")["count"].transform("sum"))


WENT_OUT, BLOCKED = "went out", "blocked"
#: Turns in a game, from `whole_rounds`.
GAME_LENGTH = Mean(pl.col("turns"), pl.col("round") == 1)
_SECONDS_A_MINUTE = 60


def whole_rounds(seats: pl.LazyFrame) -> pl.LazyFrame:
    """The rounds table with one row for each round: its `turns`, and whether it was `blocked`."""
    return seats.group_by("game", "round").agg(
        pl.col("turns").first(), blocked=~pl.col("went_out").any()
    )


def round_summary(stored: StoredRun) -> pd.DataFrame:
    """The mean length and the share blocked, for each round and then for all together."""
    measures = {"turns": Mean(pl.col("turns")), "blocked": Share(pl.col("blocked"))}
    each, pooled = Ratios(["round"], **measures), Ratios(["round"], **measures)
    for piece in stored.pieces("rounds"):
        rounds = whole_rounds(piece).collect().lazy()
        each.add(rounds)
        pooled.add(rounds.with_columns(round=pl.lit(POOLED)))
    return pd.concat([each.frame(), pooled.frame()], ignore_index=True)


def minutes_a_turn(rules: Rules) -> float:
    return rules.seconds_per_turn / _SECONDS_A_MINUTE


def game_lengths(stored: StoredRun) -> pd.DataFrame:
    """One row: the mean `turns` and `rounds` in a game."""
    tally = Ratios([], turns=GAME_LENGTH, rounds=Mean(pl.col("round") > 0, GAME_LENGTH.bottom))
    for piece in stored.pieces("rounds"):
        tally.add(whole_rounds(piece))
    return pd.DataFrame([tally.fields()])


def length_histogram(stored: StoredRun) -> pd.DataFrame:
    """Rounds counted by their ending and their length. The shares of all rows sum to 1."""
    counts: Counter[tuple[str, int]] = Counter()
    for piece in stored.pieces("rounds"):
        lengths = whole_rounds(piece).group_by("blocked", "turns").len().collect()
        for is_blocked, turns, rounds in lengths.rows():
            counts[BLOCKED if is_blocked else WENT_OUT, turns] += rounds
    table = binned(counts, "ending", "turns")
    return table.assign(share=table["count"] / counts.total())


def leaders(stored: StoredRun) -> pd.DataFrame:
    """How often the leader after each round wins or shares the game, of the games that went on.

    Joint leaders count equally.
    """
    total, final = pl.col("total"), pl.col("final")
    tally = Ratios(["round"], wins=Share(pl.col("wins")))
    for piece in stored.pieces("rounds"):
        seats = (
            with_team_scores(piece, stored)
            .select(
                "game",
                "round",
                total=pl.col("score").cum_sum().over("game", "seat"),
                final=pl.col("score").sum().over("game", "seat"),
            )
            .with_columns(
                leads=total == total.min().over("game", "round"),
                wins=final == final.min().over("game"),
                goes_on=pl.col("round") < pl.col("round").max().over("game"),
            )
        )
        leading = seats.filter("leads", "goes_on")
        tally.add(leading.group_by("game", "round").agg(pl.col("wins").mean()))
    return tally.frame()


#: Games are independent, so the first are a fair sample. More would take minutes, to narrow
#: intervals that are already thinner than the lines that draw them.
SAMPLE_GAMES = 50_000

_STAGES = 10
_SEAT = ("game", "round", "seat")


def _sample(stored: StoredRun) -> Iterator[tuple[pl.LazyFrame, pl.LazyFrame]]:
    """Pieces of the turn log, each with its rounds."""
    wanted = SAMPLE_GAMES
    for turns, rounds in stored.beside("turns", "rounds"):
        games = rounds.select(pl.col("game").unique().sort().head(wanted)).collect()["game"]
        is_wanted = pl.col("game") <= games[-1]
        yield turns.filter(is_wanted), rounds.filter(is_wanted)
        wanted -= len(games)
        if not wanted:
            return


def word_plays(stored: StoredRun) -> pd.DataFrame:
    """How far through the round each strategy plays each word, and the tiles that it then holds."""
    tally = Ratios(
        ["strategy", "word"],
        progress=Mean(pl.col("turn") / pl.col("turns")),
        tiles_left=Mean(pl.col("hand_size")),
    )
    for turns, rounds in _sample(stored):
        plays = turns.filter(
            pl.col("action").is_in(["word", "place"]),
            pl.col("tile").is_in(list(stored.manifest.rules.words)),
        )
        tally.add(plays.join(rounds, on=_SEAT).rename({"tile": "word"}))
    table = tally.frame()
    return table.assign(**table[["progress_low", "progress_high"]].clip(0, 1))


def hand_sizes(stored: StoredRun) -> pd.DataFrame:
    """The tiles held after a turn, in each tenth of a round. `progress` is that tenth's middle."""
    turn = pl.col("turn")
    ends_a_turn = (turn != turn.shift(-1)) | (pl.col("step").shift(-1) == 0)
    # A word's effects have rows for other seats too.
    is_movers = pl.col("seat") == pl.col("seat").first().over("game", "round", "turn")
    stage = (turn * _STAGES - 1) // pl.col("turns")
    tally = Ratios(["strategy", "progress"], tiles=Mean(pl.col("hand_size")))
    for turns, rounds in _sample(stored):
        own = turns if stored.manifest.rules.words == PRINTED else turns.filter(is_movers)
        ends = own.filter(ends_a_turn.fill_null(True) & (turn > 0)).join(rounds, on=_SEAT)
        tally.add(ends.with_columns(progress=stage))
    table = tally.frame()
    return table.assign(progress=(table["progress"] + 0.5) / _STAGES)


def opener_advantage(stored: StoredRun) -> pd.DataFrame:
    """The points a round saved against the table's mean, by seats clockwise from the opener.

    The opener is whoever has the round's first turn.
    """
    players, score = stored.manifest.players, pl.col("score")
    tally = Ratios(["after_opener"], saved=Mean(pl.col("saved"), parts=players))
    for turns, rounds in _sample(stored):
        first_turns = turns.filter(pl.col("turn") == 1).group_by("game", "round")
        seats = rounds.join(first_turns.agg(opener=pl.col("seat").first()), on=("game", "round"))
        tally.add(
            seats.with_columns(
                after_opener=(pl.col("seat") - pl.col("opener")) % players,
                saved=score.mean().over("game", "round") - score,
            )
        )
    return tally.frame()

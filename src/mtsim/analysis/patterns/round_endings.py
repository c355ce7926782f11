"""Patterns in how rounds end."""

from collections import Counter

import pandas as pd
import polars as pl

from mtsim.analysis.patterns.histograms import binned
from mtsim.analysis.stats.ratios import Mean, Ratios, Share
from mtsim.base.limits import POOLED
from mtsim.rules.ruleset import Rules
from mtsim.store.reader import StoredRun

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
        seats = piece.select(
            "game",
            "round",
            total=pl.col("score").cum_sum().over("game", "seat"),
            final=pl.col("score").sum().over("game", "seat"),
        ).with_columns(
            leads=total == total.min().over("game", "round"),
            wins=final == final.min().over("game"),
            goes_on=pl.col("round") < pl.col("round").max().over("game"),
        )
        leading = seats.filter("leads", "goes_on")
        tally.add(leading.group_by("game", "round").agg(pl.col("wins").mean()))
    return tally.frame()

"""Patterns within a round."""

from collections.abc import Iterator

import pandas as pd
import polars as pl

from mtsim.analysis.stats.ratios import Mean, Ratios
from mtsim.rules.tiles import WORD_NAMES
from mtsim.store.reader import StoredRun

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
            pl.col("action").is_in(["word", "place"]), pl.col("tile").is_in(WORD_NAMES)
        )
        tally.add(plays.join(rounds, on=_SEAT).rename({"tile": "word"}))
    table = tally.frame()
    return table.assign(**table[["progress_low", "progress_high"]].clip(0, 1))


def hand_sizes(stored: StoredRun) -> pd.DataFrame:
    """The tiles held after a turn, in each tenth of a round. `progress` is that tenth's middle."""
    turn = pl.col("turn")
    ends_a_turn = (turn != turn.shift(-1)) | (pl.col("step").shift(-1) == 0)
    stage = (turn * _STAGES - 1) // pl.col("turns")
    tally = Ratios(["strategy", "progress"], tiles=Mean(pl.col("hand_size")))
    for turns, rounds in _sample(stored):
        ends = turns.filter(ends_a_turn.fill_null(True) & (turn > 0)).join(rounds, on=_SEAT)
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

"""Patterns in final scores."""

from collections import Counter

import pandas as pd
import polars as pl

from mtsim.analysis.patterns.histograms import binned
from mtsim.analysis.stats.intervals import WIN_PARTS
from mtsim.analysis.stats.ratios import Ratios, Share
from mtsim.store.reader import StoredRun

#: Pairing every seat with every other multiplies the rows, so fewer games are taken at a time.
_GAMES_PAIRED_AT_ONCE = 20_000


def head_to_head(stored: StoredRun) -> pd.DataFrame:
    """How often a seat of `strategy` scores less than one of `opponent`. A tie counts half."""
    mine, theirs = pl.col("score"), pl.col("opponent_score")
    ahead = (mine < theirs) + (mine == theirs) / 2
    tally = Ratios(["strategy", "opponent"], ahead=Share(ahead, parts=2))
    for piece in stored.pieces("games"):
        seats = piece.select("game", "strategy", "score").collect()
        for some in seats.iter_slices(_GAMES_PAIRED_AT_ONCE * stored.manifest.players):
            others = some.rename({"strategy": "opponent", "score": "opponent_score"})
            pairs = some.lazy().join(others.lazy(), on="game")
            tally.add(pairs.filter(pl.col("strategy") != pl.col("opponent")))
    return tally.frame()


def seat_win_rates(stored: StoredRun) -> pd.DataFrame:
    """Each seat's win rate, whoever sat in it."""
    tally = Ratios(["seat"], win_rate=Share(pl.col("win"), parts=WIN_PARTS))
    for piece in stored.pieces("games"):
        tally.add(piece)
    return tally.frame().assign(par=1 / stored.manifest.players)


def score_histogram(stored: StoredRun) -> pd.DataFrame:
    """Each strategy's final scores, counted in bins that all strategies share."""
    counts: Counter[tuple[str, int]] = Counter()
    for piece in stored.pieces("games"):
        for strategy, score, seats in piece.group_by("strategy", "score").len().collect().rows():
            counts[strategy, score] += seats
    table = binned(counts, "strategy", "score")
    return table.assign(share=table["count"] / table.groupby("strategy")["count"].transform("sum"))

"""Each strategy's win rate, mean score and rate of going out."""

from typing import Any

import pandas as pd
import polars as pl

from mtsim.analysis.stats.intervals import WIN_PARTS, Estimate, Mean, Ratios, Share
from mtsim.base.errors import InputError
from mtsim.base.messages import spellable
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun

WINS, MEAN_SCORE = Share(pl.col("win"), parts=WIN_PARTS), Mean(pl.col("score"))


def win_rates(stored: StoredRun, by: str | None = None) -> pd.DataFrame:
    """A row for each strategy in the order given or, `by` "seat", for each strategy and seat."""
    if by not in (None, "seat"):
        raise InputError(f"Win rates can be split only by 'seat', not by {spellable(by)!r}.")
    keys = ["strategy", by] if by else ["strategy"]
    games = Ratios(keys, win=WINS, score=MEAN_SCORE)
    for piece in stored.pieces("games"):
        games.add(piece)
    rounds = Ratios(keys, went_out=Share(pl.col("went_out")))
    for piece in stored.pieces("rounds") if stored.has("rounds") else ():
        rounds.add(piece)
    seats = range(stored.manifest.players) if by else [None]
    return pd.DataFrame(
        _row(stored.manifest, games, rounds, label, seat)
        for label in stored.manifest.labels
        for seat in seats
    )


def fewest_seats(manifest: Manifest, label: str) -> int:
    """The fewest seats that a strategy can have in a game that it sits in."""
    others = sum(entrant.label != label for entrant in manifest.entrants)
    return max(1, manifest.players - others)


def _row(
    manifest: Manifest, games: Ratios, rounds: Ratios, label: str, seat: int | None
) -> dict[str, Any]:
    key = {"strategy": label} if seat is None else {"strategy": label, "seat": seat}
    seats = fewest_seats(manifest, label) if seat is None else 1
    wins, par = games.sums("win", *key.values()), 1 / manifest.players
    # Its seats share at most one win a game, and all of it if nobody else plays.
    rate = Estimate(par, par, par) if seats == manifest.players else wins.share(1 / seats)
    score = games.estimate("score", *key.values())
    return {
        **key,
        "games": int(wins.games),
        **rate.fields("win_rate", ""),
        "par": par,
        **score._replace(low=max(score.low, 0.0)).fields("mean_score", "score_"),
        **rounds.sums("went_out", *key.values()).share(1 / seats).fields("went_out"),
    }

"""Each strategy's win rate, mean score and rate of going out.

Every `mtsim run` ends with these, so they need neither pandas nor polars, which are slow to import.
"""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mtsim._util.deferred import pd
from mtsim._util.errors import InputError
from mtsim._util.messages import safe_repr
from mtsim.analysis.stats.intervals import WIN_PARTS, Array, Estimate, Sums
from mtsim.analysis.teams import par_of
from mtsim.rules.ruleset import team_size
from mtsim.store.arrays import read_arrays
from mtsim.store.layout import Chunk
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun


def win_rates(stored: StoredRun, by: str | None = None) -> pd.DataFrame:
    return pd.DataFrame(win_rate_rows(stored, by))


def win_rate_rows(stored: StoredRun, by: str | None = None) -> list[dict[str, Any]]:
    """A row for each strategy in the order given or, `by` "seat", for each strategy and seat."""
    if by not in (None, "seat"):
        raise InputError(f"Win rates can be split only by 'seat', not by {safe_repr(by)!r}.")
    manifest = stored.manifest
    seats = range(manifest.players) if by else [None]
    keys = [(label, seat) for label in manifest.labels for seat in seats]
    sums: list[dict[str, Sums]] = [collections.defaultdict(Sums) for _ in keys]
    for chunks in stored.portions("rounds" if stored.has("rounds") else "games"):
        with stored.suspecting_files(chunks):
            for key, name, more in _sums_of(stored, chunks, bool(by)):
                sums[key][name] = sums[key][name].plus(more)
    return [_row(manifest, each, *key) for key, each in zip(keys, sums, strict=True)]


def _sums_of(
    stored: StoredRun, chunks: Sequence[Chunk], by_seat: bool
) -> Iterator[tuple[int, str, Sums]]:
    """For each row of the result that has games here: its place, and each measure's sums."""
    players = stored.manifest.players
    games = read_arrays(stored.files("games", chunks), stored.manifest, "strategy", "win", "score")
    keys = games["strategy"].values
    if by_seat:
        keys = (keys.reshape(-1, players).astype(int) * players + np.arange(players)).ravel()
    ones = np.ones(len(keys))
    # Whole numbers sum exactly, so the result does not depend on how the games were split.
    sides = {"win": (np.round(games["win"].values * WIN_PARTS), ones)}
    sides["score"] = games["score"].values.astype(float), ones
    if stored.has("rounds"):
        sides["went_out"] = _going_out(stored, chunks)
    order, counts = np.argsort(keys, kind="stable"), np.bincount(keys)
    for key, rows in enumerate(np.split(order, counts.cumsum()[:-1])):
        if len(rows):
            starts = _where_it_changes(rows // players)
            for name, pair in sides.items():
                tops, bottoms = (np.add.reduceat(side[rows], starts) for side in pair)
                yield key, name, Sums.of(tops, bottoms)


def _where_it_changes(values: Array) -> Array:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def _going_out(stored: StoredRun, chunks: Sequence[Chunk]) -> tuple[Array, Array]:
    """For each row of the games table: the rounds that the seat went out in, and that it played."""
    players = stored.manifest.players
    rounds = read_arrays(stored.files("rounds", chunks), stored.manifest, "game", "went_out")
    went_out = rounds["went_out"].values.reshape(-1, players)
    starts = _where_it_changes(rounds["game"].values[::players])
    played = np.diff(starts, append=len(went_out))
    return np.add.reduceat(went_out, starts, dtype=float).ravel(), played.repeat(players)


def fewest_seats(manifest: Manifest, label: str) -> int:
    """The fewest seats that a strategy can have in a game that it sits in."""
    others = sum(entrant.label != label for entrant in manifest.entrants)
    return max(1, manifest.players - others)


def _row(manifest: Manifest, sums: dict[str, Sums], label: str, seat: int | None) -> dict[str, Any]:
    key = {"strategy": label} if seat is None else {"strategy": label, "seat": seat}
    seats = fewest_seats(manifest, label) if seat is None else 1
    wins, par = sums["win"].scaled(WIN_PARTS), par_of(manifest.rules, manifest.players)
    # Its seats share at most one team's win a game, and all of it if nobody else plays.
    most = min(1, team_size(manifest.rules) / seats)
    rate = Estimate(par, par, par) if seats == manifest.players else wins.share(most)
    score = sums["score"].mean()
    return {
        **key,
        "games": int(wins.games),
        **rate.fields("win_rate", ""),
        "par": par,
        **score._replace(low=max(score.low, 0.0)).fields("mean_score", "score_"),
        **sums["went_out"].share(1 / seats).fields("went_out"),
    }

"""Ratios of sums over a table that comes in pieces, and their paired changes between two runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from mtsim.analysis.stats.intervals import UNKNOWN, Array, Estimate, Sums, t_interval


@dataclass(frozen=True)
class Mean:
    """The sum of `top` over the sum of `bottom`, or over the number of rows."""

    top: pl.Expr
    bottom: pl.Expr | None = None
    #: Each game's `top` is a whole number of 1/parts. Summing whole numbers is exact, so the
    #: result does not depend on how the games were split among files.
    parts: int = field(default=1, kw_only=True)

    def estimate(self, sums: Sums) -> Estimate:
        return sums.mean()


class Share(Mean):
    """A Mean that lies from 0 to 1."""

    def estimate(self, sums: Sums) -> Estimate:
        return sums.share()


class Ratios:
    """Streams a table into ratios for each group, with errors clustered by game.

    tally = Ratios(["strategy"], score=Mean(pl.col("score")), out=Share(pl.col("went_out")))
    for piece in stored.pieces("rounds"):
        tally.add(piece)
    tally.frame()  # strategy, games, score, score_low, score_high, out, out_low, out_high
    """

    def __init__(self, by: Sequence[str], **measures: Mean) -> None:
        self._by, self._measures = list(by), measures
        self._sums: dict[tuple[Any, ...], dict[str, Sums]] = {}

    def add(self, rows: pl.LazyFrame) -> None:
        """Take in rows that have a `game` column. No game may be split between two calls."""
        by_game = game_totals(rows, ["game", *self._by], self._measures)
        terms = [_sums(name) for name in self._measures]
        totals = by_game.group_by(self._by).agg(terms) if self._by else by_game.select(terms)
        for row in totals.collect().iter_rows(named=True):
            held = self._sums.setdefault(tuple(row[key] for key in self._by), {})
            for name in self._measures:
                held[name] = held.get(name, Sums()).plus(list(row[name].values()))

    def sums(self, name: str, *key: object) -> Sums:
        """One measure's sums for one group, all zero if it was never seen."""
        return self._sums.get(key, {}).get(name, Sums()).scaled(self._measures[name].parts)

    def estimate(self, name: str, *key: object) -> Estimate:
        return self._measures[name].estimate(self.sums(name, *key))

    def fields(self, *key: object) -> dict[str, float]:
        """Every measure of one group, as NAME, NAME_low and NAME_high."""
        found: dict[str, float] = {}
        for name in self._measures:
            found |= self.estimate(name, *key).fields(name)
        return found

    def frame(self) -> pd.DataFrame:
        """A row for each group seen, sorted: its keys, `games`, and its `fields`."""
        rows = [
            (*key, int(max(each.games for each in sums.values())), *self.fields(*key).values())
            for key, sums in self._sums.items()
        ]
        frame = pd.DataFrame(rows, columns=[*self._by, "games", *self.fields()])
        return frame.sort_values(self._by, ignore_index=True)


def game_totals(rows: pl.LazyFrame, keys: list[str], measures: dict[str, Mean]) -> pl.LazyFrame:
    """Each group's two sides of each measure, as the columns "NAME y" and "NAME n"."""
    return rows.group_by(keys).agg(term for each in measures.items() for term in _sides(*each))


def _sides(name: str, measure: Mean) -> list[pl.Expr]:
    top = measure.top.cast(pl.Float64).sum()
    bottom = pl.len() if measure.bottom is None else measure.bottom.cast(pl.Float64).sum()
    if measure.parts > 1:
        top = (top * measure.parts).round()
    return [top.alias(f"{name} y"), bottom.cast(pl.Float64).alias(f"{name} n")]


def _sums(name: str) -> pl.Expr:
    y, n = pl.col(f"{name} y"), pl.col(f"{name} n")
    terms = zip(Sums._fields, (n > 0, y, n, y * y, y * n, n * n), strict=True)
    return pl.struct(term.sum().alias(field) for field, term in terms).alias(name)


#: Games added to a share's variance, one that it gains and one that it loses (Bonett and Price).
#: Without them, two small runs that happened to agree would seem to prove that nothing changed.
_IMAGINED_GAMES = 2


class Changes:
    """Streams the paired difference of each ratio, for each strategy."""

    def __init__(self, **measures: Mean) -> None:
        self._measures = measures
        # The products of each game's (1, y before, n before, y after, n after).
        self._products: dict[tuple[str, str], Array] = {}

    def add(self, before: pl.LazyFrame, after: pl.LazyFrame) -> None:
        """Rows of the same whole games in the two runs."""
        keys = ["game", "strategy"]
        first, second = (game_totals(rows, keys, self._measures) for rows in (before, after))
        pairs = first.join(second, on=keys, how="full", coalesce=True).fill_null(0).collect()
        for (label,), games in pairs.group_by("strategy"):
            for name in self._measures:
                sides = [f"{name} {side}{run}" for run in ("", "_right") for side in "yn"]
                terms = np.column_stack([np.ones(len(games)), games[sides].to_numpy()])
                self._products[name, label] = self._products.get((name, label), 0) + terms.T @ terms

    def estimate(self, name: str, label: str, before: float = 1, after: float = 1) -> Estimate:
        """The change in a ratio from one run to the other.

        Each run's ratio is first multiplied by its own factor, `before` or `after`.
        """
        products, measure = self._products.get((name, label)), self._measures[name]
        if products is None or not products[0, 2] * products[0, 4]:
            return UNKNOWN
        games, y0, n0, y1, n1 = products[0]
        slopes = np.array([0, -1 / n0, y0 / n0**2, 1 / n1, -y1 / n1**2]) / measure.parts
        slopes *= [0, before, before, after, after]
        variance = max(0.0, slopes @ products @ slopes) * games / max(1, games - 1)
        change = float(after * (y1 / n1) - before * (y0 / n0)) / measure.parts
        if not isinstance(measure, Share):
            return t_interval(change, variance, games)
        _, low, high = t_interval(change, variance + _IMAGINED_GAMES / (n0 * n1), games)
        return Estimate(change, max(low, -1.0), min(high, 1.0))

"""Ratios of sums over a table that comes in pieces, each with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import polars as pl

from mtsim.analysis.stats.intervals import Estimate, Sums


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
        """`rows` has a `game` column, and no game's rows are split between two calls."""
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

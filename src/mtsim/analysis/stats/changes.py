"""How a run differs from another that was played with the same seed, game by game."""

import numpy as np
import polars as pl

from mtsim.analysis.stats.intervals import UNKNOWN, Array, Estimate, t_interval
from mtsim.analysis.stats.ratios import Mean, Share, game_totals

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
        """Each run's ratio is first multiplied by its own factor, `before` or `after`."""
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

"""Errors from batches of games, for figures that are no ratio of two sums.

A game's batch depends only on its number. So batches are independent, two runs with one seed pair
up batch by batch, and memory does not grow with the games.
"""

from typing import NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import UNKNOWN, Array, Estimate, t_interval

BATCHES = 500


def batch_sums(games: Array, values: Array) -> Array:
    """`games` has the game's number for each leading index of `values`."""
    sums = np.zeros((BATCHES, *values.shape[1:]))
    np.add.at(sums, games % BATCHES, values)
    return sums


class Batched(NamedTuple):
    """An estimate whose error is, to first order, the sum of each batch's part in `errors`."""

    value: float
    errors: Array
    #: How many games it rests on.
    games: float
    #: Any variance that the first order misses.
    further_variance: float = 0.0

    @property
    def batches(self) -> float:
        return min(self.games, BATCHES)

    @property
    def variance(self) -> float:
        spread = float(np.sum(self.errors**2)) * self.batches / max(1, self.batches - 1)
        return spread + self.further_variance

    def estimate(self) -> Estimate:
        if np.isnan(self.value):
            return UNKNOWN
        return t_interval(self.value, self.variance, self.batches)

    def change_from(self, first: "Batched") -> Estimate:
        further = 0.0 if self is first else self.further_variance + first.further_variance
        errors, games = self.errors - first.errors, min(self.games, first.games)
        return Batched(self.value - first.value, errors, games, further).estimate()


NOT_MEASURED = Batched(np.nan, np.zeros(BATCHES), 0)

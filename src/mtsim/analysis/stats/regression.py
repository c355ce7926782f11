"""Least squares in one pass, with errors clustered by game or by batch of games.

A game's batch depends only on its number. So batches are independent, two runs with one seed pair
up batch by batch, and memory does not grow with the games.
"""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from mtsim.analysis.stats.intervals import ALPHA, UNKNOWN, Array, Estimate, t_interval

BATCHES = 500


def batch_sums(games: Array, values: Array) -> Array:
    """Sum the values by batch. `games` has the game's number for each leading index."""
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


#: With fewer games than this behind a slope, clustered errors come out too small.
FEWEST_GAMES = 30
#: A variance this small beside its terms is only rounding.
_ROUNDING = 1e-12
#: In standard deviations of the outcome.
_ORDINARY_SPREADS = 1.5


@dataclass(frozen=True)
class Fit:
    """One outcome's slopes, with NaN for each that cannot be estimated."""

    slopes: Array
    covariance: Array
    #: For each slope, the games in which its predictor was not always zero.
    games: Array
    #: And its predictor's sum over all rows.
    counts: Array

    def estimate(self, index: int, jump: float = 0.0) -> Estimate:
        """One slope and its interval.

        `jump` is a change in the outcome that the predictor is known to bring now and then.

        A sample that happens to have few large jumps is both off and too sure of itself. So that
        end of the interval is found as if the sample had one more.
        """
        if np.isnan(self.slopes[index]):
            return UNKNOWN
        variance, count = float(self.covariance[index, index]), float(self.counts[index])
        value, low, high = t_interval(float(self.slopes[index]), variance, self.games[index])
        # The variance already speaks for a jump within the ordinary spread.
        excess = max(0.0, abs(jump) - _ORDINARY_SPREADS * math.sqrt(variance * count))
        shift = excess / count
        further = shift + math.hypot(high - value, shift) - (high - value)
        return Estimate(value, low - further * (jump < 0), high + further * (jump > 0))

    def indistinct_pairs(self) -> set[tuple[int, int]]:
        """The pairs of slopes that Holm's method cannot tell apart, over all pairs at once."""
        known = np.flatnonzero(~np.isnan(self.slopes)).tolist()
        ranked = sorted((self._p_value(*pair), pair) for pair in itertools.combinations(known, 2))
        while ranked and ranked[0][0] <= ALPHA / len(ranked):
            del ranked[0]
        return {pair for _, pair in ranked}

    def _p_value(self, i: int, j: int) -> float:
        variance = self.covariance[i, i] + self.covariance[j, j] - 2 * self.covariance[i, j]
        t = abs(self.slopes[i] - self.slopes[j]) / np.sqrt(variance)
        return float(2 * special.stdtr(min(self.games[i], self.games[j]) - 1, -t))


def moments(predictors: Array, outcomes: Array) -> Array:
    """X'[X Y] for each leading index. Rows run along the last axis but one.

    The first predictor is 1 in a row that exists. A row that does not is all zeros.
    """
    columns = np.concatenate([predictors, outcomes], axis=-1, dtype=float)
    return np.swapaxes(columns[..., : predictors.shape[-1]], -1, -2) @ columns


class Regression:
    """Several outcomes on the same counts.

    A game's term in the sandwich, X'y - X'X b, is linear in its moments. So the sum of the moments
    and of their products is enough, and the slopes need not be known first. Given Z'[X Y]
    for its moments, it fits X with the instruments Z, whose first must also be 1.
    """

    def __init__(self, predictors: int, outcomes: int) -> None:
        self._sum = np.zeros((predictors, predictors + outcomes))
        self._products = np.zeros((self._sum.size, self._sum.size))
        self._games = np.zeros(predictors, int)

    def add(self, game_moments: Array) -> None:
        """One `moments` matrix for each game."""
        flat = game_moments.reshape(len(game_moments), -1)
        self._sum += game_moments.sum(axis=0)
        self._products += flat.T @ flat
        self._games += np.count_nonzero(game_moments[:, 0, : len(self._games)], axis=0)

    def absorb(self, other: "Regression") -> None:
        self._sum += other._sum
        self._products += other._products
        self._games += other._games

    def fit(self, outcome: int, scale: float = 1.0) -> Fit:
        """The slopes, without the intercept, of that outcome divided by `scale`."""
        count = len(self._games)
        slopes, covariance = np.full(count, np.nan), np.full((count, count), np.nan)
        seen = np.flatnonzero(self._games)
        design = self._sum[np.ix_(seen, seen)]
        if self._games[0] >= FEWEST_GAMES and np.linalg.matrix_rank(design) == len(seen):
            slopes[seen], covariance[np.ix_(seen, seen)] = self._solve(seen, count + outcome)
        slopes[(self._games < FEWEST_GAMES) | ~(covariance.diagonal() > 0)] = np.nan
        counts = self._sum[0, 1:count]
        return Fit(slopes[1:] / scale, covariance[1:, 1:] / scale**2, self._games[1:], counts)

    def batched(self, batch_moments: Array, outcome: int, scale: float = 1.0) -> list[Batched]:
        """The slopes of `fit`, given the sum of each batch's moments."""
        fit, seen = self.fit(outcome, scale), np.flatnonzero(self._games)
        if np.isnan(fit.slopes).all():
            return [NOT_MEASURED] * len(fit.slopes)
        column, inverse = len(self._games) + outcome, np.linalg.inv(self._sum[np.ix_(seen, seen)])
        own, slopes = batch_moments[:, seen], inverse @ self._sum[seen, column]
        errors = np.zeros((len(self._games), len(batch_moments)))
        errors[seen] = inverse @ (own[..., column] - own[..., seen] @ slopes).T / scale
        return list(map(Batched, fit.slopes.tolist(), errors[1:], fit.games.tolist()))

    def _solve(self, seen: Array, column: int) -> tuple[Array, Array]:
        design = self._sum[np.ix_(seen, seen)]
        inverse = np.linalg.inv(design)
        slopes = inverse @ self._sum[seen, column]
        residual = np.zeros(self._sum.shape[1])
        residual[seen], residual[column] = -slopes, 1
        products = self._products.reshape(self._sum.shape * 2)[seen][:, :, seen]
        meat = np.einsum("iajb,a,b->ij", products, residual, residual)
        if meat[0, 0] <= _ROUNDING * products[0, column, 0, column]:
            meat[:] = 0  # an outcome that never varied says nothing about what moves it
        games, rows = self._games[0], self._sum[0, 0]
        small_sample = games / (games - 1) * (rows - 1) / (rows - len(seen))
        return slopes, small_sample * inverse @ meat @ np.linalg.inv(design.T)

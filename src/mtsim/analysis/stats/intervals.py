"""95% intervals that take the game as the unit, since seats and rounds of one game go together."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim._util.deferred import special
from mtsim.rules.tiles import MAX_PLAYERS

Array = NDArray[Any]

#: The chance that an interval misses.
ALPHA = 0.05
Z = statistics.NormalDist().inv_cdf(1 - ALPHA / 2)
#: However a win is shared, each seat's part is a whole number of these.
WIN_PARTS = math.lcm(*range(1, MAX_PLAYERS + 1))


class Estimate(NamedTuple):
    """A figure and its 95% interval. What the data cannot give is NaN."""

    value: float
    low: float
    high: float

    def fields(self, name: str, prefix: str | None = None) -> dict[str, float]:
        """A dict of `name`, `name_low` and `name_high`, or with another prefix on the ends."""
        start = f"{name}_" if prefix is None else prefix
        return {name: self.value, f"{start}low": self.low, f"{start}high": self.high}

    def widened(self, among: int, games: float = math.inf) -> "Estimate":
        """An interval that holds together with `among` - 1 others, by Bonferroni's correction.

        Without it, one of twelve equal strategies would seem to stand out in nearly half of all
        runs. `games` is how many a t interval rests on.
        """
        value, low, high = self
        stretch = t_critical(games, ALPHA / max(1, among)) / t_critical(games)
        return Estimate(value, value - (value - low) * stretch, value + (high - value) * stretch)


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def estimate_in(row: Any, name: str, prefix: str | None = None) -> Estimate:
    """The estimate that `Estimate.fields` put in this row."""
    start = f"{name}_" if prefix is None else prefix
    return Estimate(float(row[name]), float(row[f"{start}low"]), float(row[f"{start}high"]))


def t_critical(games: float, alpha: float = ALPHA) -> float:
    """How many standard errors an interval reaches on each side."""
    return float(special.stdtrit(games - 1, 1 - alpha / 2))


def t_interval(value: float, variance: float, games: float) -> Estimate:
    """Student's interval round an estimate, given that estimate's own variance."""
    reach = t_critical(games) * math.sqrt(variance) if games > 1 else math.nan
    return Estimate(value, value - reach, value + reach)


def mean_interval(values: Array) -> Estimate:
    """The mean of independent values, one for each game."""
    return Sums.of(values, np.ones(len(values))).mean()


def sum_terms(tops: Array, bottoms: Array, counts: Array | int = 1) -> Array:
    """The fields of Sums, for each leading index. Games run along the last axis."""
    y, n = np.asarray(tops, float), np.asarray(bottoms, float)
    terms = (n > 0, y, n, y * y, y * n, n * n)
    return np.array([np.sum(each * counts, axis=-1) for each in terms], float)


class Sums(NamedTuple):
    """All that an interval for sum(y) / sum(n) needs, where each game gives one y and one n."""

    #: How many games have an n above zero.
    games: float = 0.0
    y: float = 0.0
    n: float = 0.0
    yy: float = 0.0
    yn: float = 0.0
    nn: float = 0.0

    @classmethod
    def of(cls, tops: Array, bottoms: Array, counts: Array | int = 1) -> "Sums":
        """Sum these pairs. `counts` says how many games gave each."""
        return cls(*sum_terms(tops, bottoms, counts).tolist())

    def plus(self, other: Sequence[float]) -> "Sums":
        return Sums(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def scaled(self, factor: float) -> "Sums":
        """The sums as if every y were divided by `factor`."""
        return self._replace(y=self.y / factor, yy=self.yy / factor**2, yn=self.yn / factor)

    @property
    def variance(self) -> float:
        """The variance of the ratio, from the spread between games."""
        if self.games <= 1:
            return math.nan
        ratio = self.y / self.n
        squares = max(0.0, self.yy - 2 * ratio * self.yn + ratio**2 * self.nn)
        return squares / self.n**2 * self.games / (self.games - 1)

    def mean(self) -> Estimate:
        return t_interval(self.y / self.n, self.variance, self.games) if self.n else UNKNOWN

    def share(self, ceiling: float = 1.0) -> Estimate:
        """The interval for a ratio from 0 to `ceiling`. Unlike `mean`, it holds at both ends.

        This is Clopper and Pearson's interval, on the number of independent trials that would
        give the variance seen (Korn and Graubard's method).
        """
        if not self.n:
            return UNKNOWN
        value = self.y / self.n
        share = min(1.0, value / ceiling)
        trials = self.n**2 / self.nn  # the fewest: each game's trials all go the same way
        if 0 < share < 1 and self.variance > 0:
            implied = share * (1 - share) * ceiling**2 / self.variance
            trials = max(trials, min(implied * (Z / t_critical(self.games)) ** 2, self.n * ceiling))
        hits, misses = share * trials, (1 - share) * trials
        low = special.betaincinv(hits, misses + 1, ALPHA / 2) if hits else 0.0
        high = special.betaincinv(hits + 1, misses, 1 - ALPHA / 2) if misses else 1.0
        return Estimate(value, float(low) * ceiling, max(value, float(high) * ceiling))

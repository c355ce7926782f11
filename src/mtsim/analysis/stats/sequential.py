"""95% intervals that stay valid however often one looks, and whenever one stops."""

import math

import numpy as np
from scipy import optimize

from mtsim.analysis.stats.intervals import ALPHA, Array, Estimate, Sums

# The shares of its capital that each gambler stakes. Large stakes settle a short test and small
# ones a long test. Those that suit only millions of games start with less of the capital.
_STAKES = 0.95 * 0.75 ** np.arange(36)
_USUAL_STAKE = 0.02
_CAPITAL = np.minimum(_STAKES, _USUAL_STAKE)
_LOG_CAPITAL = np.log(_CAPITAL / _CAPITAL.sum())
_NEAR_ZERO = 1e-12

#: `unbounded_mean` is at its narrowest, beside a fixed-sample interval, near this many games.
_TUNED_FOR = 1_000
#: The same for `steady_reach`, at about eight times this many.
_PRIOR_GAMES = 30
#: Points a round. One imagined swing keeps a run of ties from passing for certainty.
_IMAGINED_SWING = 30.0


def bounded_mean(values: Array, counts: Array, least: float, most: float) -> Estimate:
    """The mean of independent values from `least` to `most`, each seen `counts` times.

    A mean is ruled out when betting against it has multiplied one's capital by 2 / ALPHA. If it
    were the true one the bets would be fair, and by Ville's inequality the chance of that ever
    happening is at most ALPHA / 2 on each side. This is exact at any number of games.
    """
    span = most - least
    low = least + span * _lowest_mean((values - least) / span, counts)
    high = most - span * _lowest_mean((most - values) / span, counts)
    return Estimate(float(values @ counts / counts.sum()), low, high)


def is_surely_above(bound: float, values: Array, counts: Array, least: float, most: float) -> bool:
    """Whether `bounded_mean`'s interval lies above `bound`, without the search for its ends."""
    span = most - least
    mean = max((bound - least) / span, _NEAR_ZERO)
    return bound <= least or _evidence_against(mean, (values - least) / span, counts) > 0


def _evidence_against(mean: float, values: Array, counts: Array) -> float:
    """The evidence against a mean.

    For values from 0 to 1. Above 0, this mean and all lower ones are ruled out.
    """
    growth = np.log1p(_STAKES[:, None] * (values / mean - 1)) @ counts
    return float(np.logaddexp.reduce(growth + _LOG_CAPITAL)) - math.log(2 / ALPHA)


def _lowest_mean(values: Array, counts: Array) -> float:
    if _evidence_against(_NEAR_ZERO, values, counts) <= 0:
        return 0.0
    seen = values @ counts / counts.sum()
    return float(optimize.brentq(_evidence_against, _NEAR_ZERO, seen, (values, counts)))


def unbounded_mean(sums: Sums) -> Estimate:
    """Robbins's normal mixture, with the variance estimated. It is approximate with few games."""
    surprise = -2 * math.log(ALPHA)
    information = sums.games * (surprise + math.log(surprise + 1)) / _TUNED_FOR
    errors = math.sqrt((1 + 1 / information) * (math.log1p(information) + surprise))
    mean, reach = sums.y / sums.n, errors * math.sqrt(sums.variance)
    return Estimate(mean, mean - reach, mean + reach)


def steady_reach(squares: Array, terms: Array, games: Array, alpha: float = ALPHA) -> Array:
    """How far a margin's interval reaches on each side of the mean, however often one looks.

    The games come in `terms` batches, which may be of one game each. `squares` sums, over the
    batches, the size times the squared distance of the batch's mean from the whole mean.

    This inverts Lai's mixture t test, which is exact for normal values of unknown variance. The
    reach is NaN while there are too few terms to rule anything out.
    """
    shrunk = _PRIOR_GAMES / (_PRIOR_GAMES + games)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        needed = (alpha**2 * shrunk) ** (-1 / np.asarray(terms, float))
        share = np.where(needed * shrunk < 1, (needed - 1) / (1 - needed * shrunk), np.nan)
        reach: Array = np.sqrt(share * (squares + _IMAGINED_SWING**2 * terms / games) / games)
    return reach


def steady_margin(games: int, total: float, squared: float) -> Estimate:
    """The mean of margins, one a game, from their sum and the sum of their squares."""
    mean, count = total / games, np.array(games)
    reach = float(steady_reach(np.array(max(0.0, squared - mean * total)), count, count))
    return Estimate(mean, mean - reach, mean + reach)


def running_total(start: float | Array, values: Array) -> Array:
    """Adds along the last axis one by one, so that rounding is the same however it is split."""
    first = np.asarray(start, float)[..., None]
    return np.cumsum(np.concatenate([first, values], axis=-1), axis=-1)[..., -1]

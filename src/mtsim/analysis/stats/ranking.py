"""Sharing rollouts among the moves, and ranking them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtsim.analysis.stats.intervals import ALPHA, Estimate, mean_interval, t_critical

BEST, CLOSE, WORSE = "best", "close", "worse"
#: Each move gets at least this many rollouts in each stage, whatever the budget.
MIN_ROLLOUTS = 50

_PILOT_SHARE = 0.25
#: A move that the pilot puts further behind than this many standard errors gets fewer rollouts,
_CLOSE_ERRORS = 2.0
#: but never under this share of a close move's.
_SMALLEST_SHARE = 1 / 16

Values = NDArray[np.float64]
#: See TrialTable.play_out.
PlayOut = Callable[[NDArray[np.int64]], list[Values]]


def rank_moves(moves: Sequence[str], play_out: PlayOut, rollouts: int) -> pd.DataFrame:
    """The pilot only shares out the rollouts. Figures come from fresh ones, and so are unbiased."""
    pilot = play_out(_shared_out(np.ones(len(moves)), _PILOT_SHARE * rollouts))
    shares = _shares([each[:, 0] for each in pilot])
    results = play_out(_shared_out(shares, (1 - _PILOT_SHARE) * rollouts))
    margins = [each[:, 0] for each in results]
    order = sorted(range(len(moves)), key=lambda index: -margins[index].mean())
    # Whichever move is truly best, each of the others is a chance to rule it out wrongly.
    alpha = ALPHA / max(1, len(moves) - 1)
    rows = []
    for index in order:
        gap, error = _gap(margins[order[0]], margins[index])
        reach = error * t_critical(min(len(margins[order[0]]), len(margins[index])), alpha)
        rows.append(
            {
                "move": moves[index],
                **mean_interval(margins[index]).fields("value", ""),
                "verdict": BEST if index == order[0] else WORSE if gap > reach else CLOSE,
                **Estimate(gap, gap - reach, gap + reach).fields("behind"),
                **mean_interval(results[index][:, 1]).fields("score"),
                "rollouts": len(margins[index]),
            }
        )
    return pd.DataFrame(rows)


def _shared_out(shares: Values, rollouts: float) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = (rollouts * shares / shares.sum()).astype(np.int64)
    return counts.clip(MIN_ROLLOUTS)


def _shares(margins: Sequence[Values]) -> Values:
    """Telling a move from the best takes rollouts in inverse proportion to the gap squared."""
    best = max(margins, key=lambda each: float(each.mean()))
    gaps = [_gap(best, each) for each in margins]
    shares = [
        (_CLOSE_ERRORS * error / gap) ** 2 if gap > _CLOSE_ERRORS * error else 1.0
        for gap, error in gaps
    ]
    return np.maximum(shares, _SMALLEST_SHARE)


def _gap(one: Values, other: Values) -> tuple[float, float]:
    """The difference of two means and its standard error, where the first values are paired."""
    if one is other:
        return 0.0, 0.0
    # Each guess adds one independent term to the difference.
    terms = np.zeros(max(len(one), len(other)))
    for sign, values in ((1, one), (-1, other)):
        size = len(values)
        terms[:size] += sign * (values - values.mean()) / math.sqrt(size * (size - 1))
    return float(one.mean() - other.mean()), float(np.linalg.norm(terms))

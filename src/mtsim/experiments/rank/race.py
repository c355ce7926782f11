"""Ordering many strategies that play the same deals, and saying what the order means.

Two deals in three choose: they decide who is dropped, the tiers and the order. The third only
measures. No choice ever sees it, so the winner's figures are not flattered by its being picked.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from mtsim._util.limits import MAX_GAMES
from mtsim._util.messages import counted
from mtsim.analysis.stats.intervals import ALPHA, Array, Sums
from mtsim.analysis.stats.sequential import running_total, steady_reach

_MEASURED_EVERY = 3
#: Enough for two measured games each, and so for an interval.
FEWEST_DEALS = 2 * _MEASURED_EVERY
#: The contenders reach this many deals in the first stage, and twice as many in each later one.
_FIRST_DEALS = 48
#: A dropped strategy trails, with at most this share of a contender's deals, to settle its tier.
_TRAILING_SHARE = 0.25
#: Choosing deals are summed in batches that each add about this share, so that memory stays flat.
_BATCH_SHARE = 1 / 32
#: Of a margin, so that the rounding in a mean cannot part two strategies that played alike.
_DECIMALS = 10
_KEPT = ("starts", "goals", "deals", "_sums", "_counts", "_measured")


@functools.cache
def _batch_edges() -> Array:
    edges = [0]
    while edges[-1] <= MAX_GAMES:
        edges.append(edges[-1] + max(1, int(edges[-1] * _BATCH_SHARE)))
    return np.array(edges)


def _batch_of(deals: Array) -> Array:
    return np.searchsorted(_batch_edges(), deals, side="right") - 1


class Race:
    """The stages do not depend on the budget, which only cuts the last one short.

    So a race that is given more goes on just as if it had had that much from the start.
    """

    def __init__(self, strategies: int) -> None:
        #: For each strategy: its deals when this stage began, at its end, and now.
        self.starts, self.deals = np.zeros((2, strategies), np.int64)
        self.goals = np.full(strategies, _FIRST_DEALS)
        #: By strategy and batch: the sum of the margins in choosing deals, and how many they are.
        self._sums, self._counts = np.zeros((2, strategies, 0))
        #: By strategy, in measured deals: the sums of 1, margin, margin squared, win, win squared.
        self._measured = np.zeros((strategies, 5))

    @property
    def totals(self) -> list[Any]:
        """All that has been taken in, as JSON values."""
        return [getattr(self, name).tolist() for name in _KEPT]

    def restore(self, totals: list[Any]) -> None:
        for name, values in zip(_KEPT, totals, strict=True):
            setattr(self, name, np.array(values))

    def next_goals(self, budget: int) -> Array:
        """How many deals each strategy should reach next. The race is over if all are there."""
        if (self.deals == self.goals).all():
            self._begin_stage()
        wanted = (self.goals - self.starts).tolist()
        granted = min(sum(wanted), budget - int(self.starts.sum()))
        goals: Array = self.starts + [each * granted // sum(wanted) for each in wanted]
        return goals

    def _begin_stage(self) -> None:
        is_in = self.tiers() == 1
        contenders, dropped = int(is_in.sum()), int((~is_in).sum())
        lead, share = 2 * int(self.goals.max()), _TRAILING_SHARE
        if contenders > 1 and dropped:  # while first place is open, it gets half of the games
            share = min(share, contenders / dropped)
        self.starts = self.deals.copy()
        self.goals = np.where(is_in, lead, self.deals.clip(int(lead * share)))

    def add(self, strategy: int, margins: Array, wins: Array) -> None:
        """Take in a strategy's next deals, with NaN for any that it sat out."""
        deals = self.deals[strategy] + np.arange(len(margins))
        is_seated, is_measured = ~np.isnan(margins), (deals + 1) % _MEASURED_EVERY == 0
        margin, win = margins[is_seated & is_measured], wins[is_seated & is_measured]
        terms = np.array([np.ones(len(margin)), margin, margin**2, win, win**2])
        self._measured[strategy] = running_total(self._measured[strategy], terms)
        batches, chooses = _batch_of(deals), is_seated & ~is_measured
        if (lacking := batches[-1] + 1 - self._sums.shape[1]) > 0:
            room = ((0, 0), (0, lacking))
            self._sums, self._counts = np.pad(self._sums, room), np.pad(self._counts, room)
        np.add.at(self._sums[strategy], batches[chooses], margins[chooses])
        np.add.at(self._counts[strategy], batches[chooses], 1)
        self.deals[strategy] += len(margins)

    def tiers(self) -> Array:
        """1 for those that are not clearly behind any other, 2 for the same among the rest, ..."""
        is_behind, tiers = self._is_behind(), np.zeros(len(self.deals), int)
        while (is_left := tiers == 0).any():
            ahead = is_behind[:, is_left].sum(axis=1)
            # The fewest is none, unless pairs that share different deals disagree in a ring.
            tiers[is_left & (ahead == ahead[is_left].min())] = tiers.max() + 1
        return tiers

    def _is_behind(self) -> Array:
        """Whether each row's strategy is clearly behind each column's, on the deals they share."""
        is_whole = np.arange(self._sums.shape[1]) < _batch_of(self.deals)[:, None]
        has = (is_whole & (self._counts > 0)).astype(float)
        sums = self._sums * has
        scaled = sums / np.sqrt(self._counts.clip(1))
        games, own, own_squares = ((each @ has.T) for each in (self._counts * has, sums, scaled**2))
        gap = (own.T - own) / games.clip(1)
        squares = own_squares + own_squares.T - 2 * scaled @ scaled.T - games * gap**2
        alpha = ALPHA / max(1, math.comb(len(self.deals), 2))  # any pair could open a false tier
        is_behind: Array = gap > steady_reach(squares.clip(0), has @ has.T, games, alpha)
        return is_behind

    def table(self, labels: list[str]) -> pd.DataFrame:
        """Best first: by tier, and within one by the margin in choosing deals."""
        tiers, choosing = self.tiers(), self._counts.sum(axis=1)
        rows = []
        for each in np.lexsort((-self._sums.sum(axis=1) / choosing.clip(1), tiers)):
            games, margin, margin_squared, win, win_squared = self._measured[each].tolist()
            margins = Sums(games, margin, games, margin_squared, margin, games)
            wins = Sums(games, win, games, win_squared, win, games)
            rows.append(
                {
                    "strategy": labels[each],
                    "tier": int(tiers[each]),
                    "games": int(games + choosing[each]),
                    **margins.mean().fields("margin", ""),
                    **wins.share().fields("win_rate"),
                    "measured": int(games),
                }
            )
        return _in_step(pd.DataFrame(rows))


def _in_step(table: pd.DataFrame) -> pd.DataFrame:
    """Neighbours whose margins go against the order share their mean, at most the first row's.

    The first keeps its own: it would be pooled only when too low, which would flatter it.
    An interval stays the strategy's own, and stretches to reach the margin if it must.
    """
    known = table[table["measured"] > 0]
    rest = known.iloc[1:]
    if len(rest):
        pooled = isotonic_regression(rest["margin"], weights=rest["measured"], increasing=False).x
        table.loc[rest.index, "margin"] = np.minimum(pooled, known["margin"].iloc[0])
    margin = table["margin"].round(_DECIMALS)
    low, high = table["low"].clip(upper=margin), table["high"].clip(lower=margin)
    return table.assign(margin=margin, low=low, high=high)


RANKING_NOTES = (
    "Strategies in one tier could not be told apart. Below tier 1, each is clearly behind at "
    "least one in the tier above.",
    "The margin is the mean of the opponents' points in a round less one's own, with its 95% "
    "interval. More is better.",
    "Two games in three decide the order. The figures come from the others, so that being picked "
    "does not flatter the winner. Neighbours whose margins went against the order share one.",
)


def first_place(results: pd.DataFrame, named: Callable[[str], str] = str) -> str:
    best, against = (named(results[column].iloc[0]) for column in ("strategy", "against"))
    if len(results) == 1:
        return f"Only {best} was ranked, against {against}."
    if rivals := int((results["tier"] == 1).sum()) - 1:
        return (
            f"{best} came first against {against}, but could not be told from "
            f"{counted(rivals, 'other')} in tier 1."
        )
    return f"{best} is the best against {against}: each of the others is clearly behind."

"""The sequential test between two strategies that play the same deals."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from mtsim.analysis.stats.intervals import UNKNOWN, WIN_PARTS, Array, Estimate, Sums
from mtsim.analysis.stats.sequential import (
    bounded_mean,
    is_surely_above,
    running_total,
    steady_margin,
    unbounded_mean,
)

UNDECIDED = "undecided"
BY_WINS, BY_MARGIN = "wins", "margin"
# The test looks after every ten pairs at first, and later whenever there are 2% more.
_FEWEST_BETWEEN_LOOKS, _GROWTH_BETWEEN_LOOKS = 10, 0.02


class PairedTest:
    """It looks at fixed numbers of pairs, so it stops in one place however they are handed in."""

    def __init__(self, tolerance: float, most_pairs: int, measure: str = BY_WINS) -> None:
        self.pairs = 0
        self._tolerance, self._most_pairs, self._measure = tolerance, most_pairs, measure
        self._next_look, self._found = _FEWEST_BETWEEN_LOOKS, UNDECIDED
        self._outcomes: collections.Counter[tuple[int, int]] = collections.Counter()
        self._scores = Sums()
        #: The sum of the differences in margin, and of their squares.
        self._margins = np.zeros(2)

    @property
    def totals(self) -> list[Any]:
        """All that has been taken in, as JSON values. They do not depend on `most_pairs`."""
        outcomes = [[*outcome, count] for outcome, count in sorted(self._outcomes.items())]
        return [self._next_look, self._found, outcomes, self._scores, self._margins.tolist()]

    def restore(self, totals: Sequence[Any]) -> None:
        self._next_look, self._found, outcomes, scores, margins = totals
        self._outcomes = collections.Counter({(a, b): count for a, b, count in outcomes})
        self._scores, self._margins = Sums(*scores), np.array(margins)
        self.pairs = self._outcomes.total()

    @property
    def is_over(self) -> bool:
        return self._found != UNDECIDED or self.pairs == self._most_pairs

    @property
    def verdict(self) -> str:
        """The look at the last pair is not remembered, as a longer test would not take it."""
        return self._judge() if self.pairs == self._most_pairs else self._found

    def add(self, wins: Array, scores: Array, margins: Array) -> int:
        """The next pairs, as A's row above B's. Returns how many the test took before its end."""
        taken = 0
        while taken < wins.shape[1] and not self.is_over:
            part = slice(taken, taken + min(self._next_look, self._most_pairs) - self.pairs)
            taken += self._count(wins[:, part], scores[:, part], margins[:, part])
            if self.pairs == self._next_look:
                self._look()
        return taken

    def _count(self, wins: Array, scores: Array, margins: Array) -> int:
        count, leads = int(wins.shape[1]), margins[0] - margins[1]
        self._outcomes.update(zip(*np.rint(wins * WIN_PARTS).astype(int).tolist(), strict=True))
        self._scores = self._scores.plus(Sums.of(scores[0] - scores[1], np.ones(count)))
        self._margins = running_total(self._margins, np.array([leads, leads**2]))
        self.pairs += count
        return count

    def _look(self) -> None:
        self._found = self._judge()
        self._next_look += max(_FEWEST_BETWEEN_LOOKS, int(self.pairs * _GROWTH_BETWEEN_LOOKS))

    def _judge(self) -> str:
        if self._leads_by(0, 1):
            return "a"
        if self._leads_by(0, -1):
            return "b"
        is_close = all(self._leads_by(-self._tolerance, side) for side in (1, -1))
        return "equal" if is_close else UNDECIDED

    def _leads_by(self, bound: float, side: int) -> bool:
        """Whether A's lead, or B's for a `side` of -1, is surely above `bound`."""
        if self._measure == BY_MARGIN:
            _, low, high = self.margin_difference()
            return min(side * low, side * high) > bound
        a, b, counts = self._wins()
        return is_surely_above(bound, side * (a - b), counts, -1, 1)

    def _wins(self) -> tuple[Array, Array, Array]:
        """A's and B's share of the win in each distinct outcome, and how often it came."""
        outcomes = sorted(self._outcomes)
        a, b = np.array(outcomes).T / WIN_PARTS
        return a, b, np.array([self._outcomes[each] for each in outcomes], float)

    def difference(self) -> Estimate:
        """A's win rate less B's."""
        a, b, counts = self._wins()
        return bounded_mean(a - b, counts, -1, 1)

    def margin_difference(self) -> Estimate:
        """A's margin less B's, in points a round."""
        return steady_margin(self.pairs, *self._margins.tolist())

    def fields(self) -> dict[str, Any]:
        a, b, counts = self._wins()
        return {
            "games": self.pairs,
            **self.difference().fields("difference", ""),
            "verdict": self.verdict,
            **bounded_mean(a, counts, 0, 1).fields("a_win_rate"),
            **bounded_mean(b, counts, 0, 1).fields("b_win_rate"),
            **unbounded_mean(self._scores).fields("score_difference"),
            **self._games_saved().fields("games_saved"),
            **self.margin_difference().fields("margin_difference", "margin_"),
        }

    def _games_saved(self) -> Estimate:
        """How many more games each would need, on deals of its own, for the same precision."""
        a, b, counts = self._wins()
        if np.ptp(a - b) == 0:
            return UNKNOWN  # no number of unpaired games would match a variance of zero
        a, b = (wins - np.average(wins, weights=counts) for wins in (a, b))
        variance_ratio = Sums.of(a**2 + b**2, (a - b) ** 2, counts).mean()
        return Estimate(*(float(np.round((max(x, 0) - 1) * self.pairs)) for x in variance_ratio))

"""The sequential test between two strategies that play the same deals."""

import collections
from typing import Any

import numpy as np

from mtsim.analysis.stats.intervals import UNKNOWN, WIN_PARTS, Array, Estimate, Sums
from mtsim.analysis.stats.sequential import bounded_mean, is_surely_above, unbounded_mean

UNDECIDED = "undecided"
# The test looks after every ten pairs at first, and later whenever there are 2% more.
_FEWEST_BETWEEN_LOOKS, _GROWTH_BETWEEN_LOOKS = 10, 0.02


class PairedTest:
    """It looks at fixed numbers of pairs, so it stops in one place however they are handed in."""

    def __init__(self, margin: float, most_pairs: int) -> None:
        self.pairs, self.verdict = 0, UNDECIDED
        self._margin, self._most_pairs = margin, most_pairs
        self._next_look = min(_FEWEST_BETWEEN_LOOKS, most_pairs)
        self._outcomes: collections.Counter[tuple[int, int]] = collections.Counter()
        self._scores = Sums()

    @property
    def is_over(self) -> bool:
        return self.verdict != UNDECIDED or self.pairs == self._most_pairs

    def add(self, wins: Array, scores: Array) -> None:
        """The next pairs, as A's row above B's. Any that come after the test is over are unused."""
        while wins.size and not self.is_over:
            room = self._next_look - self.pairs
            self._count(wins[:, :room], scores[:, :room])
            wins, scores = wins[:, room:], scores[:, room:]
            if self.pairs == self._next_look:
                self._look()

    def _count(self, wins: Array, scores: Array) -> None:
        self._outcomes.update(zip(*np.rint(wins * WIN_PARTS).astype(int).tolist(), strict=True))
        self._scores = self._scores.plus(Sums.of(scores[0] - scores[1], np.ones(wins.shape[1])))
        self.pairs += wins.shape[1]

    def _look(self) -> None:
        a, b, counts = self._wins()
        if is_surely_above(0, a - b, counts, -1, 1):
            self.verdict = "a"
        elif is_surely_above(0, b - a, counts, -1, 1):
            self.verdict = "b"
        elif all(is_surely_above(-self._margin, lead, counts, -1, 1) for lead in (a - b, b - a)):
            self.verdict = "equal"
        step = max(_FEWEST_BETWEEN_LOOKS, int(self.pairs * _GROWTH_BETWEEN_LOOKS))
        self._next_look = min(self.pairs + step, self._most_pairs)

    def _wins(self) -> tuple[Array, Array, Array]:
        """A's and B's share of the win in each distinct outcome, and how often it came."""
        outcomes = sorted(self._outcomes)
        a, b = np.array(outcomes).T / WIN_PARTS
        return a, b, np.array([self._outcomes[each] for each in outcomes], float)

    def difference(self) -> Estimate:
        """A's win rate less B's."""
        a, b, counts = self._wins()
        return bounded_mean(a - b, counts, -1, 1)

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
        }

    def _games_saved(self) -> Estimate:
        """How many more games each would need, on deals of its own, for the same precision."""
        a, b, counts = self._wins()
        if np.ptp(a - b) == 0:
            return UNKNOWN  # no number of unpaired games would match a variance of zero
        a, b = (wins - np.average(wins, weights=counts) for wins in (a, b))
        variance_ratio = Sums.of(a**2 + b**2, (a - b) ** 2, counts).mean()
        return Estimate(*(float(np.round((max(x, 0) - 1) * self.pairs)) for x in variance_ratio))

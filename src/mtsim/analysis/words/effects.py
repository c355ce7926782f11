"""What being dealt a word, or drawing one, causes."""

import collections
from collections.abc import Mapping

import numpy as np

from mtsim.analysis.stats.intervals import WIN_PARTS, Array
from mtsim.analysis.stats.regression import Batched, Fit, Regression, batch_sums, moments
from mtsim.analysis.words.arrays import DealtWords


class WordEffects:
    """A regression on the words for each strategy, and one for all of them.

    Outcomes are summed as whole numbers, which is exact in any order. `scales` has each one's name,
    and what it is divided by at the end. If `batched`, it can be paired with another run's.
    """

    def __init__(self, scales: Mapping[str, int], words: int, batched: bool = False) -> None:
        self._scales, self._is_batched = scales, batched
        self._batches: dict[str, Array] = collections.defaultdict(lambda: np.zeros(()))
        self._regressions: dict[str, Regression] = collections.defaultdict(
            lambda: Regression(1 + words, len(scales))
        )

    def add(self, hands: DealtWords, seat_moments: Array) -> None:
        for label, games, totals in hands.by_strategy(seat_moments):
            self._regressions[label].add(totals)
            if self._is_batched:
                self._batches[label] = self._batches[label] + batch_sums(games, totals)

    def absorb(self, other: "WordEffects") -> None:
        for label, regression in other._regressions.items():
            self._regressions[label].absorb(regression)
        for label, sums in other._batches.items():
            self._batches[label] = self._batches[label] + sums

    def batched(self, label: str) -> list[Batched]:
        """By word, for the first outcome."""
        scale = next(iter(self._scales.values()))
        return self._regressions[label].batched(self._batches[label], 0, scale)

    def fits(self, label: str) -> dict[str, Fit]:
        return {
            name: self._regressions[label].fit(index, scale)
            for index, (name, scale) in enumerate(self._scales.items())
        }


def deal_scales(margin_scale: int) -> dict[str, int]:
    """The outcomes of `deal_moments`."""
    return {"value": margin_scale, "own_score": 1, "going_out": 1, "winning": WIN_PARTS}


def deal_moments(hands: DealtWords) -> Array:
    """By game and seat. Each round is a row."""
    exists = np.broadcast_to(hands.was_played[:, :, None], hands.score.shape)
    win = exists * np.round(hands.win * WIN_PARTS)[:, None, :]
    outcomes = np.stack([hands.margin, hands.score, hands.went_out, win], axis=-1)
    predictors = np.concatenate([exists[..., None], hands.dealt], axis=-1)
    return moments(predictors.swapaxes(1, 2), outcomes.swapaxes(1, 2))

"""What being dealt a word causes. The deal is random, so a regression on it shows cause."""

import collections

import numpy as np
import polars as pl

from mtsim.analysis.stats.intervals import WIN_PARTS, Array
from mtsim.analysis.stats.regression import Fit, Regression, moments
from mtsim.analysis.words.dealt import DealtWords
from mtsim.rules.tiles import WORD_KINDS

OUTCOMES = ("value", "own_score", "going_out", "winning")

_GAMES_AT_ONCE = 500  # so that their rows stay in the processor's cache


class WordEffects:
    def __init__(self, players: int) -> None:
        # Outcomes are summed as whole numbers, which is exact in any order, and scaled at the end.
        self._scales = {"value": players - 1, "winning": WIN_PARTS}
        self._regressions: dict[str, Regression] = collections.defaultdict(
            lambda: Regression(1 + WORD_KINDS, len(OUTCOMES))
        )

    def add(self, hands: DealtWords, games: pl.LazyFrame) -> None:
        """`games` is the games table for the same games."""
        wins = games.select("win").collect()["win"].to_numpy().reshape(hands.strategy.shape)
        for start in range(0, len(wins), _GAMES_AT_ONCE):
            some = slice(start, start + _GAMES_AT_ONCE)
            for label, totals in hands.by_strategy(_seat_moments(hands, wins, some), some):
                self._regressions[label].add(totals)

    def fits(self, label: str) -> dict[str, Fit]:
        return {
            name: self._regressions[label].fit(index, self._scales.get(name, 1))
            for index, name in enumerate(OUTCOMES)
        }


def _seat_moments(hands: DealtWords, wins: Array, some: slice) -> Array:
    """By game and seat. Each round is a row."""
    score = hands.score[some]
    exists = np.broadcast_to(hands.was_played[some][:, :, None], score.shape)
    margin = score.sum(axis=2, keepdims=True) - score.shape[2] * score
    win = exists * np.round(wins[some] * WIN_PARTS)[:, None, :]
    outcomes = np.stack([margin, score, hands.went_out[some], win], axis=-1)
    predictors = np.concatenate([exists[..., None], hands.dealt[some]], axis=-1)
    return moments(predictors.swapaxes(1, 2), outcomes.swapaxes(1, 2))

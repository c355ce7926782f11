import math
from collections.abc import Sequence
from pathlib import Path
from typing import final

import numpy as np
from numpy.typing import NDArray

from mtsim import CompiledStrategy, Move, View, Weights
from mtsim.bots._expert.appraising import appraise
from mtsim.bots._expert.figures import CHANCE, FIGURES, VALUE, best_of
from mtsim.bots._expert.model import Model
from mtsim.bots._expert.records import MEMORY_BYTES, NOTE_SIZE, context_in

VERSION = 4
_LEAST_SPREAD = 1e-6


class Expert(CompiledStrategy):
    """Values the table after each move with a network that it learned by playing itself.

    It knows the rules in force, and plays to win the game. `mtsim train` makes its model.
    """

    model: Weights = Model(Path(__file__).with_suffix(".npz"))
    plays_to_win: bool = True  # or else for the round's margin alone
    spread: float = 30.0  # points behind the leader, in a last round, where a rival counts a third
    slack: float = 1.0  # how many moves are valued after a first guess at all; more is slower

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        return moves[self._best(view, moves, self.plays_to_win)]

    def values(self, view: View, moves: Sequence[Move]) -> NDArray[np.float64]:
        """What each of these legal moves is worth, in points.

        The best has the margin that it should bring in this round. Each other trails it by the
        points that would cost as much of the chance of winning.
        """
        return self._figures(view, moves, self.plays_to_win, math.inf)[VALUE, :]

    def chances(self, view: View, moves: Sequence[Move]) -> NDArray[np.float64]:
        """The chance of winning the game after each of these legal moves, among equal players."""
        return self._figures(view, moves, True, math.inf)[CHANCE, :]

    def _best(self, view: View, moves: Sequence[Move], plays_to_win: bool) -> int:
        return best_of(self._figures(view, moves, plays_to_win, self.slack))

    def _figures(
        self, view: View, moves: Sequence[Move], plays_to_win: bool, slack: float
    ) -> NDArray[np.float64]:
        spread = max(self.spread, _LEAST_SPREAD) if plays_to_win else 0.0
        return self._noted(view, moves, spread, slack, np.empty((0, NOTE_SIZE), np.float32))

    def _noted(
        self,
        view: View,
        moves: Sequence[Move],
        spread: float,
        slack: float,
        notes: NDArray[np.float32],
    ) -> NDArray[np.float64]:
        figures = np.empty((FIGURES, len(moves)))
        self._appraise(view, moves, spread, slack, figures, notes, np.empty(MEMORY_BYTES, np.uint8))
        return figures

    @final  # which has it compiled only once
    def _appraise(
        self,
        view: View,
        moves: Sequence[Move],
        spread: float,
        slack: float,
        figures: NDArray[np.float64],
        notes: NDArray[np.float32],
        memory: NDArray[np.uint8],
    ) -> None:
        appraise(context_in(memory), self.model, view, moves, spread, slack, figures, notes)

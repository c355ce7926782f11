"""A compiled strategy that tries its moves out."""

from collections.abc import Sequence

import numpy as np

from mtsim import CompiledStrategy, Move, View
from mtsim.bots.greedy import Greedy


class Lookahead(CompiledStrategy):
    """Guesses the hidden tiles, plays the round out after each move, and takes the best."""

    guesses: int = 8
    #: Only this many moves are tried, the heaviest, since a Wild alone can give dozens.
    width: int = 6

    playout = Greedy  # who plays every seat in a rollout

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        tried = sorted(moves, key=lambda move: -move.points)[: self.width]
        gains = np.zeros(len(tried))
        for _ in range(self.guesses):
            position = view.sample()
            for index, move in enumerate(tried):
                gains[index] += position.rollout(move)
        return tried[np.argmax(gains)]

from collections.abc import Sequence

from mtsim import CompiledStrategy, Move, View

VERSION = 1


class Random(CompiledStrategy):
    """Picks uniformly among the legal moves."""

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        return moves[view.rng.integers(len(moves))]

from collections.abc import Sequence

from mtsim import CompiledStrategy, Move, View
from mtsim.bots._effects import harms_my_partner

VERSION = 1


class Random(CompiledStrategy):
    """Picks uniformly among the legal moves, other than a word that harms its partner."""

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        place = view.rng.integers(len(moves))
        if harms_my_partner(view, moves[place]):
            others = [n for n in range(len(moves)) if not harms_my_partner(view, moves[n])]
            place = others[view.rng.integers(len(others))] if others else place
        return moves[place]

from mtsim import CompiledStrategy, Kind, Move, View
from mtsim.bots._effects import harms_my_partner

VERSION = 1


class Greedy(CompiledStrategy):
    """Plays a tile worth the most points, ties at random, and passes only when it must."""

    def score(self, view: View, move: Move) -> float:
        if harms_my_partner(view, move):
            return -0.5
        return -1 if move.kind == Kind.PASS else move.points

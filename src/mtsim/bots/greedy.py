from mtsim import CompiledStrategy, Kind, Move, View

VERSION = 1


class Greedy(CompiledStrategy):
    """Plays a tile worth the most points, ties at random, and passes only when it must."""

    def score(self, view: View, move: Move) -> float:
        return -1 if move.kind == Kind.PASS else move.points

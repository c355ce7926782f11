"""The shortest plugins of each kind, timed from a file as a user's would be."""

from mtsim import CompiledStrategy, Strategy


class Heaviest(Strategy):
    def choose(self, view, moves):
        return max(moves, key=lambda move: move.points)


class FastHeaviest(CompiledStrategy):
    double_bonus: float = 0.0

    def score(self, view, move):
        return move.points + self.double_bonus * move.is_double

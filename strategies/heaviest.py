from mtsim import Strategy


class Heaviest(Strategy):
    """Plays the first move whose tile is worth the most points."""

    def choose(self, view, moves):
        return max(moves, key=lambda move: move.points)

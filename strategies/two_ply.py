"""A two-ply search: my move, and then the reply that suits the next player best."""

import numpy as np

from mtsim import CompiledStrategy
from mtsim.bots.planner import Planner


class TwoPly(CompiledStrategy):
    """Plays as planner does, but avoids a move that lets the next player shed a lot."""

    guesses: int = 4
    caution: float = 0.3  # what each point that they shed costs me
    base = Planner()

    def choose(self, view, moves):
        scores = np.array([self.base.score(view, move) for move in moves])
        tried = np.argsort(-scores, kind="stable")[:3]
        for _ in range(self.guesses):
            position = view.sample()
            for index in tried:
                shed = self.best_reply(position.after(moves[index]))
                scores[index] -= self.caution * shed / self.guesses
        return moves[tried[np.argmax(scores[tried])]]

    def best_reply(self, position):
        """The most points that the seat to move could be rid of, unless it is me."""
        seat = position.to_move
        if seat <= 0:
            return 0
        left = [position.after(reply).points[seat] for reply in position.moves]
        return position.points[seat] - min(left)

"""Building on `Expert().values`."""

import numpy as np

from mtsim import CompiledStrategy
from mtsim.bots.expert import Expert


class SecondOpinion(CompiledStrategy):
    """Takes expert's values, and near a round's end plays its two best moves out."""

    guesses: int = 200
    trust: float = 0.5  # in the rollouts, beside the values

    def choose(self, view, moves):
        values = Expert().values(view, moves)
        ranked = np.argsort(-values, kind="stable")
        best, second = ranked[0], ranked[min(1, len(moves) - 1)]
        lead = values[best] - values[second]
        if min(view.hand_sizes) > 3 or lead > 3 or view.goes_out(moves[best]):
            return moves[best]
        gain = 0.0
        for _ in range(self.guesses):
            position = view.sample()
            gain += position.rollout(moves[best]) - position.rollout(moves[second])
        return moves[best if lead + self.trust * (gain / self.guesses - lead) >= 0 else second]

"""A Python strategy that remembers things from round to round."""

from collections import Counter
from collections.abc import Sequence

from mtsim import Move, Strategy, View


class Grudge(Strategy):
    """Sheds heavy tiles, and aims its words at whoever has aimed the most at it."""

    #: The share of a grudge that is left a round later.
    memory: float = 0.5

    def __init__(self, **parameters: float) -> None:
        super().__init__(**parameters)
        self.grudges: dict[int, float] = dict.fromkeys(range(8), 0.0)

    def on_round_start(self, view: View) -> None:
        for seat in self.grudges:
            self.grudges[seat] *= self.memory

    def on_round_end(self, view: View) -> None:
        attacks = Counter(action.seat for action in view.history if action.target == 0)
        for seat in range(1, view.players):
            self.grudges[seat] += attacks[seat]

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        return max(moves, key=lambda move: (move.points, self.grudges.get(move.target, 0.0)))

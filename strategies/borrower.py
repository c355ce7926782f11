"""A compiled strategy that holds another, and leaves some choices to it."""

from mtsim import CompiledStrategy, Kind, Move, View
from mtsim.bots.planner import Planner


class Borrower(CompiledStrategy):
    """Sheds heavy tiles, on its own train by choice, and plays its words as `planner` would."""

    own_train: float = 10.0

    words = Planner(wild=-120.0)

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PLACE:
            return move.points + self.own_train * (move.train == 0)
        return self.words.score(view, move)

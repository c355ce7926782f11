"""A compiled strategy with parameters and a helper function."""

from mtsim import CompiledStrategy, Kind, Move, View


def ways_on(view: View, move: Move) -> int:
    """How many of my other numbered tiles would fit the end that this move leaves."""
    return view.held_fitting(move.far) - (move.kind == Kind.PLACE)


class DeadEnd(CompiledStrategy):
    """Leaves its own train on numbers that it holds, and other trains on scarce numbers."""

    follow_up: float = 20.0
    scarcity: float = 1.0

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PASS:
            return -1000.0
        if move.kind not in (Kind.PLACE, Kind.WILD):
            return move.points
        if move.train == 0:
            return move.points + self.follow_up * min(ways_on(view, move), 1)
        return move.points - self.scarcity * view.unseen_fitting(move.far)

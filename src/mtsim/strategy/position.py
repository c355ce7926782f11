"""A guess at the hidden tiles, for strategies that run as Python."""

from collections.abc import Callable
from operator import index as whole

from mtsim.base.errors import IllegalMove
from mtsim.engine.hands import list_hand
from mtsim.engine.seats import absolute_seat
from mtsim.engine.state import Table
from mtsim.strategy.move import Move, code_of
from mtsim.strategy.sheet import listed_tiles
from mtsim.strategy.sight import facts
from mtsim.strategy.sight.sampling import roll_out
from mtsim.strategy.sight.workspace import Workspace

#: Gives a Workspace with a strategy in every seat, to play guessed positions out in.
SandboxSource = Callable[[], Workspace]


class Position:
    """One guess at the hidden tiles, from `view.sample()`."""

    def __init__(self, table: Table, sandbox: SandboxSource) -> None:
        self._table = table
        self._sandbox = sandbox

    def hand(self, seat: int) -> tuple[int, ...]:
        """The tiles that this guess gives to `seat`."""
        facts.check_seat(self._table, seat)
        hand = self._table.hands[absolute_seat(self._table, whole(seat))]
        return listed_tiles(list_hand, self._table, hand)

    def rollout(self, move: Move) -> float:
        """Make `move` and play the round out, with the strategy's `playout` in every seat.

        Returns the mean of the opponents' points for the round less mine, so higher is better.
        Every rollout of one position draws the same tiles, which makes moves easy to compare.
        """
        try:
            return roll_out(self._sandbox(), self._table, code_of(move))
        except IllegalMove:
            raise IllegalMove(f"{move!r} is not one of my moves in this position.") from None

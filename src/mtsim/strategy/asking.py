"""Putting a position to a strategy that runs as Python."""

import reprlib
from collections.abc import Callable

from mtsim.base.errors import IllegalMove
from mtsim.engine.state import Stream
from mtsim.rules.tiles import MAX_PLAYERS, Seat
from mtsim.strategy.classes import BaseStrategy
from mtsim.strategy.move import MOVES, code_of
from mtsim.strategy.rng import Rng
from mtsim.strategy.sheet import Recall
from mtsim.strategy.sight.snapshots import snapshot_taker
from mtsim.strategy.sight.workspace import Workspace
from mtsim.strategy.view import SandboxSource, View


class Asker:
    """Each seat keeps one Rng, in step with the state's, so that a strategy may hold on to it."""

    def __init__(self, state: Workspace) -> None:
        self.rngs = [Rng(Stream()) for _ in range(MAX_PLAYERS)]
        self._state, self._moves, self._snapshot = state, state.moves, snapshot_taker(state)
        self._recalls = [Recall() for _ in range(MAX_PLAYERS)]
        self._streams = [
            (memoryview(rng._stream).cast("B"), memoryview(luck).cast("B"))
            for rng, luck in zip(self.rngs, state.luck, strict=True)
        ]

    def show(
        self, seat: Seat, sandbox: SandboxSource, method: Callable[..., object], *args: object
    ) -> object:
        """Call `method` with the seat's view, and then `args`."""
        own, engines = self._streams[seat]
        own[:] = engines
        view = View(self._snapshot(seat), self.rngs[seat], sandbox, self._recalls[seat])
        answer = method(view, *args)
        engines[:] = own
        return answer

    def choice(self, strategy: BaseStrategy, sandbox: SandboxSource) -> int:
        """The code of the move that the strategy picks from the state's `moves`."""
        legal = self._moves[: self._state.move_count]
        moves = list(map(MOVES.__getitem__, legal))
        answer = self.show(self._state.seat, sandbox, strategy.choose, moves)
        code = code_of(answer)
        if code not in legal:
            raise IllegalMove(
                f"choose() returned {reprlib.repr(answer)}, which is not one of moves"
            )
        return code

"""Putting a position to a strategy that runs as Python."""

import reprlib
from collections.abc import Callable

from mtsim.base.errors import IllegalMove
from mtsim.engine.state import Stream
from mtsim.native.structs import as_memory
from mtsim.rules.tiles import Seat
from mtsim.strategy.classes import BaseStrategy
from mtsim.strategy.move import MOVES, code_of
from mtsim.strategy.rng import Rng
from mtsim.strategy.sheet import Recall, picked
from mtsim.strategy.sight.snapshots import snapshot_taker
from mtsim.strategy.sight.workspace import Workspace
from mtsim.strategy.view import SandboxSource, View


class Asker:
    """Asks one seat. Its Rng stays in step with the state's, so a strategy may hold on to it."""

    def __init__(self, state: Workspace, seat: Seat) -> None:
        self.rng = Rng(Stream())
        self._state, self._seat, self._recall = state, seat, Recall()
        self._moves, self._snapshot = as_memory(state.moves), snapshot_taker(state)
        self._own_luck = memoryview(self.rng._stream).cast("B")
        self._seats_luck = memoryview(state.luck[seat]).cast("B")

    def tell(self, hook: Callable[[View], object], sandbox: SandboxSource) -> None:
        self._own_luck[:] = self._seats_luck
        hook(View(self._snapshot(self._seat), self.rng, sandbox, self._recall))
        self._seats_luck[:] = self._own_luck

    def choice(self, strategy: BaseStrategy, sandbox: SandboxSource) -> int:
        """The code of the move that the strategy picks from the state's `moves`."""
        legal = self._moves[: self._state.move_count].tolist()
        self._own_luck[:] = self._seats_luck
        view = View(
            self._snapshot(self._seat | self._recall.extras), self.rng, sandbox, self._recall
        )
        answer = strategy.choose(view, list(picked(MOVES, legal)))
        self._seats_luck[:] = self._own_luck
        code = code_of(answer)
        if code not in legal:
            raise IllegalMove(
                f"choose() returned {reprlib.repr(answer)}, which is not one of moves"
            )
        return code

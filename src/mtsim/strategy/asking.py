"""Putting a position to a strategy that runs as Python."""

import reprlib
from collections.abc import Callable

from mtsim.base.errors import IllegalMove
from mtsim.engine.state import Stream
from mtsim.rules.tiles import MAX_PLAYERS
from mtsim.strategy.classes import BaseStrategy
from mtsim.strategy.move import MOVES, code_of
from mtsim.strategy.rng import Rng
from mtsim.strategy.sight.snapshots import snapshot_bytes
from mtsim.strategy.sight.workspace import Workspace
from mtsim.strategy.view import SandboxSource, View


class Asker:
    """Each seat keeps one Rng, in step with the state's, so that a strategy may hold on to it."""

    def __init__(self) -> None:
        self._rngs = [Rng(Stream()) for _ in range(MAX_PLAYERS)]

    def show(
        self,
        state: Workspace,
        seat: int,
        sandbox: SandboxSource,
        method: Callable[..., object],
        *args: object,
    ) -> object:
        """Call `method` with the seat's view, and then `args`."""
        rng, luck = self._rngs[seat], state.luck[seat]
        stream = rng._stream
        stream.key, stream.count, stream.upcoming = luck.key, luck.count, luck.upcoming
        answer = method(View(snapshot_bytes(state, seat), rng, sandbox), *args)
        luck.count, luck.upcoming = stream.count, stream.upcoming
        return answer

    def choice(self, state: Workspace, strategy: BaseStrategy, sandbox: SandboxSource) -> int:
        """The code of the move that the strategy picks from `state.moves`."""
        legal = state.moves[: state.move_count]
        moves = list(map(MOVES.__getitem__, legal))
        answer = self.show(state, state.seat, sandbox, strategy.choose, moves)
        code = code_of(answer)
        if code not in legal:
            raise IllegalMove(
                f"choose() returned {reprlib.repr(answer)}, which is not one of moves"
            )
        return code

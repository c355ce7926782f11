"""Putting a position to a strategy that runs as Python."""

import ctypes
import functools
import math
import reprlib
import struct
from collections.abc import Callable
from typing import Any

from mtsim._jit.entries import Entry
from mtsim._jit.structs import as_memory
from mtsim._util.errors import IllegalMove
from mtsim.engine import chance
from mtsim.engine.state import Stream
from mtsim.rules.tiles import Seat
from mtsim.strategy.classes import NOT_A_NUMBER, BaseStrategy, as_score
from mtsim.strategy.move import code_of
from mtsim.strategy.observation.snapshots import snapshot_taker
from mtsim.strategy.observation.workspace import Workspace, workspace_at
from mtsim.strategy.rng import Rng
from mtsim.strategy.snapshot_fields import HistoryCache
from mtsim.strategy.view import RolloutSource, View

_CHOOSE_BY_SCORE = BaseStrategy.choose


@Entry
def pick_best_scored(address: int, seat: Seat) -> int:
    """The move that `best_scored` would pick, from scores that Python has written down."""
    state = workspace_at(address)
    best, tied = -math.inf, 0
    for index in range(state.move_count):
        score = state.scores[index]
        if score != score:
            raise ValueError(NOT_A_NUMBER)
        tied = 1 if score > best else tied + (score == best)
        best = max(best, score)
    index, passed_over = -1, chance.below(state.rngs[seat], tied)
    while passed_over >= 0:
        index += 1
        passed_over -= state.scores[index] == best
    return state.moves[index]


@functools.cache
def _score_writer(count: int) -> Callable[..., None]:
    return struct.Struct(f"{count}d").pack_into


class Asker:
    """Asks one seat. Its Rng stays in step with the state's, so a strategy may hold on to it."""

    def __init__(self, state: Workspace, seat: Seat) -> None:
        self.rng = Rng(Stream())
        self._state, self._seat, self._history_cache = state, seat, HistoryCache()
        self._moves, self._scores = as_memory(state.moves), as_memory(state.scores)
        self._address, self._snapshot = ctypes.addressof(state), snapshot_taker(state)
        self._own_stream = memoryview(self.rng._stream).cast("B")
        self._seats_stream = memoryview(state.rngs[seat]).cast("B")

    def tell(self, hook: Callable[[View], object], rollouts: RolloutSource) -> None:
        self._own_stream[:] = self._seats_stream
        hook(View(self._snapshot(self._seat), self.rng, rollouts, self._history_cache))
        self._seats_stream[:] = self._own_stream

    def choice(self, strategy: BaseStrategy, rollouts: RolloutSource) -> int:
        """The code of the move that the strategy picks from the state's `moves`."""
        legal = self._moves[: self._state.move_count].tolist()
        self._own_stream[:] = self._seats_stream
        history_cache = self._history_cache
        view = View(
            self._snapshot(self._seat | history_cache.extras), self.rng, rollouts, history_cache
        )
        choose: Any = strategy.choose  # which may be borrowed from another strategy
        if getattr(choose, "__func__", None) is _CHOOSE_BY_SCORE:
            return self._best_scored(choose.__self__, view, legal)
        answer = choose(view, [*map(view._decoder.moves.__getitem__, legal)])
        self._seats_stream[:] = self._own_stream
        code = code_of(answer)
        if code not in legal:
            raise IllegalMove(
                f"choose() returned {reprlib.repr(answer)}, which is not one of moves"
            )
        return code

    def _best_scored(self, strategy: BaseStrategy, view: View, legal: list[int]) -> int:
        score, scores, moves = strategy.score, [], view._decoder.moves
        for code in legal:  # quicker than a comprehension, before Python 3.12
            scores.append(score(view, moves[code]))
        self._seats_stream[:] = self._own_stream
        try:
            _score_writer(len(legal))(self._scores, 0, *scores)
        except struct.error:
            _score_writer(len(legal))(self._scores, 0, *map(as_score, scores))
        return pick_best_scored.call(self._address, self._seat)

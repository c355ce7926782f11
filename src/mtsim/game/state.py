"""`GameState`: a position and the engine that steps it."""

import ctypes
from typing import Self

from mtsim.engine.codes import NO_MOVE
from mtsim.engine.deal import reset_game
from mtsim.engine.hands import list_hand
from mtsim.engine.loop import advance
from mtsim.engine.state import EVERY_SEAT, ROUND_OVER, bytes_in_use
from mtsim.plugins.loaded import RolloutContext
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import Seat
from mtsim.strategy.move import Action, Move, decoder_of, read_actions
from mtsim.strategy.observation.engine_setup import configure
from mtsim.strategy.observation.snapshots import take_snapshot
from mtsim.strategy.observation.workspace import Workspace
from mtsim.strategy.rng import Rng
from mtsim.strategy.snapshot_fields import listed_tiles
from mtsim.strategy.view import RolloutSource, View

_DEFAULT_ROLLOUTS = RolloutContext()


class GameState(Workspace):
    """The engine's memory, with the methods that Python needs. Seats are absolute."""

    @classmethod
    def new(
        cls, rules: Rules, players: int, seed: int, game: int = 0, has_views: bool = True
    ) -> Self:
        """A game that is yet to be dealt, and that stops at every move."""
        state = cls()
        configure(state, rules, players, seed, has_views)
        state.stop_at_every_move()
        reset_game(state, game)
        return state

    def stop_at_every_move(self) -> None:
        """Wait for each move, forced ones too, and record it."""
        self.stops, self.asks_forced, self.recording = EVERY_SEAT, True, True

    def apply(self, move: int = NO_MOVE) -> int:
        """Apply a legal move's code, or DEAL, and play on to the next stop. See `advance`."""
        return advance.call(ctypes.addressof(self), move)

    @property
    def is_round_over(self) -> bool:
        return self.phase == ROUND_OVER

    @property
    def legal_codes(self) -> list[int]:
        return [] if self.is_round_over else self.moves[: self.move_count]

    @property
    def legal_moves(self) -> list[Move]:
        return [*map(decoder_of(self).moves.__getitem__, self.legal_codes)]

    def move_of(self, code: int) -> Move:
        return decoder_of(self).moves[code]

    @property
    def history(self) -> tuple[Action, ...]:
        """This round's actions, with no tile hidden."""
        return read_actions(self, self.events[: self.event_count])

    def tiles_of(self, seat: Seat) -> tuple[int, ...]:
        return listed_tiles(list_hand, self, self.hands[seat])

    def view(
        self, seat: Seat, rng: Rng | None = None, rollouts: RolloutSource = _DEFAULT_ROLLOUTS
    ) -> View:
        """What a seat can see. By default its `rng` is a copy of the seat's own."""
        size = take_snapshot.call(ctypes.addressof(self), seat)
        snapshot = ctypes.string_at(ctypes.addressof(self.snapshot), size)
        return View(snapshot, rng or Rng(self.rngs[seat]), rollouts)

    def clone(self) -> Self:
        """A game of its own that goes on from here, with the same tiles to come."""
        twin = type(self).from_buffer_copy(self)
        vars(twin).update(vars(self))  # which keeps alive the memory that both point to
        return twin

    def save(self) -> bytes:
        """The position, for `restore`. Later play only adds to its events, so it has none."""
        return ctypes.string_at(ctypes.addressof(self), bytes_in_use(self))

    def restore(self, saved: bytes) -> None:
        ctypes.memmove(ctypes.addressof(self), saved, len(saved))

"""The compiled engine, following a turn log and checking each row of it."""

import ctypes

import numpy as np
import polars as pl

from mtsim.datasets.log_rows import Array, as_journal, game_edges
from mtsim.engine import codes, journal
from mtsim.engine.codes import NO_MOVE, bits_of
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, run_engine
from mtsim.game.stepping import KEY_BITS, Disagreement, explained, mask_of
from mtsim.native.entries import Entry, call_address
from mtsim.native.kernels import kernel
from mtsim.native.structs import Struct, address_of, pointer_to, struct
from mtsim.store.manifest import Manifest
from mtsim.strategy.sight.preparing import configure
from mtsim.strategy.sight.sampling import margin
from mtsim.strategy.sight.workspace import Workspace, workspace_at

_NOT_LOGGED = mask_of(codes.KIND, codes.NEAR)


@struct
class LoggedRow(Struct):
    event: int
    aftermath: int
    margin: float  # the actor's, written when the round ends


@struct
class Follower(Struct):
    """A table is written to its `sheet` by entries, which are given this. 0 is no entry."""

    state: int  # an address, as are the next two
    log: int
    sheet: int
    #: Called at a real choice, with the move that is about to be made.
    before_choice: int
    #: Called after a deal or a move, with the first of its rows. `row` is then past its last.
    after_step: int
    row: int
    round_start: int


follower_at = pointer_to(Follower)
_logged_row_at = pointer_to(LoggedRow)
_ROW_BYTES = ctypes.sizeof(LoggedRow)


@kernel
def _logged(follower: Follower, row: int) -> LoggedRow:
    return _logged_row_at(follower.log + row * _ROW_BYTES)


@kernel
def _agrees(follower: Follower, state: Workspace, stop: int) -> bool:
    """Whether the events since the last call are the log's next rows. It moves past them."""
    first = follower.row
    for index in range(first - follower.round_start, state.event_count):
        if follower.row == stop:
            return False
        logged = _logged(follower, follower.row)
        is_same = state.events[index] & ~_NOT_LOGGED == logged.event
        if not is_same or state.aftermaths[index] != logged.aftermath:
            return False
        follower.row += 1
    if follower.after_step:
        call_address(follower.after_step, address_of(follower), first)
    return True


@kernel
def _logged_move(state: Workspace, logged: LoggedRow) -> int:
    """NO_MOVE if the log could not have come from here. Any action but a play follows a pass."""
    is_play = bits_of(logged.event, journal.ACTION) in (journal.PLACED, journal.PLAYED_WORD)
    if bits_of(logged.aftermath, journal.CHOICES) == state.move_count:
        for index in range(state.move_count):
            if state.moves[index] & KEY_BITS == (logged.event & KEY_BITS) * is_play:
                return state.moves[index]
    return NO_MOVE


@kernel
def _follow_round(follower: Follower, state: Workspace, stop: int) -> bool:
    follower.round_start = follower.row
    run_engine(state, DEAL)
    status = run_engine(state, NO_MOVE)
    while _agrees(follower, state, stop):
        if status != NEEDS_CHOICE:
            return True
        if follower.row == stop:
            break
        move = _logged_move(state, _logged(follower, follower.row))
        if move == NO_MOVE:
            break
        if follower.before_choice and state.move_count > 1:
            call_address(follower.before_choice, address_of(follower), move)
        status = run_engine(state, move)
    return False


@Entry
def follow_game(address: int, stop: int) -> int:
    """Whether the engine plays just the rows from `row` up to `stop`."""
    follower = follower_at(address)
    state = workspace_at(follower.state)
    while not state.over:
        if not _follow_round(follower, state, stop):
            return 0
        for row in range(follower.round_start, follower.row):
            logged = _logged(follower, row)
            logged.margin = margin(state, bits_of(logged.event, journal.ACTOR))
    return int(follower.row == stop)


def table_for(manifest: Manifest) -> Workspace:
    state = configure(Workspace(), manifest.rules, manifest.players, manifest.seed, has_views=False)
    state.by_hand = state.recording = True
    return state


class Following:
    """One pass over some games of a run, at a table from `table_for`."""

    def __init__(self, manifest: Manifest, state: Workspace, games: pl.DataFrame) -> None:
        self._manifest, self._state = manifest, state
        self.games, self.players = games, state.players
        self._log = np.zeros(len(games), LoggedRow)
        for column in as_journal(games, self.players):
            self._log[column.name] = column.to_numpy()

    def logged(self, field: tuple[int, int]) -> Array:
        """A field of each aftermath. Nothing is written for a row until it is found to be right."""
        return np.asarray((self._log["aftermath"] & mask_of(field)) >> field[0])

    def fill(self, sheet: Struct, before_choice: int = 0, after_step: int = 0) -> Array:
        """Returns the actor's margin for each row."""
        state = self._state
        addresses = ctypes.addressof(state), self._log.ctypes.data, ctypes.addressof(sheet)
        follower = Follower(*addresses, before_choice, after_step)
        for stop in game_edges(self.games)[1:].tolist():
            reset_game(state, self.games["game"][follower.row])
            if not follow_game.call(ctypes.addressof(follower), stop):
                place = f"round {state.round}, step {follower.row - follower.round_start}"
                raise explained(Disagreement(state.game, place), self._manifest)
        return np.ascontiguousarray(self._log["margin"])

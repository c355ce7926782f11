"""The engine following a game's turn log, and checking every row of it."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, address_of, pointer_to, struct
from mtsim.engine import codes, journal
from mtsim.engine.codes import NO_MOVE, bits_of, mask_of
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, ROUND_ENDED, run_engine
from mtsim.game.state import GameState
from mtsim.rules.tiles import NONE
from mtsim.strategy.observation.sampling import margin
from mtsim.strategy.observation.workspace import Workspace, workspace_at

#: The part of a move's code that the log gives, and the part of an event that it does not.
_KEY_BITS = mask_of(codes.TILE, codes.TRAIN, codes.FAR, codes.TARGET, codes.LEFTWARD, codes.GAVE)
_NOT_LOGGED = mask_of(codes.KIND, codes.NEAR)

_PLAYS = (journal.PLACED, journal.PLAYED_WORD, journal.GAVE)
#: Where `follow` pauses: nowhere, or at each round's start and end and at these moves.
NOWHERE, CHOICES, EVERY_MOVE = range(3)
#: Besides what `advance` returns.
_LOG_ENDED, _DISAGREES = -1, -2


@struct
class LoggedRow(Struct):
    """A row of the turn log, as `engine.journal` would record it."""

    event: int
    stats: int
    margin: float  # the actor's, written when the round ends


class GameLog(NamedTuple):
    game: int
    rounds: int
    #: A LoggedRow for each row.
    rows: NDArray[Any]
    #: Whether it may stop before the game's end.
    is_unfinished: bool = False


class Disagreement(Exception):
    """The engine did not do what the log says. Its arguments are the game and the place."""


@struct
class Follower(Struct):
    """A place in a log. A table is written to its `output` by entries, which are given this."""

    output: int
    #: The entry to call at a real choice, with the move that is about to be made; or 0.
    before_choice: int
    #: The entry to call after a deal or a move, with the first of its rows; or 0.
    after_step: int
    state: int  # an address, as is the next
    log: int
    row: int
    stop: int
    round_start: int
    #: What comes next: a move, DEAL, NO_MOVE after a deal, or NONE where the log ends.
    move: int


follower_at, _logged_row_at = pointer_to(Follower), pointer_to(LoggedRow)
_ROW_BYTES = ctypes.sizeof(LoggedRow)


@kernel
def _logged(follower: Follower, row: int) -> LoggedRow:
    return _logged_row_at(follower.log + row * _ROW_BYTES)


@kernel
def _agrees(follower: Follower, state: Workspace) -> bool:
    """Whether the events since the last call are the log's next rows. It moves past them."""
    first = follower.row
    for index in range(first - follower.round_start, state.event_count):
        if follower.row == follower.stop:
            return False
        logged = _logged(follower, follower.row)
        is_same = state.events[index] & ~_NOT_LOGGED == logged.event
        if not is_same or state.event_stats[index] != logged.stats:
            return False
        follower.row += 1
    if follower.after_step:
        call_address(follower.after_step, address_of(follower), first)
    return True


@kernel
def _logged_move(state: Workspace, logged: LoggedRow) -> int:
    """The legal move that gave a row, or NO_MOVE. Any action but a play follows a pass."""
    is_play = bits_of(logged.event, journal.ACTION) in _PLAYS
    if bits_of(logged.stats, journal.CHOICES) == state.move_count:
        for index in range(state.move_count):
            if state.moves[index] & _KEY_BITS == (logged.event & _KEY_BITS) * is_play:
                return state.moves[index]
    return NO_MOVE


@kernel
def _deal(follower: Follower, state: Workspace) -> int:
    if state.over:
        return _DISAGREES
    follower.round_start, follower.move = follower.row, NO_MOVE
    return run_engine(state, DEAL)


@kernel
def _step(follower: Follower, state: Workspace) -> int:
    """Apply `follower.move`, check what comes of it, and find the next."""
    status = run_engine(state, follower.move)
    if not _agrees(follower, state):
        return _DISAGREES
    if status == ROUND_ENDED:
        follower.move = DEAL
        for row in range(follower.round_start, follower.row):
            logged = _logged(follower, row)
            logged.margin = margin(state, bits_of(logged.event, journal.ACTOR))
    if follower.row == follower.stop:
        follower.move = NONE
    elif status == NEEDS_CHOICE:
        follower.move = _logged_move(state, _logged(follower, follower.row))
        if follower.move == NO_MOVE:
            return _DISAGREES
        if follower.before_choice and state.move_count > 1:
            call_address(follower.before_choice, address_of(follower), follower.move)
    return status


@Entry
def follow_log(address: int, pauses: int) -> int:
    """Go on to the next pause, the log's end or a row that the engine would not have written."""
    follower = follower_at(address)
    state = workspace_at(follower.state)
    while follower.move != NONE:
        status = _deal(follower, state) if follower.move == DEAL else _step(follower, state)
        is_choice = state.move_count > 1 and follower.move != NONE
        is_wanted = status != NEEDS_CHOICE or is_choice or pauses == EVERY_MOVE
        if status == _DISAGREES or (is_wanted and pauses != NOWHERE):
            return status
    return _LOG_ENDED


def follow(
    state: GameState, log: GameLog, pauses: int, follower: Follower | None = None
) -> Iterator[tuple[int, int]]:
    """Play a logged game on `state`, and raise Disagreement at a row that is not as played.

    At each pause it yields what the engine stopped for and, at a move, the code of the one made.
    """
    follower = follower or Follower()
    follower.state, follower.log = ctypes.addressof(state), log.rows.ctypes.data
    follower.row, follower.stop, follower.move = 0, len(log.rows), DEAL
    state.stop_at_every_move()
    reset_game(state, log.game)
    while (status := follow_log.call(ctypes.addressof(follower), pauses)) >= 0:
        yield status, follower.move
    if status == _DISAGREES or not (state.over or log.is_unfinished):
        place = f"round {state.round}, step {follower.row - follower.round_start}"
        raise Disagreement(log.game, place)

"""Many games in one call: seating, playing and logging."""

from ctypes import c_int16
from typing import Annotated

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, copy_into, pointer_to, struct
from mtsim._util.limits import MAX_ENTRANTS
from mtsim.engine.chance import below, restart, seating_key
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, DEALT, NEEDS_CHOICE, ROUND_ENDED, run_engine
from mtsim.engine.state import PolicyPointer, Stream
from mtsim.game.log_columns import Log, has_room_for_a_game, log_game, log_round, log_turns
from mtsim.strategy.observation.workspace import Workspace, workspace_at

#: Besides what `advance` returns: the games asked for are done, or the log is full.
BATCH_ENDED = 3


@struct
class Batch(Struct):
    state: int  # an address
    next_game: int
    stop: int
    logs_rounds: int
    logs_turns: int
    pauses: int  # return to Python at each round's start and end
    entrant_count: int
    entrants: Annotated[list[PolicyPointer], PolicyPointer * MAX_ENTRANTS]
    seating: Annotated[list[int], c_int16 * MAX_ENTRANTS]  # the entrant in each seat
    seating_rng: Stream
    log: Log


batch_at = pointer_to(Batch)


@kernel
def begin_game(batch: Batch, state: Workspace, game: int) -> None:
    """Seat the first few entrants of a fresh shuffle or, with partners, every pair."""
    reset_game(state, game)
    restart(batch.seating_rng, seating_key(state.seed, game))
    seating = batch.seating
    for entrant in range(batch.entrant_count):
        seating[entrant] = entrant
    teams = state.players - state.rules.partner
    candidates = teams if state.rules.partners else batch.entrant_count
    for seat in range(teams):
        other = seat + below(batch.seating_rng, candidates - seat)
        seating[seat], seating[other] = seating[other], seating[seat]
    for seat in range(
        state.rules.partner
    ):  # entrants i and i + teams sit opposite, either way round
        first, swapped = seating[seat], below(batch.seating_rng, 2)
        seating[seat], seating[seat + teams] = (
            first + teams * swapped,
            first + teams * (1 - swapped),
        )
    for seat in range(state.players):
        copy_into(state.policies[seat], batch.entrants[seating[seat]])


@kernel
def _log(batch: Batch, state: Workspace) -> None:
    if batch.logs_turns:
        log_turns(batch.log.turns, state)
    if batch.logs_rounds:
        log_round(batch.log.rounds, state, batch.seating)
    if state.over:
        log_game(batch.log.games, state, batch.seating)


@Entry
def play_batch(address: int, move: int) -> int:
    """Go on with `move`: a Python seat's choice, NO_MOVE after a deal, or else DEAL."""
    batch = batch_at(address)
    state = workspace_at(batch.state)
    while True:
        if move == DEAL and state.over:
            if batch.next_game >= batch.stop or not has_room_for_a_game(batch.log, state):
                return BATCH_ENDED
            begin_game(batch, state, batch.next_game)
            batch.next_game += 1
        status = run_engine(state, move)
        if status == ROUND_ENDED:
            _log(batch, state)
        if status == NEEDS_CHOICE or batch.pauses:
            return status
        move = NO_MOVE if status == DEALT else DEAL

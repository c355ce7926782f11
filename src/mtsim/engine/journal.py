"""The record of a round, from which the turn log and each seat's history are both made.

An event is a move's code with the action, the actor and any tile received in place of its points.
Its stats hold the rest of a log row.
"""

from mtsim._jit.kernels import kernel
from mtsim.engine import codes
from mtsim.engine.codes import bits_of, put
from mtsim.engine.seats import wrapped
from mtsim.engine.state import State, Table
from mtsim.rules.tiles import ACTION_NAMES, NONE, Seat

(HUNTED, OPENED, PLACED, PLAYED_WORD, DREW, MARKED, PASSED, SKIPPED, GAINED, GAVE) = range(
    len(ACTION_NAMES)
)

# Fields of an event, after those of its move.
ACTION = (44, 4)
ACTOR = (48, 3)
GOT = (51, 10)
# Fields of an event's stats.
TURN_NUMBER = (0, 14)
CHOICES = (14, 14)
HAND_SIZE = (28, 8)
HAND_POINTS = (36, 17)
BONEYARD = (53, 8)

_MOVE_BITS = (1 << ACTION[0]) - 1


@kernel
def record(state: State, action: int, move: int, got: int, choices: int) -> None:
    """Note what the player to move has just done. `choices` is 0 where they had no say."""
    if state.recording:
        _write(state, state.seat, action, move, got, choices)


@kernel
def record_gain(state: State, seat: Seat, tile: int, giver: Seat) -> None:
    """Note a tile that an effect has brought a seat. `giver` is NONE for the boneyard."""
    if state.recording:
        source = 0 if giver == NONE else put(codes.TARGET, wrapped(state, giver - seat))
        _write(state, seat, GAINED, codes.PASS | put(codes.TILE, tile) | source, NONE, 0)


@kernel
def _write(state: State, seat: Seat, action: int, move: int, got: int, choices: int) -> None:
    hand = state.hands[seat]
    event = move & _MOVE_BITS | action << ACTION[0] | seat << ACTOR[0]
    state.events[state.event_count] = event if got == NONE else event | put(GOT, got)
    state.event_stats[state.event_count] = (
        state.turn << TURN_NUMBER[0]
        | choices << CHOICES[0]
        | hand.size << HAND_SIZE[0]
        | hand.points << HAND_POINTS[0]
        | state.boneyard << BONEYARD[0]
    )
    state.event_count += 1


@kernel
def event_seat(table: Table, event: int, field: tuple[int, int]) -> int:
    """An event's train or target as an absolute seat. MEXICAN and NONE stay as they are."""
    relative = codes.get_or_none(event, field)
    in_ring = 0 <= relative < table.players
    return wrapped(table, bits_of(event, ACTOR) + relative) if in_ring else relative

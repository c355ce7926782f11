"""The record of a round, from which the turn log and each seat's history are both made.

An event is a move's code with the action, the actor and any tile received in place of its points.
Its stats hold the rest of a log row.
"""

from mtsim._jit.kernels import kernel
from mtsim.engine import codes
from mtsim.engine.codes import bits_of, put
from mtsim.engine.seats import wrapped
from mtsim.engine.state import State, Table
from mtsim.rules.tiles import ACTION_NAMES, NONE

HUNTED, OPENED, PLACED, PLAYED_WORD, DREW, MARKED, PASSED, SKIPPED = range(len(ACTION_NAMES))

# Fields of an event, after those of its move.
ACTION = (44, 3)
ACTOR = (47, 3)
GOT = (50, 10)
# Fields of an event's stats.
TURN_NUMBER = (0, 14)
CHOICES = (14, 12)
HAND_SIZE = (26, 8)
HAND_POINTS = (34, 17)
BONEYARD = (51, 8)

_MOVE_BITS = (1 << ACTION[0]) - 1


@kernel
def event_of(table: Table, action: int, move: int) -> int:
    return move & _MOVE_BITS | action << ACTION[0] | table.seat << ACTOR[0]


@kernel
def record(state: State, action: int, move: int, got: int, choices: int) -> None:
    """Note what the player to move has just done. `choices` is 0 where they had no say."""
    if not state.recording:
        return
    hand = state.hands[state.seat]
    event = event_of(state, action, move)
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

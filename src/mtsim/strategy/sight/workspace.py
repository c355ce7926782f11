"""The engine's state, with the memory that views, guesses and rollouts work in."""

from ctypes import c_int16, c_int32, c_int64, c_uint8, c_uint16, c_uint32
from typing import Annotated

from mtsim.engine.state import HAND_ROWS, MAX_EVENTS, MAX_MOVES, PIPS, TRAINS, State, Table
from mtsim.native.structs import Struct, pointer_to, struct
from mtsim.rules.tiles import MAX_PLAYERS, MAX_TILES


@struct
class Snapshot(Table):
    """A position and its round's events, with one seat's blind spots blanked."""

    events: Annotated[list[int], c_int64 * MAX_EVENTS]


@struct
class Listings(Struct):
    """Sequences that a compiled strategy has asked for, kept for one decision."""

    ready: int  # a bit for each listing
    sizes: Annotated[list[int], c_int16 * (2 + TRAINS + PIPS)]
    tiles: Annotated[list[int], c_uint16 * ((2 + TRAINS + PIPS) * MAX_TILES)]


@struct
class Trail(Struct):
    """Working memory for the search for a chain."""

    fits: Annotated[list[int], c_uint32 * HAND_ROWS]
    pips: Annotated[list[int], c_uint8 * MAX_TILES]
    untried: Annotated[list[int], c_uint32 * MAX_TILES]
    worth: Annotated[list[int], c_int32 * MAX_TILES]
    best: Annotated[list[int], c_uint8 * MAX_TILES]
    # For a large hand; see strategy.sight.trimming.
    first: int
    doubles: int  # a bit for each number
    lost: int
    least_lost: int
    droppable: Annotated[list[int], c_uint32 * HAND_ROWS]
    kept: Annotated[list[int], c_uint32 * HAND_ROWS]


@struct
class Workspace(State):
    # Addresses, through which a compiled strategy uses these without compiling them again.
    guess_entry: int
    chain_entry: int
    trim_entry: int
    sandbox: int  # the address of the Workspace in which the mover's rollouts run
    # For the parent process, which reads them if this one dies.
    lineup: int
    hooked_seat: int  # one more than the seat whose hook is running, or 0
    ties: Annotated[list[int], c_uint16 * MAX_MOVES]
    spare_masks: Annotated[list[int], c_uint32 * MAX_TILES]
    undealt: Annotated[list[int], c_uint8 * MAX_PLAYERS]  # tiles that a guess still owes each seat
    trail: Trail
    listings: Listings
    snapshot: Snapshot


workspace_at = pointer_to(Workspace)

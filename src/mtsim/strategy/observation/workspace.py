"""The engine's state, with the memory that views, guesses and rollouts work in."""

import ctypes
import mmap
from ctypes import c_bool, c_double, c_int16, c_int32, c_int64, c_uint8, c_uint16, c_uint32
from typing import Annotated, TypeAlias

from mtsim._jit.structs import Struct, pointer_to, struct
from mtsim.engine.state import HAND_ROWS, PIPS, TRAINS, State, Table
from mtsim.rules.ruleset import MAX_EVENTS, MAX_MOVES
from mtsim.rules.tiles import MAX_PLAYERS, MAX_TILES

NO_CHAIN = PIPS

_Byte: TypeAlias = Annotated[int, c_uint8]
_ByPlace: TypeAlias = Annotated[list[int], c_int32 * TRAINS]
_ByPip: TypeAlias = Annotated[list[int], c_uint8 * PIPS]
_Tiles: TypeAlias = Annotated[list[int], c_uint16 * MAX_TILES]


@struct
class FactSheet(Struct):
    """What `facts` says of a position, under the names of a view."""

    open_double: int
    next_player: int
    # Single bytes, which Python reads quickest.
    seat_count: _Byte
    pip_count: _Byte
    hand_count: _Byte
    unseen_count: _Byte
    chain_count: _Byte
    chain_end: _Byte  # where `chain` starts from, or NO_CHAIN
    hand_sizes: _ByPlace
    scores: _ByPlace
    markers: Annotated[list[int], c_bool * TRAINS]
    skips: _ByPlace
    lacks: Annotated[list[int], c_uint8 * (MAX_PLAYERS * PIPS)]  # a row for each seat
    ends: _ByPlace
    inner_ends: _ByPlace
    lengths: _ByPlace
    held_fitting: _ByPip
    unseen_fitting: _ByPip
    hand: _Tiles
    unseen: _Tiles
    trains: _Tiles  # one after another
    chain: _Tiles


@struct
class Snapshot(Table):
    """A position and its round's events, with one seat's blind spots blanked."""

    sheet: FactSheet
    events: Annotated[list[int], c_int64 * MAX_EVENTS]  # each `as_key`


@struct
class Listings(Struct):
    """Sequences that a compiled strategy has asked for, kept for one decision."""

    state: int  # the address of the position that they are of
    ready: int  # a bit for each listing
    sizes: Annotated[list[int], c_int16 * (3 + TRAINS + PIPS)]
    tiles: Annotated[list[int], c_uint16 * ((3 + TRAINS + PIPS) * MAX_TILES)]


@struct
class Trail(Struct):
    """Working memory for the search for a chain."""

    hand_size: int
    fits: Annotated[list[int], c_uint32 * HAND_ROWS]
    pips: Annotated[list[int], c_uint8 * MAX_TILES]
    untried: Annotated[list[int], c_uint32 * MAX_TILES]
    worth: Annotated[list[int], c_int32 * MAX_TILES]
    best: Annotated[list[int], c_uint8 * MAX_TILES]
    # For a large hand; see `longest_trail`.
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
    odd_degree_entry: int
    way_out_entry: int
    rollouts: int  # the address of the Workspace in which the mover's rollouts run
    # Addresses of the memory for a compiled `view.after`: its start, and its first free byte.
    views_start: int
    views_free: int
    # For the parent process, which reads them if this one dies.
    lineup: int
    hooked_seat: int  # one more than the seat whose hook is running, or 0
    scores: Annotated[list[float], c_double * MAX_MOVES]
    spare_masks: Annotated[list[int], c_uint32 * MAX_TILES]
    undealt: Annotated[list[int], c_uint8 * MAX_PLAYERS]  # tiles that a guess still owes each seat
    trail: Trail
    questioned: int  # the address of the table at which a way out is sought
    trial: State  # where moves are tried
    line: Annotated[list[int], c_uint16 * MAX_TILES]  # those tried, as places in each list of moves
    listings: Listings
    snapshot: Snapshot
    # For each of the snapshot's events: the event that it was made from, and for whom.
    shown: Annotated[list[int], c_int64 * MAX_EVENTS]
    shown_to: Annotated[list[int], c_uint8 * MAX_EVENTS]


workspace_at, listings_at = pointer_to(Workspace), pointer_to(Listings)

#: Room for about 4,000 views in one choice. Only the pages that are touched cost anything.
VIEWS_BYTES = 128 << 20


def reserve_views(state: Workspace) -> None:
    """Give a Workspace the memory that its compiled strategies need for `view.after`."""
    memory = vars(state)["_views"] = mmap.mmap(-1, VIEWS_BYTES, access=mmap.ACCESS_COPY)
    state.views_start = ctypes.addressof(ctypes.c_char.from_buffer(memory))

"""A copy of the position that holds only what one seat knows, for strategies in Python."""

import ctypes

from mtsim.engine import codes, journal
from mtsim.engine.codes import bits_of, get
from mtsim.engine.journal import event_seat
from mtsim.engine.state import Table, table_at
from mtsim.native.entries import Entry
from mtsim.native.kernels import kernel
from mtsim.native.structs import address_of, copy_into
from mtsim.rules.tiles import Seat
from mtsim.strategy.sight.facts import hide_secrets
from mtsim.strategy.sight.workspace import Snapshot, Workspace, workspace_at

EVENTS_OFFSET: int = vars(Snapshot)["events"].offset
_SNAPSHOT_OFFSET: int = vars(Workspace)["snapshot"].offset
_EVENT_BYTES = ctypes.sizeof(ctypes.c_int64)


@kernel
def _without(event: int, field: tuple[int, int]) -> int:
    return event & ~(bits_of(event, field) << field[0])


@kernel
def as_seen_by(table: Table, event: int, viewer: Seat) -> int:
    """The event without the tiles that `viewer` did not see."""
    action, mine = bits_of(event, journal.ACTION), bits_of(event, journal.ACTOR) == viewer
    if action in (journal.HUNTED, journal.DREW):
        return event if mine else _without(event, codes.TILE)
    if get(event, journal.GOT) < 0 or event_seat(table, event, codes.TARGET) == viewer:
        return event
    if mine and codes.move_tile(event) == codes.TRADE_TILE:
        return event
    return _without(_without(event, journal.GOT), codes.GAVE)


@Entry
def take_snapshot(address: int, viewer: int) -> int:
    """Fill `state.snapshot`, and return how many of its bytes are in use."""
    state = workspace_at(address)
    snapshot = state.snapshot
    table = table_at(address_of(snapshot))
    copy_into(table, state)
    table.seat, table.watching = viewer, viewer != state.seat
    hide_secrets(table)
    for index in range(state.event_count):
        snapshot.events[index] = as_seen_by(state, state.events[index], viewer)
    return EVENTS_OFFSET + _EVENT_BYTES * state.event_count


def snapshot_bytes(state: Workspace, viewer: int) -> bytes:
    address = ctypes.addressof(state)
    return ctypes.string_at(address + _SNAPSHOT_OFFSET, take_snapshot.call(address, viewer))

"""A copy of the position that holds only what one seat knows, for strategies in Python."""

import ctypes

from mtsim.engine.journal import as_seen_by
from mtsim.engine.sight import hide_secrets
from mtsim.engine.state import Snapshot, State, state_at, table_at
from mtsim.native.entries import Entry
from mtsim.native.structs import address_of, copy_into

EVENTS_OFFSET: int = vars(Snapshot)["events"].offset
_SNAPSHOT_OFFSET: int = vars(State)["snapshot"].offset
_EVENT_BYTES = ctypes.sizeof(ctypes.c_int64)


@Entry
def take_snapshot(address: int, viewer: int) -> int:
    """Fill `state.snapshot`, and return how many of its bytes are in use."""
    state = state_at(address)
    snapshot = state.snapshot
    table = table_at(address_of(snapshot))
    copy_into(table, state)
    table.seat, table.watching = viewer, viewer != state.seat
    hide_secrets(table)
    for index in range(state.event_count):
        snapshot.events[index] = as_seen_by(state, state.events[index], viewer)
    return EVENTS_OFFSET + _EVENT_BYTES * state.event_count


def snapshot_bytes(state: State, viewer: int) -> bytes:
    address = ctypes.addressof(state)
    return ctypes.string_at(address + _SNAPSHOT_OFFSET, take_snapshot.call(address, viewer))

"""All that one seat knows, written out in one call, for strategies in Python."""

import ctypes
from collections.abc import Callable

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import address_of, clear, copy_into
from mtsim.engine import codes, journal
from mtsim.engine.codes import bits_of, get, put, without
from mtsim.engine.journal import event_seat
from mtsim.engine.seats import absolute_seat, wrapped
from mtsim.engine.state import PIPS, Table, table_at
from mtsim.rules.tiles import MAX_PLAYERS, MEXICAN, RelativeSeat, Seat
from mtsim.strategy.observation import facts
from mtsim.strategy.observation.chains import list_best_chain
from mtsim.strategy.observation.workspace import (
    NO_CHAIN,
    FactSheet,
    Snapshot,
    Workspace,
    workspace_at,
)

EVENTS_OFFSET: int = vars(Snapshot)["events"].offset
#: Added to a viewer's seat, for a snapshot that lists the chain for their own train.
WITH_CHAIN = 1 << MAX_PLAYERS
_QUICK_HAND = 24
_HASHED_BITS, _HASH_PRIME = 17, 100_003  # which fits in that many
_EVENT_BYTES = ctypes.sizeof(ctypes.c_int64)


@kernel
def as_seen_by(table: Table, event: int, viewer: Seat) -> int:
    """The event without the tiles that `viewer` did not see."""
    action, mine = bits_of(event, journal.ACTION), bits_of(event, journal.ACTOR) == viewer
    is_target = event_seat(table, event, codes.TARGET) == viewer
    if action in (journal.HUNTED, journal.DREW, journal.GAVE, journal.GAINED):
        is_seen = mine or (is_target and action == journal.GAINED)
        return event if is_seen else without(event, codes.TILE)
    # A word with a single row moves its tiles in that row. With any other, a gift is seen later.
    has_moved_tiles, has_gift = get(event, journal.GOT) >= 0, get(event, codes.GAVE) >= 0
    if (is_target and has_moved_tiles) or (mine and has_gift):
        return event
    return without(without(event, journal.GOT), codes.GAVE)


@kernel
def _recounted(table: Table, event: int, field: tuple[int, int], actor: RelativeSeat) -> int:
    seat = get(event, field)
    if 0 <= seat < table.players:
        return without(event, field) | put(field, wrapped(table, actor + seat))
    return event


@kernel
def counted_from(table: Table, event: int, origin: Seat) -> int:
    """The event with its actor, train and target all counted from one seat."""
    actor = wrapped(table, bits_of(event, journal.ACTOR) - origin)
    event = _recounted(table, _recounted(table, event, codes.TRAIN, actor), codes.TARGET, actor)
    return without(event, journal.ACTOR) | actor << journal.ACTOR[0]


@kernel
def as_key(event: int) -> int:
    """Scramble an event for use in a dict, or unscramble it.

    Its own inverse. A dict goes by an integer's lowest bits, which many events share.
    """
    return event ^ (event >> _HASHED_BITS) % _HASH_PRIME


@kernel
def _write_seats(table: Table, sheet: FactSheet) -> None:
    for seat in range(table.players):
        sheet.hand_sizes[seat] = facts.hand_size(table, seat)
        sheet.scores[seat] = facts.score(table, seat)
        sheet.markers[seat] = facts.marker(table, seat)
        sheet.skips[seat] = facts.skips(table, seat)
        lacking = table.lacks[absolute_seat(table, seat)]
        for pip in range(PIPS):
            sheet.lacks[seat * PIPS + pip] = lacking >> pip & 1


@kernel
def _write_trains(table: Table, sheet: FactSheet) -> None:
    """The Mexican train comes straight after the last seat's."""
    laid = 0
    for place in range(table.players + 1):
        train = place if place < table.players else MEXICAN
        sheet.ends[place] = facts.end(table, train)
        sheet.inner_ends[place] = facts.inner_end(table, train)
        sheet.lengths[place] = facts.length(table, train)
        laid += facts.list_train(table, train, sheet.trains, laid)


@kernel
def _write_tiles(table: Table, sheet: FactSheet) -> None:
    sheet.hand_count = facts.list_own_hand(table, sheet.hand, 0)
    sheet.unseen_count = facts.list_unseen(table, sheet.unseen, 0)
    for pip in range(table.rules.max_pip + 1):
        sheet.held_fitting[pip] = facts.held_fitting(table, pip)
        sheet.unseen_fitting[pip] = facts.unseen_fitting(table, pip)


@kernel
def _write_own_chain(state: Workspace, table: Table, sheet: FactSheet) -> None:
    """The one that most strategies ask for, where finding it takes less time than asking."""
    if table.mover == 0 and sheet.hand_count <= _QUICK_HAND:
        sheet.chain_end = sheet.ends[0]
        sheet.chain_count = list_best_chain(state, table, sheet.ends[0], sheet.chain, 0)


@kernel
def _write_events(state: Workspace, viewer: Seat) -> None:
    """Write the events as the viewer saw them. Most are there from their last snapshot."""
    stamp = viewer + MAX_PLAYERS * state.players
    for index in range(state.event_count):
        event = state.events[index]
        if state.shown[index] != event or state.shown_to[index] != stamp:
            state.shown[index], state.shown_to[index] = event, stamp
            seen = as_seen_by(state, event, viewer)
            state.snapshot.events[index] = as_key(counted_from(state, seen, viewer))


@Entry
def take_snapshot(address: int, request: int) -> int:
    """Fill `state.snapshot` for a seat, perhaps WITH_CHAIN. Returns how many bytes are in use."""
    state, viewer = workspace_at(address), request & ~WITH_CHAIN
    snapshot = state.snapshot
    table, sheet = table_at(address_of(snapshot)), snapshot.sheet
    copy_into(table, state)
    facts.look_from(table, viewer)
    facts.hide_secrets(table)
    clear(sheet)  # another seat's tiles may lie past the end of a list
    sheet.open_double, sheet.next_player = facts.open_double(table), facts.next_player(table)
    sheet.seat_count, sheet.pip_count = table.players, table.rules.max_pip + 1
    _write_seats(table, sheet)
    _write_trains(table, sheet)
    _write_tiles(table, sheet)
    sheet.chain_end = NO_CHAIN
    if request & WITH_CHAIN:
        _write_own_chain(state, table, sheet)
    _write_events(state, viewer)
    return EVENTS_OFFSET + _EVENT_BYTES * state.event_count


def snapshot_taker(state: Workspace) -> Callable[[Seat], bytes]:
    """A function from a viewer to their snapshot."""
    take, address = take_snapshot.call, ctypes.addressof(state)
    memory = memoryview(state.snapshot).cast("B")
    return lambda viewer: memory[: take(address, viewer)].tobytes()

"""`run.states`: the table after each action, by absolute seat."""

import ctypes
from collections.abc import Collection
from ctypes import c_int16, c_int32
from typing import Annotated, TypeAlias

import numpy as np
import polars as pl
import pyarrow as pa

from mtsim.datasets.as_columns import as_lists, as_optional
from mtsim.datasets.following import Following, follower_at
from mtsim.engine import codes, journal
from mtsim.engine.codes import bits_of
from mtsim.engine.hands import add_tile, list_hand, remove_tile
from mtsim.engine.state import ROUND_OVER, Table
from mtsim.native.entries import Entry
from mtsim.native.kernels import kernel
from mtsim.native.structs import Struct, copy_into, pointer_to, struct
from mtsim.rules.tiles import MAX_PLAYERS, MEXICAN, NONE
from mtsim.store.frames import frame_schema
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.tile_places import TILE_NAMES, TILE_PLACES
from mtsim.strategy.encoding.filling import int16s_at
from mtsim.strategy.sight.workspace import workspace_at

STATES_SCHEMA = pl.Schema(
    {
        **frame_schema("turns", wide=True),
        "strategy": pl.String(),
        "near": pl.Int64(),
        "hand": pl.List(pl.String),
        "hand_sizes": pl.List(pl.Int64),
        "markers": pl.List(pl.Boolean),
        **dict.fromkeys(("skips", "ends", "inner_ends"), pl.List(pl.Int64)),
        **dict.fromkeys(("mexican_end", "open_double", "play_direction"), pl.Int64()),
        "totals": pl.List(pl.Int64),
        "margin": pl.Float64(),
        "win": pl.Float64(),
    }
)
_BySeat: TypeAlias = Annotated[list[int], c_int16 * MAX_PLAYERS]


@struct
class StateRow(Struct):
    """Each field but the first is the column of its name."""

    hand_start: int  # where in the sheet's `hands` the actor's tiles go
    near: int
    hand_sizes: _BySeat
    markers: _BySeat
    skips: _BySeat
    ends: _BySeat
    inner_ends: _BySeat
    mexican_end: int
    open_double: int
    play_direction: int
    totals: Annotated[list[int], c_int32 * MAX_PLAYERS]


@struct
class StateSheet(Struct):
    rows: int  # an address, as is the next
    hands: int
    table: Table  # a copy, on which actions are taken back


_row_at, _sheet_at = pointer_to(StateRow), pointer_to(StateSheet)
_ROW_BYTES = ctypes.sizeof(StateRow)


@kernel
def _write_row(row: StateRow, table: Table, event: int) -> None:
    has_engine = bits_of(event, journal.ACTION) != journal.HUNTED
    for seat in range(table.players):
        row.hand_sizes[seat], row.totals[seat] = table.hands[seat].size, table.totals[seat]
        row.markers[seat], row.skips[seat] = table.marked >> seat & 1, table.skips[seat]
        row.ends[seat] = table.ends[seat] if has_engine else NONE
        row.inner_ends[seat] = table.inner[seat] if table.lengths[seat] else NONE
    row.near, row.play_direction = codes.move_near(event), table.direction
    row.mexican_end = table.ends[MEXICAN] if has_engine else NONE
    row.open_double = MEXICAN_IN_LOG if table.open_double == MEXICAN else table.open_double


@kernel
def _take_back(table: Table, event: int) -> None:
    """The engine does not stop before these actions, as nobody has a say in them."""
    action, seat = bits_of(event, journal.ACTION), bits_of(event, journal.ACTOR)
    if action == journal.SKIPPED:
        table.skips[seat] += 1
    elif action == journal.HUNTED:
        remove_tile(table, table.hands[seat], codes.move_tile(event))
    elif action == journal.OPENED:
        for each in range(table.players if table.phase == ROUND_OVER else 0):
            table.totals[each] -= table.hands[each].points
        add_tile(table, table.hands[seat], codes.move_tile(event))


@Entry
def note_states(address: int, first: int) -> int:
    """From the last of the new rows back to the first."""
    follower = follower_at(address)
    sheet, state = _sheet_at(follower.sheet), workspace_at(follower.state)
    table, hands = sheet.table, int16s_at(sheet.hands).values
    copy_into(table, state)
    for place in range(follower.row - 1, first - 1, -1):
        event = state.events[place - follower.round_start]
        row = _row_at(sheet.rows + place * _ROW_BYTES)
        _write_row(row, table, event)
        list_hand(table, table.hands[bits_of(event, journal.ACTOR)], hands, row.hand_start)
        _take_back(table, event)
    return 0


STATE_ENTRIES = (note_states,)


def state_rows(following: Following, wanted: Collection[str]) -> pl.DataFrame:
    """At least the columns wanted."""
    games, players = following.games, following.players
    sizes = following.logged(journal.HAND_SIZE)
    rows, hands = np.zeros(len(games), StateRow), np.zeros(sizes.sum(), np.int16)
    rows["hand_start"] = sizes.cumsum() - sizes
    sheet = StateSheet(rows.ctypes.data, hands.ctypes.data)
    columns = {"margin": pl.Series(following.fill(sheet, after_step=note_states.address))}
    if "hand" in wanted:
        columns["hand"] = as_lists(pa.array(TILE_NAMES).take(TILE_PLACES[hands]), sizes)
    for name in set(wanted) & set(rows.dtype.names or ()):
        if rows[name].ndim == 1:
            columns[name] = pl.Series(as_optional(rows[name]))
        else:
            by_seat = as_optional(rows[name][:, :players].ravel())
            columns[name] = as_lists(by_seat, np.full(len(rows), players)).cast(STATES_SCHEMA[name])
    return games.hstack(pl.DataFrame(columns))

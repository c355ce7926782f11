"""The rows of `run.states` and `run.decisions`."""

import ctypes
from collections.abc import Collection
from ctypes import c_int16, c_int32
from typing import Annotated, TypeAlias

import numpy as np
import polars as pl
import pyarrow as pa

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, copy_into, pointer_to, struct
from mtsim.engine import codes, journal
from mtsim.engine.codes import bits_of
from mtsim.engine.doubles import queued_double
from mtsim.engine.hands import add_tile, list_hand, remove_tile
from mtsim.engine.journal import event_seat
from mtsim.engine.state import ROUND_OVER, TURN, Table
from mtsim.experiments.export.following import Array, Following
from mtsim.game.following import follower_at
from mtsim.rules.tiles import MAX_PLAYERS, MEXICAN, NONE
from mtsim.store.frames import frame_schema
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.schemas import TILE_PLACES, tile_names
from mtsim.strategy.encoding.features import (
    int16s_at,
)
from mtsim.strategy.encoding.versions import Encoding, action_in, encoding_for
from mtsim.strategy.observation.workspace import workspace_at


def as_optional(values: Array) -> pa.Array:
    """The values as an Arrow array, with a null for each NONE."""
    return pa.array(values.astype(np.int64), mask=values == NONE)


def as_lists(items: pa.Array, lengths: Array) -> pl.Series:
    return pl.Series(pa.LargeListArray.from_arrays(np.append(0, lengths.cumsum()), items))


def as_vectors(numbers: Array, size: int) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(numbers, size)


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
    """A row of `states`. Each field but the first is the column of its name."""

    hand_start: int  # where in the output's `hands` the actor's tiles go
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
class StateOutput(Struct):
    rows: int  # the address of this game's first row
    hands: int  # an address
    table: Table  # a copy, on which actions are taken back


_row_at, _states_at = pointer_to(StateRow), pointer_to(StateOutput)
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
    oldest = table.open_double
    if oldest == NONE and table.other_doubles:
        oldest = queued_double(table.other_doubles, 0)
    row.open_double = MEXICAN_IN_LOG if oldest == MEXICAN else oldest


@kernel
def _take_back(table: Table, event: int) -> None:
    """Undo an action that the engine does not stop before, as nobody has a say in it."""
    action, seat = bits_of(event, journal.ACTION), bits_of(event, journal.ACTOR)
    if table.phase == ROUND_OVER:
        table.phase = TURN
        for each in range(table.players):
            table.totals[each] -= table.hands[each].points
    if action == journal.SKIPPED:
        table.skips[seat] += 1
    elif action in (journal.HUNTED, journal.GAINED):
        remove_tile(table, table.hands[seat], codes.move_tile(event))
        giver = event_seat(table, event, codes.TARGET)
        if giver != NONE:
            add_tile(table, table.hands[giver], codes.move_tile(event))
    elif action == journal.OPENED:
        add_tile(table, table.hands[seat], codes.move_tile(event))


@Entry
def note_states(address: int, first: int) -> int:
    """Write the states of the new rows, from the last back to the first."""
    follower = follower_at(address)
    output, state = _states_at(follower.output), workspace_at(follower.state)
    table, hands = output.table, int16s_at(output.hands).values
    copy_into(table, state)
    for place in range(follower.row - 1, first - 1, -1):
        event = state.events[place - follower.round_start]
        row = _row_at(output.rows + place * _ROW_BYTES)
        _write_row(row, table, event)
        list_hand(table, table.hands[bits_of(event, journal.ACTOR)], hands, row.hand_start)
        _take_back(table, event)
    if follower.row == follower.stop:
        output.rows += follower.row * _ROW_BYTES
    return 0


STATE_ENTRIES = (note_states,)


def state_rows(following: Following, wanted: Collection[str]) -> pl.DataFrame:
    """Rebuild `states`, with at least the columns wanted."""
    games, players = following.games, following.players
    sizes = following.logged(journal.HAND_SIZE)
    rows, hands = np.zeros(len(games), StateRow), np.zeros(sizes.sum(), np.int16)
    rows["hand_start"] = sizes.cumsum() - sizes
    output = StateOutput(rows.ctypes.data, hands.ctypes.data)
    columns = {"margin": pl.Series(following.fill(output, after_step=note_states.address))}
    if "hand" in wanted:
        columns["hand"] = as_lists(
            pa.array(tile_names(tuple(following.rules.words))).take(TILE_PLACES[hands]), sizes
        )
    for name in set(wanted) & set(rows.dtype.names or ()):
        if rows[name].ndim == 1:
            columns[name] = pl.Series(as_optional(rows[name]))
        else:
            by_seat = as_optional(rows[name][:, :players].ravel())
            columns[name] = as_lists(by_seat, np.full(len(rows), players)).cast(STATES_SCHEMA[name])
    return games.hstack(pl.DataFrame(columns))


_KEYS = ("game", "round", "step", "seat")


def decisions_schema(encoding: Encoding) -> pl.Schema:
    return pl.Schema(
        {
            **dict.fromkeys(_KEYS, pl.Int64()),
            "strategy": pl.String(),
            "observation": pl.Array(pl.Float32, encoding.observation_size),
            "legal": pl.List(pl.Int64),
            "chosen": pl.Int64(),
            "described": pl.List(pl.Array(pl.Float32, encoding.description_size)),
            "margin": pl.Float64(),
            "win": pl.Float64(),
        }
    )


_NUMBER_BYTES = ctypes.sizeof(ctypes.c_int16)


@struct
class DecisionOutput(Struct):
    """The address at which each column goes on. The entries are 0 for columns not wanted."""

    observation: int
    legal: int
    chosen: int
    described: int
    observing_entry: int
    describing_entry: int
    version: int
    observation_size: int
    description_size: int


_decisions_at = pointer_to(DecisionOutput)


@Entry
def note_decision(address: int, move: int) -> int:
    follower = follower_at(address)
    output, state = _decisions_at(follower.output), workspace_at(follower.state)
    for index in range(state.move_count):
        int16s_at(output.legal).values[index] = action_in(output.version, state.moves[index])
    output.legal += state.move_count * _NUMBER_BYTES
    int16s_at(output.chosen).values[0] = action_in(output.version, move)
    output.chosen += _NUMBER_BYTES
    if output.observing_entry:
        call_address(output.observing_entry, follower.state, output.observation)
        output.observation += output.observation_size * _NUMBER_BYTES
    if output.describing_entry:
        call_address(output.describing_entry, follower.state, output.described)
        output.described += state.move_count * output.description_size * _NUMBER_BYTES
    return 0


def decision_rows(following: Following, wanted: Collection[str]) -> pl.DataFrame:
    """Rebuild `decisions`, with at least the columns wanted, in narrow types."""
    choices, encoding = following.logged(journal.CHOICES), encoding_for(following.rules)
    is_choice = choices > 1
    counts = choices[is_choice]
    observes, describes = "observation" in wanted, "described" in wanted
    observation = np.zeros(len(counts) * encoding.observation_size if observes else 0, np.int16)
    described = np.zeros(counts.sum() * encoding.description_size if describes else 0, np.int16)
    legal, chosen = np.zeros(counts.sum(), np.int16), np.zeros(len(counts), np.int16)
    output = DecisionOutput(*(each.ctypes.data for each in (observation, legal, chosen, described)))
    output.observing_entry = encoding.fill_observation.address if observes else 0
    output.describing_entry = encoding.fill_descriptions.address if describes else 0
    output.version, output.observation_size = encoding.version, encoding.observation_size
    output.description_size = encoding.description_size
    margins = following.fill(output, before_choice=note_decision.address)
    columns = {
        "legal": as_lists(pa.array(legal), counts),
        "chosen": pl.Series(chosen),
        "margin": pl.Series(margins[is_choice]),
    }
    if observes:
        columns["observation"] = pl.Series(as_vectors(observation, encoding.observation_size))
    if describes:
        columns["described"] = as_lists(as_vectors(described, encoding.description_size), counts)
    logged = following.games[[*_KEYS, "strategy", "win"]]
    return logged.filter(is_choice).hstack(pl.DataFrame(columns))

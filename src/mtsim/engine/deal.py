"""Starting a game and a round: the deal, the hunt and the engine."""

from mtsim._jit.kernels import kernel
from mtsim._jit.structs import address_of, clear, copy_into
from mtsim.engine import codes, journal
from mtsim.engine.chance import round_key, seed_streams
from mtsim.engine.codes import put
from mtsim.engine.hands import add_tile, draw_tile, take_from_pile, tile_with
from mtsim.engine.journal import record
from mtsim.engine.legal import FIRST_TURN_FREE
from mtsim.engine.seats import absolute_seat, first_seat, wrapped
from mtsim.engine.state import EXTRA, TRAINS, TURN, State, Table, round_at
from mtsim.engine.turns import discard, end_round
from mtsim.rules.switches import option
from mtsim.rules.tiles import END_BITS, END_MASK, NONE, Seat

_HUNT, _PLACED, _HIGHEST = (option("engine", name) for name in ("hunt", "placed", "highest"))


@kernel
def reset_game(table: Table, game: int) -> None:
    table.game = game
    table.round = table.earlier_turns = table.used_engines = table.over = 0
    clear(table.totals)


@kernel
def clear_table(state: State) -> None:
    """Put every tile in the boneyard, for the round numbered `state.round`."""
    clear(round_at(address_of(state)))
    copy_into(state.pile, state.rules.box)
    seed_streams(state, round_key(state.seed, state.game, state.round))
    state.boneyard = state.rules.box_size
    state.seat = first_seat(state)
    state.direction = 1
    state.open_double = state.winner = NONE
    state.event_count = 0


@kernel
def set_engine(table: Table, pip: int) -> None:
    table.engine = pip
    table.used_engines |= 1 << pip
    for train in range(TRAINS):
        table.ends[train] = pip


@kernel
def _scheduled_engine(table: Table) -> int:
    return table.rules.engine_order[(table.round - 1) % table.rules.engine_count]


@kernel
def _is_among(tile: int, doubles: int) -> bool:
    high = tile >> END_BITS
    return (high == tile & END_MASK) & (doubles >> high & 1 == 1)


@kernel
def _deal(table: Table, engines: int) -> int:
    """Deal the hands. Returns the engine if it was dealt, and makes its holder the one to move."""
    engine, seat = NONE, table.seat
    for _ in range(table.rules.hand_size * table.players):
        tile = draw_tile(table, seat)
        is_better = engine == NONE or (table.rules.engine == _HIGHEST and tile > engine)
        if _is_among(tile, engines) & is_better:
            engine, table.seat = tile, seat
        seat = seat + 1 if seat + 1 < table.players else 0
    return engine


@kernel
def _hunt(state: State, engines: int) -> int:
    while True:
        tile = draw_tile(state, state.seat)
        record(state, journal.HUNTED, codes.PASS | put(codes.TILE, tile), NONE, 0)
        if _is_among(tile, engines):
            return tile
        state.seat = absolute_seat(state, 1)


@kernel
def _place_engine(table: Table) -> None:
    pip = _scheduled_engine(table)
    # The box is in ascending order, so the tiles before a double make a triangle.
    take_from_pile(table, pip * (pip + 1) // 2 + pip)
    add_tile(table, table.played, tile_with(pip, pip))
    set_engine(table, pip)
    table.turn = 1


@kernel
def _open(state: State, engine: int) -> None:
    discard(state, engine)
    set_engine(state, engine & END_MASK)
    state.turn = 1
    state.phase = EXTRA if state.rules.first_turn == FIRST_TURN_FREE else TURN
    record(state, journal.OPENED, codes.PASS | put(codes.TILE, engine), NONE, 0)
    if state.hands[state.seat].size == 0:
        end_round(state, state.seat)


@kernel
def start_round(state: State) -> None:
    """Deal the next round and get its engine onto the hub."""
    state.round += 1
    clear_table(state)
    if not state.rules.engine_bits & ~state.used_engines:
        state.used_engines = 0
    engines = state.rules.engine_bits & ~state.used_engines
    if state.rules.engine == _HUNT:
        engines = 1 << _scheduled_engine(state)
    elif state.rules.engine == _PLACED:
        engines = 0
        _place_engine(state)
    engine = _deal(state, engines)
    if engines:
        _open(state, _hunt(state, engines) if engine == NONE else engine)


@kernel
def dealt_tile(table: Table, seat: Seat, index: int) -> int:
    """The tile that `seat` was dealt in place `index`, read back from the pile."""
    order = index * table.players + wrapped(table, seat - first_seat(table))
    return table.pile[table.rules.box_size - 1 - (table.rules.engine == _PLACED) - order]

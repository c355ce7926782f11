"""What each word does. Wild is placed like a numbered tile, so it is in engine.turns."""

from mtsim.engine import codes
from mtsim.engine.chance import below
from mtsim.engine.hands import add_tile, draw_tile, list_hand, remove_tile
from mtsim.engine.knowledge import note_tile_given, note_tile_left, note_unknown_tile
from mtsim.engine.seats import absolute_seat, all_seats, wrapped
from mtsim.engine.state import State, Table
from mtsim.native.kernels import kernel, lowest_bit
from mtsim.rules.tiles import NONE


@kernel
def _skip(table: Table, target: int) -> None:
    table.skips[target] += 1
    table.skipping |= 1 << target


@kernel
def _force_draw(table: Table, target: int) -> int:
    if not table.boneyard:
        return NONE
    note_unknown_tile(table, target)
    return draw_tile(table, target)


@kernel
def _hand_over(table: Table, tile: int, giver: int, taker: int) -> None:
    remove_tile(table, table.hands[giver], tile)
    add_tile(table, table.hands[taker], tile)
    note_tile_left(table, giver, tile, taker)


@kernel
def _trade(state: State, target: int, gave: int) -> int:
    held = list_hand(state, state.hands[target], state.spare_tiles, 0)
    got = state.spare_tiles[below(state.trades, held)]
    _hand_over(state, got, target, state.seat)
    _hand_over(state, gave, state.seat, target)
    note_tile_given(state, target, state.seat, got)
    note_tile_given(state, state.seat, target, gave)
    return got


@kernel
def _twist(table: Table, train: int) -> None:
    table.ends[train], table.inner[train] = table.inner[train], table.ends[train]


@kernel
def _swap_last_tiles(table: Table, one: int, other: int) -> None:
    table.ends[one], table.ends[other] = table.ends[other], table.ends[one]
    table.inner[one], table.inner[other] = table.inner[other], table.inner[one]
    here, there = table.last_laid[one], table.last_laid[other]
    table.laid[here], table.laid[there] = table.laid[there], table.laid[here]


@kernel
def _derail(table: Table, direction: int) -> None:
    """Swapping one train with each of the others in turn moves every last tile along by one."""
    started = table.started & all_seats(table)
    if not started:
        return
    first = train = lowest_bit(started)
    for _ in range(table.players - 1):
        train = wrapped(table, train + direction)
        if started >> train & 1:
            _swap_last_tiles(table, first, train)


@kernel
def apply_word(state: State, move: int) -> int:
    """Carry out a word that has left its player's hand. Returns the tile someone got, or NONE."""
    kind, relative = codes.move_kind(move), codes.move_target(move)
    target = absolute_seat(state, relative)
    if kind == codes.SKIP:
        _skip(state, target)
    elif kind == codes.DRAW:
        return _force_draw(state, target)
    elif kind == codes.REVERSE:
        state.direction = -state.direction
    elif kind == codes.TWIST:
        _twist(state, target)
    elif kind == codes.DERAIL:
        _derail(state, codes.move_direction(move))
    elif relative != NONE:
        return _trade(state, target, codes.move_gave(move))
    return NONE

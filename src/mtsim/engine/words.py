"""What each word does. Wild is placed like a numbered tile, so it is in engine.turns."""

from mtsim._jit.kernels import kernel, lowest_bit
from mtsim.engine import codes, knowledge
from mtsim.engine.chance import below
from mtsim.engine.hands import add_tile, count_in, draw_in_play, list_hand, remove_tile
from mtsim.engine.seats import absolute_seat, all_seats, wrapped
from mtsim.engine.state import State, Table
from mtsim.rules.tiles import NONE, Seat, Word

_SKIP, _DRAW, _REVERSE = int(Word.SKIP), int(Word.DRAW), int(Word.REVERSE)
_TRADE, _TWIST, _DERAIL = int(Word.TRADE), int(Word.TWIST), int(Word.DERAIL)


@kernel
def _skip(table: Table, target: Seat) -> None:
    table.skips[target] += 1
    table.skipping |= 1 << target


@kernel
def _force_draw(table: Table, target: Seat) -> int:
    if not table.boneyard:
        return NONE
    knowledge.after_draw(table, target)
    return draw_in_play(table, target)


@kernel
def _hand_over(table: Table, tile: int, giver: Seat, taker: Seat) -> None:
    remove_tile(table, table.hands[giver], tile)
    add_tile(table, table.hands[taker], tile)


@kernel
def _trade(state: State, target: Seat, gave: int) -> int:
    if state.blind:
        state.hands[target].size -= 1
        got = count_in(state, state.seat)
    else:
        held = list_hand(state, state.hands[target], state.spare_tiles, 0)
        got = state.spare_tiles[below(state.trades, held)]
        _hand_over(state, got, target, state.seat)
    _hand_over(state, gave, state.seat, target)
    knowledge.after_trade(state, target, gave, got)
    return got


@kernel
def _twist(table: Table, train: Seat) -> None:
    table.ends[train], table.inner[train] = table.inner[train], table.ends[train]
    knowledge.after_new_end(table, train, False)


@kernel
def _swap_last_tiles(table: Table, one: Seat, other: Seat) -> None:
    table.ends[one], table.ends[other] = table.ends[other], table.ends[one]
    table.inner[one], table.inner[other] = table.inner[other], table.inner[one]
    here, there = table.last_laid[one], table.last_laid[other]
    table.laid[here], table.laid[there] = table.laid[there], table.laid[here]
    knowledge.after_new_end(table, one, False)
    knowledge.after_new_end(table, other, False)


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
    word, relative = codes.move_tile(move), codes.move_target(move)
    target = absolute_seat(state, relative)
    if word == _SKIP:
        _skip(state, target)
    elif word == _DRAW:
        return _force_draw(state, target)
    elif word == _REVERSE:
        state.direction = -state.direction
    elif word == _TRADE:  # as a last tile, it has no target and no effect
        return NONE if relative == NONE else _trade(state, target, codes.move_gave(move))
    elif word == _TWIST:
        _twist(state, target)
    elif word == _DERAIL:
        _derail(state, codes.move_direction(move))
    else:
        raise NotImplementedError("that word has no effect here")
    return NONE

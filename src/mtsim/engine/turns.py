"""Applying a move, and handing on the turn."""

from mtsim.engine import codes, journal
from mtsim.engine.codes import get, put
from mtsim.engine.hands import add_tile, draw_tile, end_bits, remove_tile
from mtsim.engine.journal import record
from mtsim.engine.knowledge import note_no_match, note_tile_left, note_unknown_tile
from mtsim.engine.seats import absolute_train, wrapped
from mtsim.engine.state import (
    COVER,
    COVER_DRAWN,
    DEAD_RELEASED,
    DOUBLE_ANNOUNCE,
    DOUBLE_DRAW,
    DRAWN,
    EXTRA,
    FIRST_TURN_CHAIN,
    MARKER_ANY_TRAIN,
    ROUND_OVER,
    TURN,
    State,
    Table,
)
from mtsim.engine.words import apply_word
from mtsim.native.kernels import count_bits, kernel
from mtsim.rules.tiles import NONE, WORD_ROW


@kernel
def end_round(table: Table, winner: int) -> None:
    table.phase = ROUND_OVER
    table.winner = winner
    for seat in range(table.players):
        table.totals[seat] += table.hands[seat].points
    table.earlier_turns += table.turn
    out_of_time = 0 < table.rules.turn_limit <= table.earlier_turns
    table.over = out_of_time or table.round == table.rules.rounds


@kernel
def _next_seat(table: Table) -> None:
    table.seat = wrapped(table, table.seat + table.direction)
    table.turn += 1


@kernel
def _end_turn(state: State) -> None:
    state.phase = TURN
    state.chaining = False
    _next_seat(state)
    while state.skipping >> state.seat & 1:
        state.skips[state.seat] -= 1
        state.skipping ^= (state.skips[state.seat] == 0) << state.seat
        state.stuck = 0
        record(state, journal.SKIPPED, codes.PASS, NONE, 0)
        _next_seat(state)


@kernel
def discard(table: Table, tile: int) -> None:
    """Take a tile from the player to move, in view of everyone."""
    remove_tile(table, table.hands[table.seat], tile)
    add_tile(table, table.played, tile)
    table.stuck = 0


@kernel
def extend_train(table: Table, train: int, tile: int, far: int) -> None:
    table.inner[train] = table.ends[train]
    table.ends[train] = far
    table.lengths[train] += 1
    table.started |= 1 << train
    table.laid[table.laid_count] = tile
    table.laid_on[table.laid_count] = train
    table.last_laid[train] = table.laid_count
    table.laid_count += 1


@kernel
def _needs_cover(table: Table, pip: int) -> bool:
    all_on_table = count_bits(table.played.fits[pip]) > table.rules.max_pip
    return not (table.rules.dead_double == DEAD_RELEASED and all_on_table)


@kernel
def _place(state: State, move: int) -> bool:
    """Lay a numbered tile or a Wild. Returns whether the turn is over."""
    rules, seat, far = state.rules, state.seat, get(move, codes.FAR)
    train = absolute_train(state, get(move, codes.TRAIN))
    if rules.first_turn == FIRST_TURN_CHAIN:
        state.chaining |= (train == seat) & (state.lengths[train] == 0)
    state.marked &= ~(((rules.marker_down == MARKER_ANY_TRAIN) | (train == seat)) << seat)
    extend_train(state, train, get(move, codes.TILE), far)
    record(state, journal.PLACED, move, NONE, state.move_count)
    if far == get(move, codes.NEAR) and _needs_cover(state, far):
        state.open_double = train
        state.phase = COVER
        return False
    state.open_double = NONE
    state.phase = EXTRA
    return not state.chaining


@kernel
def _is_out(table: Table) -> bool:
    if table.hands[table.seat].size:
        return False
    return table.rules.out_on_double != 0 or table.phase != COVER or table.boneyard == 0


@kernel
def _play_tile(state: State, move: int) -> bool:
    """Returns whether the turn is over."""
    kind, tile = codes.move_kind(move), get(move, codes.TILE)
    discard(state, tile)
    # A tile that could be played only after a draw is the tile drawn: the rest is as it was.
    drew = (state.phase == DRAWN) | (state.phase == COVER_DRAWN)
    was_drawn = drew & ((kind == codes.PLACE) | (state.rules.must_play_words != 0))
    state.lacks[state.seat] |= state.lacked * was_drawn
    if kind != codes.PLACE:
        # Sightings of a numbered tile need no upkeep: there is one copy, and it is now played.
        note_tile_left(state, state.seat, tile, NONE)
    if kind <= codes.WILD:
        turn_over = _place(state, move)
    else:
        record(state, journal.PLAYED_WORD, move, apply_word(state, move), state.move_count)
        turn_over = True
    if _is_out(state):
        end_round(state, state.seat)
        return False
    return turn_over


@kernel
def _draw(state: State) -> bool:
    """Returns whether the player is sure to have no move but to pass again."""
    state.lacked = state.lacks[state.seat]
    note_unknown_tile(state, state.seat)
    tile = draw_tile(state, state.seat)
    state.phase = DRAWN if state.phase == TURN else COVER_DRAWN
    record(state, journal.DREW, codes.PASS | put(codes.TILE, tile), NONE, state.move_count)
    might_play = end_bits(tile) & (state.wanted | 1 << WORD_ROW)
    return (might_play == 0) & (state.move_count + state.by_hand == 1)


@kernel
def _mark(state: State) -> bool:
    """Raise the marker. Returns whether play goes on."""
    # A marker that has only now gone up may give the others a move, so the count starts again.
    was_up = state.marked >> state.seat & 1
    state.stuck = (state.stuck * was_up + 1) * (state.boneyard == 0)
    state.marked |= 1 << state.seat
    record(state, journal.MARKED, codes.PASS, NONE, state.move_count)
    if state.stuck == state.players:
        end_round(state, NONE)
        return False
    return True


@kernel
def _pass(state: State) -> bool:
    """Draw, raise the marker, or just stop. Returns whether the turn is over."""
    may_draw, just_stop = state.phase == TURN, state.phase == EXTRA
    if not just_stop:
        note_no_match(state)
    if state.phase == COVER:
        may_draw = state.rules.own_double == DOUBLE_DRAW or state.hands[state.seat].size == 0
        just_stop = state.rules.own_double == DOUBLE_ANNOUNCE and not may_draw
    if just_stop:
        record(state, journal.PASSED, codes.PASS, NONE, state.move_count)
        return True
    if may_draw & (state.boneyard > 0):
        if not _draw(state):
            return False
        note_no_match(state)  # the forced pass, without listing the moves again
    return _mark(state)


@kernel
def apply_move(state: State, move: int) -> None:
    """Make one of the moves that `list_moves` has just listed."""
    if _pass(state) if move == codes.PASS else _play_tile(state, move):
        _end_turn(state)

"""A turn: playing a tile or passing, and what follows. engine.words has what each word does."""

from mtsim._jit.kernels import count_bits, kernel
from mtsim.engine import codes, journal, knowledge
from mtsim.engine.codes import get, put
from mtsim.engine.hands import add_tile, draw_in_play, end_bits, remove_tile
from mtsim.engine.journal import record
from mtsim.engine.seats import absolute_train, wrapped
from mtsim.engine.state import COVER, COVER_DRAWN, DRAWN, EXTRA, ROUND_OVER, TURN, State, Table
from mtsim.engine.words import apply_word
from mtsim.rules.switches import option
from mtsim.rules.tiles import NONE, WORD_ROW, Seat

_FIRST_TURN_CHAIN = option("first_turn", "chain")
_MARKER_ANY_TRAIN = option("marker_down", "any_train")
_DOUBLE_ANNOUNCE, _DOUBLE_DRAW = option("own_double", "announce"), option("own_double", "draw")
_DEAD_RELEASED = option("dead_double", "released")


@kernel
def end_round(table: Table, winner: Seat) -> None:
    """Everyone scores what they hold. `winner` is NONE if the round is blocked."""
    table.phase = ROUND_OVER
    table.winner = winner
    for seat in range(0 if table.blind else table.players):
        table.totals[seat] += table.hands[seat].points
    table.earlier_turns += table.turn
    out_of_time = 0 < table.rules.turn_limit <= table.earlier_turns
    table.over = out_of_time or table.round == table.rules.rounds


@kernel
def _next_seat(table: Table) -> None:
    table.seat = wrapped(table, table.seat + table.direction)
    table.turn += 1


@kernel
def _serve_skip(state: State) -> None:
    state.skips[state.seat] -= 1
    if state.skips[state.seat] == 0:
        state.skipping ^= 1 << state.seat
    state.stuck = 0
    record(state, journal.SKIPPED, codes.PASS, NONE, 0)


@kernel
def _end_turn(state: State) -> None:
    state.phase = TURN
    state.chaining = False
    _next_seat(state)
    while state.skipping >> state.seat & 1:
        _serve_skip(state)
        _next_seat(state)


@kernel
def discard(table: Table, tile: int) -> None:
    """Take a tile from the player to move, in view of everyone."""
    remove_tile(table, table.hands[table.seat], tile)
    add_tile(table, table.played, tile)
    table.stuck = 0


@kernel
def extend_train(table: Table, train: Seat, tile: int, far: int) -> None:
    table.inner[train] = table.ends[train]
    table.ends[train] = far
    table.lengths[train] += 1
    table.started |= 1 << train
    table.laid[table.laid_count] = tile
    table.laid_on[table.laid_count] = train
    table.last_laid[train] = table.laid_count
    table.laid_count += 1


@kernel
def _lower_marker(table: Table, train: Seat) -> None:
    comes_down = (table.rules.marker_down == _MARKER_ANY_TRAIN) | (train == table.seat)
    table.marked &= ~(comes_down << table.seat)


@kernel
def _needs_cover(table: Table, pip: int) -> bool:
    all_on_table = count_bits(table.played.fits[pip]) > table.rules.max_pip
    return not (table.rules.dead_double == _DEAD_RELEASED and all_on_table)


@kernel
def _place(state: State, move: int) -> bool:
    """Lay a numbered tile or a Wild. Returns whether the turn is over."""
    train, far = absolute_train(state, get(move, codes.TRAIN)), get(move, codes.FAR)
    if state.rules.first_turn == _FIRST_TURN_CHAIN:
        state.chaining |= (train == state.seat) & (state.lengths[train] == 0)
    _lower_marker(state, train)
    extend_train(state, train, get(move, codes.TILE), far)
    knowledge.after_new_end(state, train, True)
    record(state, journal.PLACED, move, NONE, state.move_count)
    if far == get(move, codes.NEAR) and _needs_cover(state, far):
        state.open_double, state.phase = train, COVER
        return False
    state.open_double, state.phase = NONE, EXTRA
    return not state.chaining


@kernel
def _is_out(table: Table) -> bool:
    if table.hands[table.seat].size:
        return False
    return table.rules.out_on_double != 0 or table.phase != COVER or table.boneyard == 0


@kernel
def _play_tile(state: State, move: int) -> bool:
    """Place a tile or play a word. Returns whether the turn is over."""
    discard(state, get(move, codes.TILE))
    knowledge.after_play(state, move)
    if codes.is_placement(move):
        turn_over = _place(state, move)
    else:
        record(state, journal.PLAYED_WORD, move, apply_word(state, move), state.move_count)
        turn_over = True
    if _is_out(state):
        end_round(state, state.seat)
        return False
    return turn_over


@kernel
def _draw(state: State) -> int:
    tile = draw_in_play(state, state.seat)
    knowledge.after_draw(state, state.seat)
    state.phase = DRAWN if state.phase == TURN else COVER_DRAWN
    record(state, journal.DREW, codes.PASS | put(codes.TILE, tile), NONE, state.move_count)
    return tile


@kernel
def _must_pass_again(state: State, drawn: int) -> bool:
    """A short cut, for speed alone: listing the moves after this draw would give just a pass."""
    if state.asks_forced:
        return False
    might_play = end_bits(drawn) & (state.wanted | 1 << WORD_ROW)
    return (might_play == 0) & (state.move_count == 1)


@kernel
def _raise_marker(state: State) -> bool:
    """Raise the mover's marker. Returns False if that blocks the round."""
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
def _may_draw(table: Table) -> bool:
    if table.phase == COVER:  # an empty hand here has not gone out on its double
        return table.rules.own_double == _DOUBLE_DRAW or table.hands[table.seat].size == 0
    return table.phase == TURN


@kernel
def _just_stops(table: Table) -> bool:
    """Whether a pass ends the turn with no draw and no marker."""
    if table.phase == COVER:
        return table.rules.own_double == _DOUBLE_ANNOUNCE and not _may_draw(table)
    return table.phase == EXTRA


@kernel
def _pass(state: State) -> bool:
    """Stop, draw or raise the marker. Returns whether the turn is over."""
    if state.phase != EXTRA:
        knowledge.after_pass(state)
    if _just_stops(state):
        record(state, journal.PASSED, codes.PASS, NONE, state.move_count)
        return True
    if _may_draw(state) & (state.boneyard > 0):
        if not _must_pass_again(state, _draw(state)):
            return False
        knowledge.after_pass(state)
    return _raise_marker(state)


@kernel
def apply_move(state: State, move: int) -> None:
    """Make one of the moves that `list_moves` has just listed."""
    if _pass(state) if move == codes.PASS else _play_tile(state, move):
        _end_turn(state)

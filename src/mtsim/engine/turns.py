"""A turn: playing a tile or passing, and what follows. engine.words has what each word does."""

from mtsim._jit.kernels import count_bits, kernel, separate_kernel
from mtsim.engine import codes, journal, knowledge
from mtsim.engine.codes import get, put
from mtsim.engine.doubles import pass_doubles_on, requeue
from mtsim.engine.hands import add_tile, draw_in_play, end_bits, remove_tile
from mtsim.engine.journal import record, record_gain
from mtsim.engine.seats import absolute_seat, absolute_train, highest_total, wrapped
from mtsim.engine.state import COVER, COVER_DRAWN, DRAWN, EXTRA, ROUND_OVER, TURN, State, Table
from mtsim.engine.words import begin_word, carry_out, choose_gift
from mtsim.rules.switches import option
from mtsim.rules.tiles import NONE, WORD_ROW, Seat

_FIRST_TURN_CHAIN = option("first_turn", "chain")
_MARKER_ANY_TRAIN = option("marker_down", "any_train")
_DOUBLE_ANNOUNCE, _DOUBLE_DRAW = option("own_double", "announce"), option("own_double", "draw")
_DEAD_RELEASED, _ANYWHERE = option("dead_double", "released"), option("after_double", "anywhere")


@kernel
def end_round(table: Table, winner: Seat) -> None:
    """Everyone scores what they hold. `winner` is NONE if the round is blocked."""
    table.phase = ROUND_OVER
    table.winner = winner
    for seat in range(0 if table.blind else table.players):
        table.totals[seat] += table.hands[seat].points
    table.earlier_turns += table.turn
    out_of_time = 0 < table.rules.turn_limit <= table.earlier_turns
    reached = 0 < table.rules.target_score <= highest_total(table)
    table.over = out_of_time or reached or table.round == table.rules.rounds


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
def _draw_owed(state: State) -> None:
    for _ in range(min(state.owes[state.seat], state.boneyard)):
        knowledge.after_draw(state, state.seat)
        record_gain(state, state.seat, draw_in_play(state, state.seat), NONE)
    state.owes[state.seat] = 0
    state.owing ^= 1 << state.seat


@kernel
def _end_turn(state: State) -> None:
    state.phase = TURN
    state.chaining = False
    if state.other_doubles | (state.rules.others_cover == 0):
        pass_doubles_on(state)
    _next_seat(state)
    if (state.skipping | state.owing) >> state.seat & 1:
        while state.skipping >> state.seat & 1:
            _serve_skip(state)
            _next_seat(state)
        if state.owing >> state.seat & 1:
            _draw_owed(state)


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
def _is_free_to_roam(table: Table) -> bool:
    """Whether this turn began with no double open, and is no opening and no first chain."""
    return table.open_double == NONE and table.phase != EXTRA and not table.chaining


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
    is_open = far == get(move, codes.NEAR) and _needs_cover(state, far)
    roams = state.rules.after_double == _ANYWHERE and _is_free_to_roam(state)
    if roams:
        requeue(state, train, is_open)
    if is_open:
        state.open_double, state.phase = NONE if roams else train, COVER
        return False
    state.open_double, state.phase = NONE, EXTRA
    return not state.chaining


@kernel
def _is_out(table: Table) -> bool:
    if table.hands[table.seat].size:
        return False
    return table.rules.out_on_double != 0 or table.phase != COVER or table.boneyard == 0


@separate_kernel
def _finish_word(state: State) -> bool:
    """Carry out the effects that are left. Returns whether the turn is over."""
    if not carry_out(state):
        return False
    for place in range(state.players):
        if not state.hands[absolute_seat(state, place)].size:
            end_round(state, absolute_seat(state, place))
            return False
    if state.plays_again:  # so that the next seat is this one
        state.seat, state.plays_again = wrapped(state, state.seat - state.direction), False
    return True


@kernel
def _play_tile(state: State, move: int) -> bool:
    """Place a tile, play a word, or choose a tile for one. Returns whether the turn is over."""
    if codes.move_kind(move) == codes.GIVE:
        choose_gift(state, move)
    else:
        discard(state, get(move, codes.TILE))
        knowledge.after_play(state, move)
        if codes.is_placement(move):
            turn_over = _place(state, move)
            if _is_out(state):
                end_round(state, state.seat)
                return False
            return turn_over
        begin_word(state, move)
    return _finish_word(state)


@kernel
def _draw(state: State) -> int:
    tile = draw_in_play(state, state.seat)
    knowledge.after_draw(state, state.seat)
    is_first = (state.phase == TURN) | (state.phase == COVER)
    state.draws_left = (state.rules.draws if is_first else state.draws_left) - 1
    state.phase = DRAWN if state.phase <= DRAWN else COVER_DRAWN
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
    return (table.phase == TURN) | (table.draws_left > 0)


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
    while _may_draw(state) & (state.boneyard > 0):
        if not _must_pass_again(state, _draw(state)):
            return False
        knowledge.after_pass(state)
    return _raise_marker(state)


@kernel
def apply_move(state: State, move: int) -> None:
    """Make one of the moves that `list_moves` has just listed."""
    if _pass(state) if move == codes.PASS else _play_tile(state, move):
        _end_turn(state)

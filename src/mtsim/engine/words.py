"""Carrying out a word's effects. Wild is placed like a numbered tile, so it is in engine.turns."""

from mtsim._jit.kernels import highest_bit, kernel, lowest_bit
from mtsim.engine import codes, journal, knowledge
from mtsim.engine.codes import bits_of
from mtsim.engine.hands import draw_in_play
from mtsim.engine.journal import record
from mtsim.engine.legal import TILES_TO_TWIST
from mtsim.engine.seats import absolute_train, all_seats, wrapped
from mtsim.engine.state import MOVES_TILES, ONE_ROW, TAKES_A_GIFT, State, Table
from mtsim.engine.transfers import has_trait, move_tiles, note_gain
from mtsim.rules.effects import AMOUNT, EFFECT_BITS, VERB, WHO, Verb, Who
from mtsim.rules.tiles import FIRST_WORD, MEXICAN, NONE, Seat

_DRAW, _OWE, _SKIP, _MARK, _UNMARK, _TWIST, _, _, _, _DERAIL, _REVERSE, _PLAY_AGAIN = map(int, Verb)
_TARGET, _YOU, _NEXT, _OTHERS, _, _, _ALL_TRAINS, _ = map(int, Who)


@kernel
def effects_of(table: Table, move: int) -> int:
    """The packed effects of a move: none, for a word that moves tiles and has no aim."""
    if codes.move_kind(move) in (codes.PLACE, codes.PASS, codes.GIVE):
        return 0
    word = table.rules.words[codes.get(move, codes.TILE) - FIRST_WORD]
    is_aimed = bits_of(move, codes.TARGET) | bits_of(move, codes.LEFTWARD)
    return word.effects if is_aimed or not word.traits & MOVES_TILES else 0


@kernel
def _subjects(table: Table, who: int) -> int:
    """A bit for each seat or train, counted from the word's player."""
    if who == _TARGET:
        return 1 << codes.get(table.word_move, codes.TARGET)
    if who == _YOU:
        return 1
    if who == _NEXT:
        return 1 << wrapped(table, table.direction)
    return all_seats(table) & ~((1 | 1 << table.rules.partner) * (who == _OTHERS))


@kernel
def _twist(table: Table, train: Seat) -> None:
    table.ends[train], table.inner[train] = table.inner[train], table.ends[train]
    knowledge.after_new_end(table, train, False)


@kernel
def _affect(state: State, verb: int, seat: Seat, amount: int) -> None:
    if verb == _DRAW:
        for _ in range(min(amount, state.boneyard)):
            knowledge.after_draw(state, seat)
            note_gain(state, seat, draw_in_play(state, seat), NONE)
    elif verb == _OWE:
        state.owes[seat] += amount
        state.owing |= 1 << seat
    elif verb == _SKIP:
        state.skips[seat] += amount
        state.skipping |= 1 << seat
    elif verb in (_MARK, _UNMARK):
        state.marked = state.marked & ~(1 << seat) | (verb == _MARK) << seat
    elif state.lengths[seat] >= TILES_TO_TWIST:
        _twist(state, seat)


@kernel
def _swap_last_tiles(table: Table, one: Seat, other: Seat) -> None:
    table.ends[one], table.ends[other] = table.ends[other], table.ends[one]
    table.inner[one], table.inner[other] = table.inner[other], table.inner[one]
    here, there = table.last_laid[one], table.last_laid[other]
    table.laid[here], table.laid[there] = table.laid[there], table.laid[here]
    knowledge.after_new_end(table, one, False)
    knowledge.after_new_end(table, other, False)


@kernel
def _derail(table: Table, has_mexican: bool) -> None:
    """Swapping one train with each of the others in turn moves every last tile along by one."""
    started = table.started & (all_seats(table) | has_mexican << MEXICAN)
    if not started:
        return
    first, others = lowest_bit(started), started & (started - 1)
    is_leftward = codes.get(table.word_move, codes.LEFTWARD)
    while others:
        train = lowest_bit(others) if is_leftward else highest_bit(others)
        others ^= 1 << train
        _swap_last_tiles(table, first, train)


@kernel
def _apply_effect(state: State, effect: int) -> bool:
    """Returns False if a seat must first choose a tile."""
    verb, who = bits_of(effect, VERB), bits_of(effect, WHO)
    if verb <= _TWIST:
        subjects = _subjects(state, who)
        while subjects:
            seat = absolute_train(state, lowest_bit(subjects))
            _affect(state, verb, seat, bits_of(effect, AMOUNT))
            subjects &= subjects - 1
    elif verb == _DERAIL:
        _derail(state, who == _ALL_TRAINS)
    elif verb == _REVERSE:
        state.direction = -state.direction
    elif verb == _PLAY_AGAIN:
        state.plays_again = True
    else:
        return move_tiles(state, verb, who)
    return True


@kernel
def begin_word(state: State, move: int) -> None:
    """Take up a word that has left its player's hand."""
    state.word_move, state.word_seat, state.got = move, state.seat, NONE
    state.effects_left = effects_of(state, move)
    if has_trait(state, TAKES_A_GIFT):
        knowledge.before_a_gift(state)
    if not has_trait(state, ONE_ROW):
        record(state, journal.PLAYED_WORD, move, NONE, state.move_count)


@kernel
def choose_gift(state: State, move: int) -> None:
    """Note the tile that the seat to move hands over, and go back to the word's player."""
    record(state, journal.GAVE, move, NONE, state.move_count)
    state.gifts[state.seat] = codes.get(move, codes.TILE)
    state.chosen |= 1 << state.seat
    state.seat = state.word_seat


@kernel
def carry_out(state: State) -> bool:
    """Apply the word's remaining effects. Returns False if a seat must first choose a tile."""
    while state.effects_left:
        if not _apply_effect(state, state.effects_left):
            return False
        state.effects_left >>= EFFECT_BITS
    if has_trait(state, ONE_ROW):
        record(state, journal.PLAYED_WORD, state.word_move, state.got, state.move_count)
    state.word_move = state.word_seat = 0
    return True

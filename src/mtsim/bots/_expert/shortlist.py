"""A small network's first guess at each move, which decides the few that are worth valuing.

It looks at cues that need no trial of the move. Moves are listed by word and then by place, and
each place has the same details, so the sums for one group of cues serve several moves.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim import MEXICAN, NONE, Kind, Move, View, Weights, Word, high_end, is_word, low_end
from mtsim.bots._expert.board import count_words, fewest_turns
from mtsim.bots._expert.records import (
    CUE_LAYER,
    CUES,
    CUES_IN_NOTE,
    DETAILS,
    LINK_CUES,
    PLACE_CUES,
    TABLE_CUES,
    TILE_CUES,
    TRAITS,
    WILD_KIND,
    WORD_CUES,
    Record,
    bit_total,
    first_bit,
    put,
    put_one_of,
)
from mtsim.bots._expert.traits import USUAL_TRAITS, add_traits

_FAR_OFF = 12
_WORD_START: int = TABLE_CUES
_PLACE_START: int = _WORD_START + WORD_CUES
_TILE_START: int = _PLACE_START + PLACE_CUES
_LINK_START: int = _TILE_START + TILE_CUES
_END_CUES, _LOSS_CUES = 11, 7
_KEY_BITS = 10
#: In a larger hand, the search for a chain costs more than valuing a few more moves.
_MOST_SEARCHED = 12
_HALF: int = CUE_LAYER // 2
_NO_SUMS = np.zeros(CUE_LAYER, np.float32)


def _cue_adder(start: int, count: int) -> Callable[[Any, Any, Record, Any], None]:
    def add_cues(total: Any, earlier: Any, context: Record, rows: Any) -> None:
        """`total` gets the `earlier` sums, and this group's rows each times its cue."""
        if rows.shape[1] != CUE_LAYER:
            return
        for unit in range(CUE_LAYER):
            even, odd = earlier[unit], np.float32(0)
            for cue in range(start, start + count, 2):
                even += context.inputs[cue] * rows[cue, unit]
                odd += context.inputs[cue + 1] * rows[cue + 1, unit]
            total[unit] = even + odd

    return add_cues


_add_table = _cue_adder(0, TABLE_CUES)
_add_word = _cue_adder(_WORD_START, WORD_CUES)
_add_place = _cue_adder(_PLACE_START, PLACE_CUES)
_add_tile = _cue_adder(_TILE_START, TILE_CUES)
_add_linked_tile = _cue_adder(_TILE_START, TILE_CUES + LINK_CUES)


def guess_at_moves(
    context: Record,
    model: Weights,
    view: View,
    moves: Sequence[Move],
    guesses: NDArray[np.float64],
    notes: NDArray[np.float32],
    is_noted: bool,
) -> None:
    """Give each move about the logarithm of its chance to be the best, plus some constant."""
    rows, word, place, in_place = model.cue_first, (NONE, NONE), (NONE, NONE, NONE), 0
    _table_cues(context, view)
    _add_table(context.by_table, model.cue_bias, context, rows)
    for slot in range(DETAILS):
        context.detail_keys[slot] = NONE
    for index in range(len(moves)):
        move = moves[index]
        is_played = move.kind != Kind.PLACE and move.kind != Kind.GIVE
        this_word = int(move.kind), move.tile * is_played
        this_place = move.train, move.target, move.direction
        if this_word != word:
            _word_cues(context, move)
            _add_word(context.by_word, context.by_table, context, rows)
        if this_word != word or this_place != place:
            _place_cues(context, view, move)
            _add_place(context.by_place, context.by_word, context, rows)
            in_place = 0
        tile, slot = move.gave if is_played else move.tile, in_place & DETAILS - 1
        key = (tile - NONE << _KEY_BITS | move.far - NONE) << 1 | move.is_double
        if context.detail_keys[slot] != key or move.kind == Kind.PLACE or is_noted:
            context.detail_keys[slot], context.written = key, _TILE_START
            _end_cues(context, move)
            _loss_cues(context, view, tile)
            if move.kind == Kind.PLACE:
                _link_cues(context, view, move)
                _add_linked_tile(context.by_detail[slot], _NO_SUMS, context, rows)
            else:
                _add_tile(context.by_detail[slot], _NO_SUMS, context, rows)
        guesses[index] = _output(context, context.by_detail[slot], model.cue_last)
        word, place, in_place = this_word, this_place, in_place + 1
        for cue in range(CUES if is_noted else 0):
            is_used = cue < _LINK_START or move.kind == Kind.PLACE
            notes[index, CUES_IN_NOTE + cue] = context.inputs[cue] if is_used else 0


def _output(context: Record, by_detail: Any, weights: Any) -> float:
    """Summed in halves, which is quick, and the same order on every processor."""
    sums, by_place, zero = context.second, context.by_place, np.float32(0)
    for unit in range(_HALF):
        one = max(by_place[unit] + by_detail[unit], zero) * weights[unit]
        other = max(by_place[_HALF + unit] + by_detail[_HALF + unit], zero) * weights[_HALF + unit]
        sums[unit] = one + other
    for unit in range(4):
        sums[_HALF + unit] = (sums[unit] + sums[unit + 4]) + (sums[unit + 8] + sums[unit + 12])
    return float((sums[_HALF] + sums[_HALF + 1]) + (sums[_HALF + 2] + sums[_HALF + 3]))


def _table_cues(context: Record, view: View) -> None:
    board, shape = context.now, context.shapes[0]
    words, fewest = count_words(board), min(fewest_turns(context, board), _FAR_OFF)
    context.fewest, context.written = fewest, 0
    size, needed = board.sizes[0], shape.turns + shape.rest_tiles + words
    points = (shape.points + board.word_points) * context.per_unit
    put(context, (min(size, 20) * 0.1, 2 / (1 + size), min(points * 0.01, 4), shape.turns * 0.2))
    put(context, (min(shape.rest_tiles, 8) * 0.3, 1.0 * (shape.rest_tiles == 0)))
    put(context, (shape.breaks * 0.3, fewest * 0.2, 1 / fewest))
    put(context, (max(-4, min(4, fewest - needed)) * 0.3, min(words, 6) * 0.4))
    put(context, (min(board.words[WILD_KIND], 4) * 0.7, 1.0 * board.markers[0]))
    put(context, (min(board.boneyard, 30) * 0.04, 1.0 * (board.open_double != NONE)))
    put(context, (context.unseen[shape.end] * 0.2, 1.0 * (shape.length == 0)))
    put(context, (3 / (context.players - 1) - 1, 1.0 * (context.chains and board.lengths[0] == 0)))
    put(context, (1.0 * (view.rules.own_double != "announce"),))
    spare, waiting = 0, board.outlets[0]
    while waiting:
        spare += bit_total(shape.rest[first_bit(waiting)])
        waiting &= waiting - 1
    put(context, (min(spare, 4) * 0.5, min(bit_total(board.fits[shape.end]), 3) * 0.5))
    put(context, (min(shape.hardness, 4), min(shape.rest_points * context.per_unit * 0.03, 4)))


def _word_cues(context: Record, move: Move) -> None:
    """What is played: a numbered tile, a word, a gift or nothing."""
    kind, context.written = move.kind, _WORD_START
    is_a_word = kind != Kind.GIVE and kind != Kind.PASS and kind != Kind.PLACE
    place = move.tile - Word.SKIP if is_a_word else 0
    points = min(move.points * context.per_unit * 0.03, 6.0) * is_a_word
    is_unusual = is_a_word and context.unusual >> place & 1 == 1
    put(context, (1.0 * (kind == Kind.PLACE), 1.0 * (kind == Kind.WILD), 1.0 * (kind == Kind.GIVE)))
    put(context, (1.0 * (kind == Kind.PASS), points, points / context.fewest))
    burden = context.burdens[place] * 0.3 if is_unusual else 0.0
    put(context, (1.0 * (is_a_word and context.now.copies[place] > 1), burden))
    usual = context.kinds[place] if is_a_word else WILD_KIND
    for trait in range(TRAITS):
        context.inputs[_PLACE_START - TRAITS + trait] = USUAL_TRAITS[usual, trait]
    context.written = _PLACE_START
    if is_unusual:
        add_traits(context, place, 1.0)


def _place_cues(context: Record, view: View, move: Move) -> None:
    """Whose train it goes on, or at whom it is aimed."""
    board, context.written = context.now, _PLACE_START
    place = move.target if move.train == NONE else move.train
    if place == NONE:  # the neighbour from whom tiles, or the turn, would come to me
        side = board.direction if move.direction == NONE else move.direction
        place = context.players - 1 if side == 1 else 1
    put(context, (1.0 * (place == MEXICAN), context.unseen[board.ends[place]] * 0.2))
    if place == MEXICAN:
        put_one_of(context, NONE, PLACE_CUES - 2)
    else:
        _seat_cues(context, view, place)


def _seat_cues(context: Record, view: View, seat: int) -> None:
    board, shape = context.now, context.shapes[0]
    end, inner = board.ends[seat], max(board.inner_ends[seat], 0)
    size, is_rival = min(max(board.sizes[seat], 1), 15), seat != 0 and seat != context.partner
    following = 1 if board.direction == 1 else context.players - 1
    turns_off = seat if board.direction == 1 or seat == 0 else context.players - seat
    rivalry = context.rivalry[seat] * is_rival
    put(context, (1.0 * (seat == 0), 1.0 * (seat == context.partner), size * 0.1, is_rival / size))
    put(context, (1.0 * (size <= context.fewest), rivalry, rivalry / size))
    put(context, (1.0 * (seat == following), turns_off / context.players))
    put(context, (1 / max(board.sizes[following], 1), 1.0 * board.markers[seat]))
    put(context, (min(board.skips[seat], 2) * 1.0, 1.0 * (board.lengths[seat] == 0)))
    put(context, (1.0 * view.lacks(seat, end), 1.0 * (board.laid_by[seat] == seat)))
    put(context, (context.unseen[inner] * 0.2, min(shape.reach[end], 8) * 0.25))
    put(context, (min(shape.reach[inner], 8) * 0.25 * (seat == 0),))


def _end_cues(context: Record, move: Move) -> None:
    """The number that a placed tile leaves open."""
    if move.train == NONE:
        put_one_of(context, NONE, _END_CUES)
        return
    board, shape, far = context.now, context.shapes[0], move.far
    is_wild = move.kind == Kind.WILD
    others = ~(1 - is_wild << move.near)
    fits, spare = bit_total(board.fits[far] & others), bit_total(shape.rest[far] & others)
    covers = (fits + board.words[WILD_KIND] - is_wild > 0) * move.is_double
    put(context, (min(fits, 4) * 0.5, 1.0 * (fits == 0), min(spare, 3) * 0.5, 1.0 * (fits & 1)))
    put(context, (min(shape.reach[far], 8) * 0.25, min(shape.rest_reach[far], 8) * 0.25))
    put(context, (context.unseen[far] * 0.2, 1.0 * move.is_double, 1.0 * covers))
    put(context, (1.0 * ((board.fits[far] & others) >> far & 1), far * 0.1))


def _loss_cues(context: Record, view: View, tile: int) -> None:
    """The tile that leaves my hand, besides any word that is played."""
    if tile == NONE:
        put_one_of(context, NONE, _LOSS_CUES)
        return
    is_numbered, chain, cut = not is_word(tile), view.best_chain(context.shapes[0].end), 0
    high, low = (high_end(tile), low_end(tile)) if is_numbered else (0, 0)
    for index in range(len(chain)):
        cut += (len(chain) - index) * (chain[index] == tile)
    points = min(view.points(tile) * context.per_unit * 0.05, 6.0)
    ways = (context.unseen[high] + context.unseen[low]) * 0.1 * is_numbered
    put(context, (points, 1.0 * (cut > 0), min(cut, 8) * 0.25, 1.0 * (cut == max(len(chain), 1))))
    put(context, (ways, 1.0 * is_numbered * (high == low), 1.0 - is_numbered + (tile == Word.WILD)))


def _link_cues(context: Record, view: View, move: Move) -> None:
    """What a numbered tile does to my chain, and to those who must match it."""
    board, shape, near, far = context.now, context.shapes[0], move.near, move.far
    is_own, chain = move.train == 0, view.best_chain(shape.end)
    length = shape.length - is_own
    is_first = is_own and length >= 0 and chain[0] == move.tile
    is_sure = is_first or (not is_own and shape.rest[near] >> far & 1 == 1)
    if not is_sure and shape.tiles <= _MOST_SEARCHED:
        length, is_sure = view.chain_length(far if is_own else shape.end, move.tile), True
    lost, others = shape.length - length, board.fits[near] & ~(1 << far)
    put(context, (min(lost, 6) * 0.5, 1.0 * (is_sure and lost == is_own), 1.0 * (length == 0)))
    put(context, (1.0 * is_first, 1.0 - is_sure, 1.0 * (others == 0), 1.0 * (others >> near & 1)))
    fits, spare = (
        bit_total(board.fits[near] & ~(1 << near)),
        bit_total(shape.rest[near] & ~(1 << near)),
    )
    put(context, (min(fits, 5) * 0.4, 1.0 * (fits & 1), 1.0 * (spare & 1)))
    put(context, (min(shape.rest_reach[near], 8) * 0.25, 1.0 * (near == shape.end and not is_own)))
    scarcity = 1 / (1 + context.unseen[far])
    put(context, (scarcity, 2 * scarcity * move.is_double, context.unseen[near] * 0.2))
    put(context, (2 / (1 + context.unseen[near] + context.unseen[far]),))

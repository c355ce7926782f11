"""A small network's first guess at each move, which decides the few that are worth valuing.

It looks at cues that need no trial of the move. Moves are listed by word and then by place, and
each place has the same details, so the sums for one group of cues serve several moves.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim import MEXICAN, NONE, Kind, Move, View, Weights, Word, high_end, is_word, low_end
from mtsim.bots._expert.records import (
    A_WILD,
    CUE_LAYER,
    CUES,
    DETAILS,
    KINDS,
    LINK_CUES,
    NOTE_SIZE,
    PLACE_CUES,
    TABLE_CUES,
    TILE_CUES,
    TRAITS,
    WILD_KIND,
    WORD_CUES,
    Record,
    bit_total,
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
_CUES_IN_NOTE: int = NOTE_SIZE - CUES
_KEY_BITS = 16
_NO_SUMS = np.zeros(CUE_LAYER, np.float32)


def _cue_adder(start: int, count: int) -> Callable[[Any, Any, Record, Any], None]:
    def add_cues(total: Any, earlier: Any, context: Record, rows: Any) -> None:
        """`total` gets the `earlier` sums, and this group's rows each times its cue."""
        if rows.shape[1] != CUE_LAYER:
            return
        for unit in range(CUE_LAYER):
            total[unit] = earlier[unit]
        for cue in range(start, start + count, 2):
            x, y = context.inputs[cue], context.inputs[cue + 1]
            for unit in range(CUE_LAYER):
                total[unit] += x * rows[cue, unit] + y * rows[cue + 1, unit]

    return add_cues


_add_table = _cue_adder(0, TABLE_CUES)
_add_word = _cue_adder(_WORD_START, WORD_CUES)
_add_place = _cue_adder(_PLACE_START, PLACE_CUES)
_add_tile = _cue_adder(_TILE_START, TILE_CUES)
_add_link = _cue_adder(_LINK_START, LINK_CUES)


def guess_at_moves(
    context: Record,
    model: Weights,
    view: View,
    moves: Sequence[Move],
    guesses: NDArray[np.float64],
    notes: NDArray[np.float32],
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
        if context.detail_keys[slot] != key or move.kind == Kind.PLACE or len(notes):
            context.detail_keys[slot], context.written = key, _TILE_START
            _end_cues(context, move)
            _loss_cues(context, view, tile)
            _add_tile(context.by_detail[slot], _NO_SUMS, context, rows)
            if move.kind == Kind.PLACE:
                _link_cues(context, view, move)
                _add_link(context.by_detail[slot], context.by_detail[slot], context, rows)
        guesses[index] = _output(context, context.by_detail[slot], model.cue_last)
        word, place, in_place = this_word, this_place, in_place + 1
        for cue in range(CUES if len(notes) else 0):
            is_used = cue < _LINK_START or move.kind == Kind.PLACE
            notes[index, _CUES_IN_NOTE + cue] = context.inputs[cue] if is_used else 0


def _output(context: Record, by_detail: Any, weights: Any) -> float:
    sums = context.second
    for unit in range(CUE_LAYER):
        sums[unit] = max(context.by_place[unit] + by_detail[unit], np.float32(0)) * weights[unit]
    return (
        _sum_of_four(sums, 0)
        + _sum_of_four(sums, 4)
        + _sum_of_four(sums, 8)
        + _sum_of_four(sums, 12)
    )


def _sum_of_four(sums: Any, start: int) -> float:
    """In the same order on every processor."""
    return float((sums[start] + sums[start + 1]) + (sums[start + 2] + sums[start + 3]))


def _table_cues(context: Record, view: View) -> None:
    board, shape, words, fewest = context.now, context.shapes[0], 0, _FAR_OFF
    for kind in range(KINDS):
        words += board.words[kind]
    for seat in range(1, context.players):
        fewest = min(fewest, max(board.sizes[seat] + board.skips[seat], 1))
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
    if not is_first and (is_own or shape.rest[near] >> far & 1 == 0):
        length = view.chain_length(far if is_own else shape.end, move.tile)
    lost = shape.length - length
    put(context, (min(lost, 6) * 0.5, 1.0 * (lost == is_own), 1.0 * (length == 0)))
    others = ~(1 << far)
    spare = min(bit_total(shape.rest[near] & others), 3)
    put(context, (spare * 0.5, 1.0 * (board.fits[near] & others == 0), 1.0 * (far == shape.tail)))
    following = 1 if board.direction == 1 else context.players - 1
    owner_lacks = 0 < move.train < MEXICAN and view.lacks(move.train, far)
    put(context, (1.0 * owner_lacks, 1.0 * view.lacks(following, far)))
    scarcity = 2 / (1 + context.unseen[far] + context.unseen[A_WILD])
    put(context, (scarcity * move.is_double, 2 / (1 + context.unseen[near] + context.unseen[far])))

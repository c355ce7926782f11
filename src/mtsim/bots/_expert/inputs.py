"""A board as a row of numbers, each of about unit size. The factors here only set that size.

Any change to this file needs new weights.
"""

from typing import Any

from mtsim import MEXICAN, NONE, View, Word, high_end, is_word, low_end
from mtsim.bots._expert.beliefs import guess
from mtsim.bots._expert.records import (
    A_WILD,
    A_WORD,
    AMPLE_WAYS,
    DERAIL_PLACE,
    KNOWN_WORDS,
    PADDED_INPUTS,
    SLOTS,
    TWIST_PLACE,
    WILD_PLACE,
    Record,
    bit_total,
    first_bit,
)

_SLOT_INPUTS, _DOUBLE_INPUTS = 29, 8
_FAR_OFF = 99
_LAST_START = PADDED_INPUTS - 1


def _put(context: Record, values: Any) -> None:
    start = context.written & _LAST_START
    for index in range(len(values)):
        context.inputs[start + index] = values[index]
    context.written = start + len(values)


def _put_one_of(context: Record, value: int, count: int) -> None:
    """1 in place `value` and 0 in the others."""
    start = context.written & _LAST_START
    for index in range(count):
        context.inputs[start + index] = value == index
    context.written = start + count


def describe_rules(context: Record, view: View) -> None:
    """Write the inputs that stay the same from move to move."""
    rules = view.rules
    _put(
        context,
        (1.0, 3 / (context.players - 1) - 1, (context.numbers - 13) * 0.2, 1 / context.unit - 1),
    )
    _put_one_of(context, context.players - 2, 2)
    _put(
        context, (1.0 - context.starts_others, 1.0 * context.starts_own_first, 1.0 * context.chains)
    )
    _put(
        context,
        (1.0 - context.mexican_waits, 1.0 - context.lowers_anywhere, 1.0 * context.releases),
    )
    _put(context, (1.0 * (rules.own_double == "mark"), 1.0 * (rules.own_double == "draw")))
    _put(context, (1.0 - rules.out_on_double, 1.0 - rules.must_play_words))
    _put(context, (1.0 * rules.skip_blocks_train, context.mean_points * 0.2 - 3))
    for place in range(KNOWN_WORDS):
        _put(context, (context.unseen_words[place] * 0.5,))
    _put(
        context,
        (1.0 - context.has_mexican, context.wild_points * 0.02 / context.unit - 1),
    )
    context.rule_inputs = context.written


def describe_board(context: Record, board: Record, shape: Record, view: View) -> None:
    context.written = context.rule_inputs
    words, word_points = 0, board.word_points
    for place in range(KNOWN_WORDS):
        words += board.words[place]
    unknown = board.sizes[0] - words - shape.tiles
    turns_needed = shape.turns + shape.rest_tiles + words + unknown
    points = (shape.points + word_points) / context.unit
    _my_hand(context, board, shape, words, word_points / context.unit, unknown)
    _my_chain(context, board, shape, turns_needed, unknown)
    _my_outlets(context, board, shape, words)
    _my_leftovers(context, shape)
    _the_table(context, board, view)
    _the_race(context, board, shape, turns_needed, points)
    _the_opponents(context, board, shape, view, points)


def _my_hand(
    context: Record, board: Record, shape: Record, words: int, word_points: float, unknown: int
) -> None:
    size, wilds = board.sizes[0], board.words[WILD_PLACE]
    _put_one_of(context, size, 7)
    _put(
        context,
        (size * 0.1, 2 / (1 + size), shape.points * 0.015 / context.unit, word_points * 0.02),
    )
    for place in range(KNOWN_WORDS):
        _put(context, (1.0 * board.words[place],))
    wild_points = wilds * context.wild_points / context.unit
    _put(
        context,
        (1.0 * (wilds > 1), 1.0 * (words > 0), 1.0 * (shape.tiles == 0), wild_points * 0.02),
    )
    _put(
        context,
        (1.0 * board.markers[0], 1.0 * board.skips[0], 1.0 * unknown, 1.0 * board.has_passed),
    )
    _put(context, (1.0 * (board.lengths[0] == 0), 1.0 * (board.lengths[0] >= 2)))
    doubles, numbers = bit_total(shape.doubles), bit_total(shape.numbers)
    _put(context, (doubles * 0.5, 1.0 * shape.bare_doubles, numbers * 0.15))


def _my_chain(context: Record, board: Record, shape: Record, needed: int, unknown: int) -> None:
    end, wilds, scale = shape.end, board.words[WILD_PLACE], 0.04 / context.unit
    _put_one_of(context, shape.turns, 4)
    _put_one_of(context, shape.rest_tiles, 5)
    _put_one_of(context, shape.breaks, 3)
    _put(context, (shape.length * 0.2, shape.turns * 0.2, needed * 0.1, 2 / (1 + needed)))
    _put(context, (shape.shed[0] * scale, shape.shed[1] * scale, shape.shed[2] * scale))
    _put(
        context,
        (shape.rest_tiles * 0.3, shape.rest_points * scale, shape.rest_heaviest * 2 * scale),
    )
    _put(context, (shape.rest_longest * 0.5, shape.breaks * 0.4, shape.groups * 0.5))
    _put(
        context,
        (shape.rest_breaks * 0.4, 1.0 * shape.rest_doubles, context.unseen[shape.tail] * 0.2),
    )
    bridges = wilds > 0 and shape.rest_tiles == shape.rest_longest
    _put(context, (1.0 * (shape.breaks + unknown <= wilds), 1.0 * bridges))
    _put(context, (1.0 * (board.fits[end] >> end & 1), min(bit_total(board.fits[end]), 3) * 0.5))
    _put(context, (context.unseen[end] * 0.2, 1 / (1 + context.unseen[end])))
    may_be_twisted = board.lengths[0] >= 2 and context.unseen_words[TWIST_PLACE] > 0
    twisted = shape.reach[board.inner_ends[0]] if may_be_twisted else 0
    _put(context, (1.0 * (twisted > 0), min(twisted, 8) * 0.25))
    at_once = board.plays_on * context.chains
    laid = at_once * (shape.points - shape.rest_points) * scale / 2
    _put(context, (1.0 * at_once, at_once * shape.length * 0.2, laid))


def _my_outlets(context: Record, board: Record, shape: Record, words: int) -> None:
    """What I could play on the other trains."""
    ends = waiting = board.outlets[0]
    fitting = spare = longest = unseen = 0
    while waiting:
        pip = first_bit(waiting)
        waiting &= waiting - 1
        fitting += bit_total(board.fits[pip])
        spare += bit_total(shape.rest[pip])
        longest, unseen = max(longest, shape.rest_reach[pip]), unseen + context.unseen[pip]
    is_stuck, mexican = fitting == 0 and board.fits[shape.end] == 0, board.ends[MEXICAN]
    _put(context, (bit_total(ends) * 0.5, min(fitting, 4) * 0.5, min(spare, 4) * 0.5, unseen * 0.1))
    _put(
        context, (1.0 * (spare > 0), longest * 0.5, 1.0 * is_stuck, 1.0 * (is_stuck and words == 0))
    )
    _put(context, (1.0 * (ends >> shape.end & 1), 1.0 * (ends >> shape.tail & 1)))
    _put(context, (context.unseen[mexican] * 0.2, min(bit_total(board.fits[mexican]), 3) * 0.5))
    _put(context, (1.0 * (ends >> mexican & 1), shape.rest_reach[mexican] * 0.5))
    _put(context, (1.0 * (shape.rest[mexican] >> mexican & 1),))


def _my_leftovers(context: Record, shape: Record) -> None:
    """How hard the tiles outside my chain will be to place."""
    scarcity = (AMPLE_WAYS - shape.fewest_ways) * 0.15
    _put(context, (shape.hardness, shape.hard_points * 0.1 / context.unit, scarcity))
    _put(context, (shape.rest_ways / (context.hidden + 1), 1.0 * shape.dead_doubles))


def _none(context: Record, board: Record, view: View, lane: int, seat: int) -> float:
    """The chance that `seat` holds no such tile."""
    if not context.guessed >> lane & 1:
        guess(context, view, lane)
    chance: float = context.holds_none[lane, seat]
    return chance * (1 - context.unseen[lane] / context.hidden) if board.takes_one[seat] else chance


def _the_table(context: Record, board: Record, view: View) -> None:
    left = board.boneyard
    _put(context, (left * 0.025, 1.0 * (left == 0), 2 / (1 + left), min(left, 12) * 0.1))
    if board.open_double == NONE:
        _put_one_of(context, NONE, _DOUBLE_INPUTS)
        return
    pip, nobody = board.ends[board.open_double], 1.0
    covers = context.unseen[pip] + context.unseen[A_WILD]
    for seat in range(1, context.players):
        nobody *= _none(context, board, view, pip, seat) * _none(context, board, view, A_WILD, seat)
    _put(
        context, (1.0, 1.0 * (board.open_double == 0), context.unseen[pip] * 0.2, 2 / (1 + covers))
    )
    draws = nobody * min(left, 40) * 0.1 / (1 + covers)
    _put(context, (1.0 * (context.unseen[pip] == 0), 1.0 * (covers == 0), nobody, draws))


def _the_race(context: Record, board: Record, shape: Record, needed: int, points: float) -> None:
    fewest = _FAR_OFF
    for seat in range(1, context.players):
        fewest = min(fewest, max(board.sizes[seat] + board.skips[seat], 1))
    lead = max(-4, min(4, fewest - needed))
    _put(context, (min(fewest, 12) * 0.2, 1 / fewest, lead * 0.4, 1.0 * (lead > 0)))
    _put(context, (points * 0.02 / fewest, shape.rest_points * 0.04 / context.unit / fewest))


def _choose_slots(context: Record, board: Record) -> None:
    """Pick the opponents to describe one by one. A slot that stays empty is 0."""
    opponents, middle, fewest = context.players - 1, 0, _FAR_OFF * _FAR_OFF
    for step in range(2, opponents):
        seat = step if board.direction == 1 else context.players - step
        if board.sizes[seat] + board.skips[seat] < fewest:
            middle, fewest = seat, board.sizes[seat] + board.skips[seat]
    following = 1 if board.direction == 1 else opponents
    context.slots[0], context.slots[1] = following, middle
    context.slots[2] = context.players - following if opponents > 1 else 0


def _the_opponents(
    context: Record, board: Record, shape: Record, view: View, points: float
) -> None:
    _choose_slots(context, board)
    threat = 0.0
    for slot in range(SLOTS):
        if context.slots[slot]:
            threat += _opponent(context, board, shape, view, context.slots[slot])
        else:
            _put_one_of(context, NONE, _SLOT_INPUTS)
    tiles = marked = skips = 0
    nearness = 0.0
    for seat in range(1, context.players):
        if seat != context.slots[0] and seat != context.slots[1] and seat != context.slots[2]:
            tiles, marked = tiles + board.sizes[seat], marked + board.markers[seat]
            skips += board.skips[seat]
            nearness += 1 / max(board.sizes[seat] + board.skips[seat], 1)
    _put(context, (threat, threat * points * 0.03))
    _put(context, (tiles * 0.3 / context.players, marked * 0.5, 1.0 * skips, nearness))


def _opponent(context: Record, board: Record, shape: Record, view: View, seat: int) -> float:
    """Write one opponent's inputs, and return the chance that they go out at once."""
    size, end = max(board.sizes[seat], 1), board.ends[seat]
    ends = waiting = board.outlets[seat] & ~(1 << end)
    none_elsewhere, none_own = 1.0, _none(context, board, view, end, seat)
    while waiting:
        none_elsewhere *= _none(context, board, view, first_bit(waiting), seat)
        waiting &= waiting - 1
    no_wild, no_word = (
        _none(context, board, view, A_WILD, seat),
        _none(context, board, view, A_WORD, seat),
    )
    stuck = none_elsewhere * none_own * no_wild * no_word
    if board.open_double != NONE:
        stuck = _none(context, board, view, board.ends[board.open_double], seat) * no_wild
    _put_one_of(context, size - 1, 3)
    _put(
        context,
        (size * 0.1, min(size, 7) * 0.25, 1.0 * board.markers[seat], 1.0 * board.skips[seat]),
    )
    _put(
        context,
        (none_own, none_elsewhere, stuck, _none(context, board, view, board.ends[MEXICAN], seat)),
    )
    _put(context, (2 * (1 - stuck) / size, 2 * (1 - none_own) / size, context.unseen[end] * 0.2))
    wilds, words = context.share[A_WILD, seat], context.share[A_WORD, seat]
    _put(context, (wilds * context.unseen[A_WILD], words * context.unseen[A_WORD] * 0.5))
    # A player who chose an end often holds a match, unless they have since played elsewhere.
    chose = 1.0 * (board.laid_by[seat] == seat and none_own < 1)
    _put(context, (chose, chose * 2 / size, min(board.plays_since[seat], 3) * 0.4))
    _my_hold_on(context, board, shape, view, seat)
    _their_gift(context, board, view, seat, ends | 1 << end)
    return 1 - stuck if size == 1 and board.skips[seat] == 0 else 0.0


def _my_hold_on(context: Record, board: Record, shape: Record, view: View, seat: int) -> None:
    """What I could do with that seat's train."""
    end, is_empty = board.ends[seat], board.lengths[seat] == 0
    spare = shape.rest_reach[end] if board.markers[seat] or is_empty else 0
    is_neighbour = seat == 1 or seat == context.players - 1
    derailed = shape.reach[end] if board.words[DERAIL_PLACE] and is_neighbour else 0
    twisted = 0.0
    if board.words[TWIST_PLACE] and board.lengths[seat] >= 2:
        twisted = _none(context, board, view, board.inner_ends[seat], seat)
    _put(context, (1.0 * is_empty, 1.0 * (board.fits[end] != 0), spare * 0.5))
    _put(context, (min(derailed, 8) * 0.25, twisted))


def _their_gift(context: Record, board: Record, view: View, seat: int, ends: int) -> None:
    """The tile that I know they hold."""
    gift, strength, points, is_playable = board.traded[seat], 0.0, 0, 0
    if is_word(gift):
        strength, points = 1.0 + (gift == Word.WILD), view.points(gift)
    elif gift != NONE:
        points = high_end(gift) + low_end(gift) + 4
        is_playable = (ends >> high_end(gift) | ends >> low_end(gift)) & 1
    is_partner = board.trade_partner == seat
    _put(context, (strength, points * 0.05 / context.unit, 1.0 * is_playable, 1.0 * is_partner))
    _put(context, (1.0 * board.takes_one[seat],))

"""A board as a row of numbers, each of about unit size. The factors here only set that size.

Any change to this file needs new weights.
"""

from typing import Any

from mtsim import MEXICAN, NONE, View, Word, high_end, is_word, low_end
from mtsim.bots._expert.beliefs import guess
from mtsim.bots._expert.board import shared_ends, word_place
from mtsim.bots._expert.mind import (
    A_WILD,
    A_WORD,
    AMPLE_WAYS,
    DERAIL_PLACE,
    KNOWN_WORDS,
    PADDED_INPUTS,
    SLOTS,
    TWIST_PLACE,
    WILD_PLACE,
    Slate,
    bit_total,
    first_bit,
)

_SLOT_INPUTS, _DOUBLE_INPUTS = 29, 8
_FAR_OFF = 99
_LAST_START = PADDED_INPUTS - 1


def _put(mind: Slate, values: Any) -> None:
    start = mind.written & _LAST_START
    for index in range(len(values)):
        mind.inputs[start + index] = values[index]
    mind.written = start + len(values)


def _put_one_of(mind: Slate, value: int, count: int) -> None:
    """1 in place `value` and 0 in the others."""
    start = mind.written & _LAST_START
    for index in range(count):
        mind.inputs[start + index] = value == index
    mind.written = start + count


def describe_rules(mind: Slate, view: View) -> None:
    """These stay the same from move to move."""
    rules = view.rules
    _put(mind, (1.0, 3 / (mind.players - 1) - 1, (mind.numbers - 13) * 0.2, 1 / mind.unit - 1))
    _put_one_of(mind, mind.players - 2, 2)
    _put(mind, (1.0 - mind.starts_others, 1.0 * mind.starts_own_first, 1.0 * mind.chains))
    _put(mind, (1.0 - mind.mexican_waits, 1.0 - mind.lowers_anywhere, 1.0 * mind.releases))
    _put(mind, (1.0 * (rules.own_double == "mark"), 1.0 * (rules.own_double == "draw")))
    _put(mind, (1.0 - rules.out_on_double, 1.0 - rules.must_play_words))
    _put(mind, (1.0 * rules.skip_blocks_train, mind.mean_points * 0.2 - 3))
    for place in range(KNOWN_WORDS):
        _put(mind, (mind.unseen_words[place] * 0.5,))
    _put(mind, (1.0 - mind.has_mexican, mind.word_points[WILD_PLACE] * 0.02 / mind.unit - 1))
    mind.rule_inputs = mind.written


def describe_board(mind: Slate, board: Slate, shape: Slate, view: View) -> None:
    mind.written = mind.rule_inputs
    words = word_points = 0
    for place in range(KNOWN_WORDS):
        words += board.words[place]
        word_points += board.words[place] * mind.word_points[place]
    unknown = board.sizes[0] - words - shape.tiles
    turns_needed = shape.turns + shape.rest_tiles + words + unknown
    points = (shape.points + word_points) / mind.unit
    _my_hand(mind, board, shape, words, word_points / mind.unit, unknown)
    _my_chain(mind, board, shape, turns_needed, unknown)
    _my_outlets(mind, board, shape, words)
    _my_leftovers(mind, shape)
    _the_table(mind, board, view)
    _the_race(mind, board, shape, turns_needed, points)
    _the_opponents(mind, board, shape, view, points)


def _my_hand(
    mind: Slate, board: Slate, shape: Slate, words: int, word_points: float, unknown: int
) -> None:
    size, wilds = board.sizes[0], board.words[WILD_PLACE]
    _put_one_of(mind, size, 7)
    _put(mind, (size * 0.1, 2 / (1 + size), shape.points * 0.015 / mind.unit, word_points * 0.02))
    for place in range(KNOWN_WORDS):
        _put(mind, (1.0 * board.words[place],))
    wild_points = wilds * mind.word_points[WILD_PLACE] / mind.unit
    _put(mind, (1.0 * (wilds > 1), 1.0 * (words > 0), 1.0 * (shape.tiles == 0), wild_points * 0.02))
    _put(
        mind, (1.0 * board.markers[0], 1.0 * board.skips[0], 1.0 * unknown, 1.0 * board.has_passed)
    )
    _put(mind, (1.0 * (board.lengths[0] == 0), 1.0 * (board.lengths[0] >= 2)))
    doubles, numbers = bit_total(shape.doubles), bit_total(shape.numbers)
    _put(mind, (doubles * 0.5, 1.0 * shape.bare_doubles, numbers * 0.15))


def _my_chain(mind: Slate, board: Slate, shape: Slate, needed: int, unknown: int) -> None:
    end, wilds, scale = shape.end, board.words[WILD_PLACE], 0.04 / mind.unit
    _put_one_of(mind, shape.turns, 4)
    _put_one_of(mind, shape.rest_tiles, 5)
    _put_one_of(mind, shape.breaks, 3)
    _put(mind, (shape.length * 0.2, shape.turns * 0.2, needed * 0.1, 2 / (1 + needed)))
    _put(mind, (shape.shed[0] * scale, shape.shed[1] * scale, shape.shed[2] * scale))
    _put(mind, (shape.rest_tiles * 0.3, shape.rest_points * scale, shape.rest_heaviest * 2 * scale))
    _put(mind, (shape.rest_longest * 0.5, shape.breaks * 0.4, shape.groups * 0.5))
    _put(mind, (shape.rest_breaks * 0.4, 1.0 * shape.rest_doubles, mind.unseen[shape.tail] * 0.2))
    bridges = wilds > 0 and shape.rest_tiles == shape.rest_longest
    _put(mind, (1.0 * (shape.breaks + unknown <= wilds), 1.0 * bridges))
    _put(mind, (1.0 * (board.fits[end] >> end & 1), min(bit_total(board.fits[end]), 3) * 0.5))
    _put(mind, (mind.unseen[end] * 0.2, 1 / (1 + mind.unseen[end])))
    may_be_twisted = board.lengths[0] >= 2 and mind.unseen_words[TWIST_PLACE] > 0
    twisted = shape.reach[board.inner_ends[0]] if may_be_twisted else 0
    _put(mind, (1.0 * (twisted > 0), min(twisted, 8) * 0.25))
    at_once = board.plays_on * mind.chains
    laid = at_once * (shape.points - shape.rest_points) * scale / 2
    _put(mind, (1.0 * at_once, at_once * shape.length * 0.2, laid))


def _my_outlets(mind: Slate, board: Slate, shape: Slate, words: int) -> None:
    """What I could play on the other trains."""
    ends = waiting = shared_ends(mind, board, 0)
    fitting = spare = longest = unseen = 0
    while waiting:
        pip = first_bit(waiting)
        waiting &= waiting - 1
        fitting += bit_total(board.fits[pip])
        spare += bit_total(shape.rest[pip])
        longest, unseen = max(longest, shape.rest_reach[pip]), unseen + mind.unseen[pip]
    is_stuck, mexican = fitting == 0 and board.fits[shape.end] == 0, board.ends[MEXICAN]
    _put(mind, (bit_total(ends) * 0.5, min(fitting, 4) * 0.5, min(spare, 4) * 0.5, unseen * 0.1))
    _put(mind, (1.0 * (spare > 0), longest * 0.5, 1.0 * is_stuck, 1.0 * (is_stuck and words == 0)))
    _put(mind, (1.0 * (ends >> shape.end & 1), 1.0 * (ends >> shape.tail & 1)))
    _put(mind, (mind.unseen[mexican] * 0.2, min(bit_total(board.fits[mexican]), 3) * 0.5))
    _put(mind, (1.0 * (ends >> mexican & 1), shape.rest_reach[mexican] * 0.5))
    _put(mind, (1.0 * (shape.rest[mexican] >> mexican & 1),))


def _my_leftovers(mind: Slate, shape: Slate) -> None:
    """How hard the tiles outside my chain will be to place."""
    scarcity = (AMPLE_WAYS - shape.fewest_ways) * 0.15
    _put(mind, (shape.hardness, shape.hard_points * 0.1 / mind.unit, scarcity))
    _put(mind, (shape.rest_ways / (mind.hidden + 1), 1.0 * shape.dead_doubles))


def _none(mind: Slate, board: Slate, view: View, lane: int, seat: int) -> float:
    """The chance that `seat` holds no such tile."""
    guess(mind, view, lane)
    chance: float = mind.holds_none[lane, seat]
    return chance * (1 - mind.unseen[lane] / mind.hidden) if board.takes_one[seat] else chance


def _the_table(mind: Slate, board: Slate, view: View) -> None:
    left = board.boneyard
    _put(mind, (left * 0.025, 1.0 * (left == 0), 2 / (1 + left), min(left, 12) * 0.1))
    if board.open_double == NONE:
        _put_one_of(mind, NONE, _DOUBLE_INPUTS)
        return
    pip, nobody = board.ends[board.open_double], 1.0
    covers = mind.unseen[pip] + mind.unseen[A_WILD]
    for seat in range(1, mind.players):
        nobody *= _none(mind, board, view, pip, seat) * _none(mind, board, view, A_WILD, seat)
    _put(mind, (1.0, 1.0 * (board.open_double == 0), mind.unseen[pip] * 0.2, 2 / (1 + covers)))
    draws = nobody * min(left, 40) * 0.1 / (1 + covers)
    _put(mind, (1.0 * (mind.unseen[pip] == 0), 1.0 * (covers == 0), nobody, draws))


def _the_race(mind: Slate, board: Slate, shape: Slate, needed: int, points: float) -> None:
    fewest = _FAR_OFF
    for seat in range(1, mind.players):
        fewest = min(fewest, max(board.sizes[seat] + board.skips[seat], 1))
    lead = max(-4, min(4, fewest - needed))
    _put(mind, (min(fewest, 12) * 0.2, 1 / fewest, lead * 0.4, 1.0 * (lead > 0)))
    _put(mind, (points * 0.02 / fewest, shape.rest_points * 0.04 / mind.unit / fewest))


def _choose_slots(mind: Slate, board: Slate) -> None:
    """A slot is 0 where there are too few opponents to fill it."""
    opponents, middle, fewest = mind.players - 1, 0, _FAR_OFF * _FAR_OFF
    for step in range(2, opponents):
        seat = step if board.direction == 1 else mind.players - step
        if board.sizes[seat] + board.skips[seat] < fewest:
            middle, fewest = seat, board.sizes[seat] + board.skips[seat]
    following = 1 if board.direction == 1 else opponents
    mind.slots[0], mind.slots[1] = following, middle
    mind.slots[2] = mind.players - following if opponents > 1 else 0


def _the_opponents(mind: Slate, board: Slate, shape: Slate, view: View, points: float) -> None:
    _choose_slots(mind, board)
    threat = 0.0
    for slot in range(SLOTS):
        if mind.slots[slot]:
            threat += _opponent(mind, board, shape, view, mind.slots[slot])
        else:
            _put_one_of(mind, NONE, _SLOT_INPUTS)
    tiles = marked = skips = 0
    nearness = 0.0
    for seat in range(1, mind.players):
        if seat != mind.slots[0] and seat != mind.slots[1] and seat != mind.slots[2]:
            tiles, marked = tiles + board.sizes[seat], marked + board.markers[seat]
            skips += board.skips[seat]
            nearness += 1 / max(board.sizes[seat] + board.skips[seat], 1)
    _put(mind, (threat, threat * points * 0.03))
    _put(mind, (tiles * 0.3 / mind.players, marked * 0.5, 1.0 * skips, nearness))


def _opponent(mind: Slate, board: Slate, shape: Slate, view: View, seat: int) -> float:
    """Returns the chance that they go out at once."""
    size, end = max(board.sizes[seat], 1), board.ends[seat]
    ends = waiting = shared_ends(mind, board, seat) & ~(1 << end)
    none_elsewhere, none_own = 1.0, _none(mind, board, view, end, seat)
    while waiting:
        none_elsewhere *= _none(mind, board, view, first_bit(waiting), seat)
        waiting &= waiting - 1
    no_wild, no_word = (
        _none(mind, board, view, A_WILD, seat),
        _none(mind, board, view, A_WORD, seat),
    )
    stuck = none_elsewhere * none_own * no_wild * no_word
    if board.open_double != NONE:
        stuck = _none(mind, board, view, board.ends[board.open_double], seat) * no_wild
    _put_one_of(mind, size - 1, 3)
    _put(
        mind, (size * 0.1, min(size, 7) * 0.25, 1.0 * board.markers[seat], 1.0 * board.skips[seat])
    )
    _put(
        mind, (none_own, none_elsewhere, stuck, _none(mind, board, view, board.ends[MEXICAN], seat))
    )
    _put(mind, (2 * (1 - stuck) / size, 2 * (1 - none_own) / size, mind.unseen[end] * 0.2))
    wilds, words = mind.share[A_WILD, seat], mind.share[A_WORD, seat]
    _put(mind, (wilds * mind.unseen[A_WILD], words * mind.unseen[A_WORD] * 0.5))
    # A player who chose an end often holds a match, unless they have since played elsewhere.
    chose = 1.0 * (board.laid_by[seat] == seat and none_own < 1)
    _put(mind, (chose, chose * 2 / size, min(board.plays_since[seat], 3) * 0.4))
    _my_hold_on(mind, board, shape, view, seat)
    _their_gift(mind, board, seat, ends | 1 << end)
    return 1 - stuck if size == 1 and board.skips[seat] == 0 else 0.0


def _my_hold_on(mind: Slate, board: Slate, shape: Slate, view: View, seat: int) -> None:
    """What I could do with that seat's train."""
    end, is_empty = board.ends[seat], board.lengths[seat] == 0
    spare = shape.rest_reach[end] if board.markers[seat] or is_empty else 0
    is_neighbour = seat == 1 or seat == mind.players - 1
    derailed = shape.reach[end] if board.words[DERAIL_PLACE] and is_neighbour else 0
    twisted = 0.0
    if board.words[TWIST_PLACE] and board.lengths[seat] >= 2:
        twisted = _none(mind, board, view, board.inner_ends[seat], seat)
    _put(mind, (1.0 * is_empty, 1.0 * (board.fits[end] != 0), spare * 0.5))
    _put(mind, (min(derailed, 8) * 0.25, twisted))


def _their_gift(mind: Slate, board: Slate, seat: int, ends: int) -> None:
    """The tile that I know they hold."""
    gift, strength, points, is_playable = board.traded[seat], 0.0, 0, 0
    if is_word(gift):
        strength, points = 1.0 + (gift == Word.WILD), mind.word_points[word_place(gift)]
    elif gift != NONE:
        points = high_end(gift) + low_end(gift) + 4
        is_playable = (ends >> high_end(gift) | ends >> low_end(gift)) & 1
    is_partner = board.trade_partner == seat
    _put(mind, (strength, points * 0.05 / mind.unit, 1.0 * is_playable, 1.0 * is_partner))
    _put(mind, (1.0 * board.takes_one[seat],))

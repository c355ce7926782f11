"""A board as a row of numbers, each of about unit size. The factors here only set that size.

A new input goes at the end of its list, so that an older model can take it with no weight.
"""

from typing import Any

from mtsim import MEXICAN, NONE, View, Word, high_end, is_word, low_end
from mtsim.bots._expert.beliefs import guess
from mtsim.bots._expert.board import FAR_OFF, count_words, fewest_turns
from mtsim.bots._expert.records import (
    A_WILD,
    A_WORD,
    AMPLE_WAYS,
    DERAIL_KIND,
    KINDS,
    SLOTS,
    TRAITS,
    TWIST_KIND,
    WILD_KIND,
    Record,
    bit_total,
    first_bit,
    put,
    put_one_of,
)
from mtsim.bots._expert.traits import SWAP, add_traits

_SLOT_INPUTS, _DOUBLE_INPUTS, _TEAM_INPUTS = 29, 8, 8


def describe_rules(context: Record, view: View) -> None:
    """Write the inputs that stay the same from move to move."""
    rules, context.written = view.rules, 0
    put(context, (1.0, 3 / (context.players - 1) - 1))
    put(context, ((context.numbers - 13) * 0.2, context.per_unit - 1))
    put_one_of(context, context.players - 2, 2)
    put(context, (1.0 - rules.start_others, 1.0 * (rules.first_turn != "free")))
    put(context, (1.0 * context.chains, 1.0 * (rules.mexican_opens != "after_all")))
    put(context, (1.0 * (rules.marker_down != "any_train"), 1.0 * (rules.dead_double != "blocks")))
    put(context, (1.0 * (rules.own_double == "mark"), 1.0 * (rules.own_double == "draw")))
    put(context, (1.0 - rules.out_on_double, 1.0 - rules.must_play_words))
    put(context, (1.0 * rules.skip_blocks_train, context.mean_points * 0.2 - 3))
    for kind in range(KINDS):
        put(context, (context.unseen_words[kind] * 0.5,))
    wild_points = context.wild_points * 0.02 * context.per_unit - 1
    put(context, (1.0 * (rules.mexican_opens == "never"), wild_points))
    _house_rules(context, view)


def _house_rules(context: Record, view: View) -> None:
    rules, draws = view.rules, max(view.most_draws, 1)
    put(context, (1.0 * (context.partner > 0), 1.0 * context.roams, 1.0 - rules.others_cover))
    put(context, (1 - 1 / draws, min(draws - 1, 12) * 0.1, 1.0 * rules.self_target))
    put(context, (1.0 * (rules.engine == "placed"), 1.0 * (rules.engine != "hunt")))
    dealt: Any = rules.hand_size  # always a number, in a view
    put(context, ((dealt - 7) * 0.2, 1.0 * (view.aim(Word.WILD) == "own_train")))
    blank, half = context.blank * context.per_unit, context.blank_half * context.per_unit
    put(context, (blank * 0.02, half * 0.05))
    put_one_of(context, NONE, TRAITS)
    waiting, context.unseen_swaps = context.unusual, 0
    while waiting:
        place = first_bit(waiting)
        waiting &= waiting - 1
        copies = view.unseen_copies(Word.SKIP + place)
        add_traits(context, place, copies * 0.25)
        context.unseen_swaps += copies * (context.traits[place, SWAP] > 0)


def describe_board(context: Record, board: Record, shape: Record, view: View) -> None:
    context.written, words = 0, count_words(board)
    unknown = max(board.sizes[0] - words - shape.tiles + board.lost, 0)
    burden = _burden(context, board)
    needed = max(shape.turns + shape.rest_tiles + words + unknown + burden - board.lost, 0)
    known_points = (shape.points + board.word_points) * context.per_unit
    points = known_points + max(unknown - 1, 0) * context.mean_points
    _my_hand(context, board, shape, words, board.word_points * context.per_unit, min(unknown, 1))
    _my_chain(context, board, shape, needed, unknown)
    _my_outlets(context, board, shape, words)
    _my_leftovers(context, shape)
    _the_table(context, board, view)
    fewest = _the_race(context, board, shape, needed, points)
    _the_opponents(context, board, shape, view, points)
    put(context, (max(unknown - 1, 0) * 0.3, 1.0 * board.lost, 1.0 * (board.swapped_with > 0)))
    share_lost = board.lost / max(words + shape.tiles, 1)
    put(context, (share_lost * known_points * 0.05, share_lost * board.words[WILD_KIND]))
    put(context, (1.0 * board.is_gift, burden * 0.3, burden / fewest * 0.5))
    _my_unusual_words(context, board, view, needed - fewest, points)
    _my_discards(context, shape, max(-burden, 0), needed)
    _the_swaps(context, board, fewest, points)
    _my_team(context, board, words, points)


def _my_discards(context: Record, shape: Record, spare: int, needed: int) -> None:
    """What my words could do for the tiles outside my chain. They save `spare` turns."""
    shed = min(spare, shape.rest_tiles)
    heaviest = min(shed, 1) * shape.rest_heaviest * 0.08 * context.per_unit
    put(context, (1.0 * shed, heaviest, min(spare, 1) * 2 / (1 + needed)))


def _the_swaps(context: Record, board: Record, fewest: int, points: float) -> None:
    """The hand that I have just swapped away, and what I stand to lose to another's swap."""
    has_swapped = board.swapped_with > 0
    given = has_swapped * (context.shapes[0].points + board.swapped_points) * context.per_unit
    for slot in range(SLOTS):
        put(context, ((context.slots[slot] == board.swapped_with) * given * 0.02,))
    put(context, (has_swapped * board.swapped_words * 0.7, 1.0 * has_swapped * board.swapped_wilds))
    risk = min(context.unseen_swaps, 3) * (1 - board.boneyard / max(context.hidden, 1))
    lead = max(-2, min(4, fewest - board.sizes[0]))
    put(context, (risk * lead * 0.3, risk * 2 / (1 + board.sizes[0]), risk * points * 0.01))
    put(context, (risk * board.words[WILD_KIND],))


def _my_team(context: Record, board: Record, words: int, points: float) -> None:
    """With a partner the same hands mean something else, so they have inputs of their own."""
    if context.partner <= 0:
        put_one_of(context, NONE, _TEAM_INPUTS)
        return
    size, fewest, skips = max(board.sizes[context.partner], 1), FAR_OFF, 0
    for seat in range(1, context.players):
        if seat != context.partner:
            fewest, skips = min(fewest, max(board.sizes[seat], 1)), skips + board.skips[seat]
    put(context, (2 / size, 2 / fewest, 1.0 * skips, 2 / (1 + board.sizes[0])))
    put(
        context,
        (points * 0.01, words * 0.5, 1.0 * board.words[WILD_KIND], words / min(size, fewest)),
    )


def _burden(context: Record, board: Record) -> int:
    """The turns that my words will cost me, beyond one each."""
    burden, waiting = 0, context.unusual
    while waiting:
        place = first_bit(waiting)
        waiting &= waiting - 1
        burden += board.copies[place] * context.burdens[place]
    return burden


def _my_unusual_words(
    context: Record, board: Record, view: View, behind: int, points: float
) -> None:
    put_one_of(context, NONE, TRAITS)
    waiting, swaps, burdensome, freeing = context.unusual, False, 0, 0
    while waiting:
        place = first_bit(waiting)
        waiting &= waiting - 1
        copies = board.copies[place]
        if copies:
            add_traits(context, place, (copies + 1) * 0.5)
            swaps |= context.traits[place, SWAP] > 0
            cost = copies * view.points(Word.SKIP + place)
            burdensome += cost * (context.burdens[place] > 0)
            freeing += cost * (context.burdens[place] < 0)
    put(context, (swaps * min(max(behind, -4), 12) * 0.25, swaps * points * 0.02))
    put(context, (burdensome * 0.02 * context.per_unit, freeing * 0.02 * context.per_unit))


def _my_hand(
    context: Record, board: Record, shape: Record, words: int, word_points: float, unknown: int
) -> None:
    size, wilds = board.sizes[0], board.words[WILD_KIND]
    put_one_of(context, size, 7)
    put(
        context,
        (size * 0.1, 2 / (1 + size), shape.points * 0.015 * context.per_unit, word_points * 0.02),
    )
    for kind in range(KINDS):
        put(context, (1.0 * board.words[kind],))
    wild_points = wilds * context.wild_points * context.per_unit
    put(
        context,
        (1.0 * (wilds > 1), 1.0 * (words > 0), 1.0 * (shape.tiles == 0), wild_points * 0.02),
    )
    put(
        context,
        (1.0 * board.markers[0], 1.0 * board.skips[0], 1.0 * unknown, 1.0 * board.has_passed),
    )
    put(context, (1.0 * (board.lengths[0] == 0), 1.0 * (board.lengths[0] >= 2)))
    doubles, numbers = bit_total(shape.doubles), bit_total(shape.numbers)
    put(context, (doubles * 0.5, 1.0 * shape.bare_doubles, numbers * 0.15))


def _my_chain(context: Record, board: Record, shape: Record, needed: int, unknown: int) -> None:
    end, wilds, scale = shape.end, board.words[WILD_KIND], 0.04 * context.per_unit
    put_one_of(context, shape.turns, 4)
    put_one_of(context, shape.rest_tiles, 5)
    put_one_of(context, shape.breaks, 3)
    put(context, (shape.length * 0.2, shape.turns * 0.2, needed * 0.1, 2 / (1 + needed)))
    put(context, (shape.shed[0] * scale, shape.shed[1] * scale, shape.shed[2] * scale))
    put(
        context,
        (shape.rest_tiles * 0.3, shape.rest_points * scale, shape.rest_heaviest * 2 * scale),
    )
    put(context, (shape.rest_longest * 0.5, shape.breaks * 0.4, shape.groups * 0.5))
    put(
        context,
        (shape.rest_breaks * 0.4, 1.0 * shape.rest_doubles, context.unseen[shape.tail] * 0.2),
    )
    bridges = wilds > 0 and shape.rest_tiles == shape.rest_longest
    put(context, (1.0 * (shape.breaks + unknown <= wilds), 1.0 * bridges))
    put(context, (1.0 * (board.fits[end] >> end & 1), min(bit_total(board.fits[end]), 3) * 0.5))
    put(context, (context.unseen[end] * 0.2, 1 / (1 + context.unseen[end])))
    may_be_twisted = board.lengths[0] >= 2 and context.unseen_words[TWIST_KIND] > 0
    twisted = shape.reach[board.inner_ends[0]] if may_be_twisted else 0
    put(context, (1.0 * (twisted > 0), min(twisted, 8) * 0.25))
    at_once = board.plays_on * context.chains
    laid = at_once * (shape.points - shape.rest_points) * scale / 2
    put(context, (1.0 * at_once, at_once * shape.length * 0.2, laid))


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
    put(context, (bit_total(ends) * 0.5, min(fitting, 4) * 0.5, min(spare, 4) * 0.5, unseen * 0.1))
    put(
        context, (1.0 * (spare > 0), longest * 0.5, 1.0 * is_stuck, 1.0 * (is_stuck and words == 0))
    )
    put(context, (1.0 * (ends >> shape.end & 1), 1.0 * (ends >> shape.tail & 1)))
    put(context, (context.unseen[mexican] * 0.2, min(bit_total(board.fits[mexican]), 3) * 0.5))
    put(context, (1.0 * (ends >> mexican & 1), shape.rest_reach[mexican] * 0.5))
    put(context, (1.0 * (shape.rest[mexican] >> mexican & 1),))


def _my_leftovers(context: Record, shape: Record) -> None:
    """How hard the tiles outside my chain will be to place."""
    scarcity = (AMPLE_WAYS - shape.fewest_ways) * 0.15
    put(context, (shape.hardness, shape.hard_points * 0.1 * context.per_unit, scarcity))
    put(context, (shape.rest_ways / (context.hidden + 1), 1.0 * shape.dead_doubles))


def _none(context: Record, board: Record, view: View, lane: int, seat: int) -> float:
    """The chance that `seat` holds no such tile."""
    if not context.guessed >> lane & 1:
        guess(context, view, lane)
    chance: float = context.holds_none[lane, seat]
    misses = 1 - context.unseen[lane] / max(context.hidden, 1) if board.takes_one[seat] else 1.0
    return float(chance * misses)


def _the_table(context: Record, board: Record, view: View) -> None:
    left = board.boneyard
    put(context, (left * 0.025, 1.0 * (left == 0), 2 / (1 + left), min(left, 12) * 0.1))
    if board.open_double == NONE:
        put_one_of(context, NONE, _DOUBLE_INPUTS)
        return
    pip, nobody = board.ends[board.open_double], 1.0
    covers = context.unseen[pip] + context.unseen[A_WILD]
    for seat in range(1, context.players):
        nobody *= _none(context, board, view, pip, seat) * _none(context, board, view, A_WILD, seat)
    put(context, (1.0, 1.0 * (board.open_double == 0), context.unseen[pip] * 0.2, 2 / (1 + covers)))
    draws = nobody * min(left, 40) * 0.1 / (1 + covers)
    put(context, (1.0 * (context.unseen[pip] == 0), 1.0 * (covers == 0), nobody, draws))


def _the_race(context: Record, board: Record, shape: Record, needed: int, points: float) -> int:
    """Returns the fewest turns in which an opponent could go out."""
    fewest = fewest_turns(context, board)
    lead = max(-4, min(4, fewest - needed))
    put(context, (min(fewest, 12) * 0.2, 1 / fewest, lead * 0.4, 1.0 * (lead > 0)))
    put(context, (points * 0.02 / fewest, shape.rest_points * 0.04 * context.per_unit / fewest))
    return fewest


def _choose_slots(context: Record, board: Record) -> None:
    """Pick the opponents to describe one by one. A slot that stays empty is 0."""
    opponents, middle, fewest = context.players - 1, 0, FAR_OFF * FAR_OFF
    for step in range(2, opponents):
        seat = step if board.direction == 1 else context.players - step
        if board.sizes[seat] + board.skips[seat] < fewest:
            middle, fewest = seat, board.sizes[seat] + board.skips[seat]
    middle = context.partner if context.partner > 0 else middle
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
            put_one_of(context, NONE, _SLOT_INPUTS)
    tiles = marked = skips = 0
    nearness = 0.0
    for seat in range(1, context.players):
        if seat != context.slots[0] and seat != context.slots[1] and seat != context.slots[2]:
            tiles, marked = tiles + board.sizes[seat], marked + board.markers[seat]
            skips += board.skips[seat]
            nearness += 1 / max(board.sizes[seat] + board.skips[seat], 1)
    put(context, (threat, threat * points * 0.03))
    put(context, (tiles * 0.3 / context.players, marked * 0.5, 1.0 * skips, nearness))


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
    put_one_of(context, size - 1, 3)
    put(
        context,
        (size * 0.1, min(size, 7) * 0.25, 1.0 * board.markers[seat], 1.0 * board.skips[seat]),
    )
    put(
        context,
        (none_own, none_elsewhere, stuck, _none(context, board, view, board.ends[MEXICAN], seat)),
    )
    put(context, (2 * (1 - stuck) / size, 2 * (1 - none_own) / size, context.unseen[end] * 0.2))
    wilds, words = context.share[A_WILD, seat], context.share[A_WORD, seat]
    put(context, (wilds * context.unseen[A_WILD], words * context.unseen[A_WORD] * 0.5))
    # A player who chose an end often holds a match, unless they have since played elsewhere.
    chose = 1.0 * (board.laid_by[seat] == seat and none_own < 1)
    put(context, (chose, chose * 2 / size, min(board.plays_since[seat], 3) * 0.4))
    _my_hold_on(context, board, shape, view, seat)
    _their_gift(context, board, view, seat, ends | 1 << end)
    return 1 - stuck if size == 1 and board.skips[seat] == 0 else 0.0


def _my_hold_on(context: Record, board: Record, shape: Record, view: View, seat: int) -> None:
    """What I could do with that seat's train."""
    end, is_empty = board.ends[seat], board.lengths[seat] == 0
    spare = shape.rest_reach[end] if board.markers[seat] or is_empty else 0
    is_neighbour = seat == 1 or seat == context.players - 1
    derailed = shape.reach[end] if board.words[DERAIL_KIND] and is_neighbour else 0
    twisted = 0.0
    if board.words[TWIST_KIND] and board.lengths[seat] >= 2:
        twisted = _none(context, board, view, board.inner_ends[seat], seat)
    put(context, (1.0 * is_empty, 1.0 * (board.fits[end] != 0), spare * 0.5))
    put(context, (min(derailed, 8) * 0.25, twisted))


def _their_gift(context: Record, board: Record, view: View, seat: int, ends: int) -> None:
    """The tile that I know they hold."""
    gift, strength, points, is_playable = board.traded[seat], 0.0, 0, 0
    if is_word(gift):
        strength, points = 1.0 + (gift == Word.WILD), view.points(gift)
    elif gift != NONE:
        points = high_end(gift) + low_end(gift) + 4
        is_playable = (ends >> high_end(gift) | ends >> low_end(gift)) & 1
    is_partner = board.trade_partner == seat
    put(context, (strength, points * 0.05 * context.per_unit, 1.0 * is_playable, 1.0 * is_partner))
    put(context, (1.0 * board.takes_one[seat],))

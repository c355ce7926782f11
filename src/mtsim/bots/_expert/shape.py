"""How my numbered tiles hang together: the best chain, and what it leaves over."""

from typing import Any

from mtsim import View, high_end, low_end
from mtsim.bots._expert.records import AMPLE_WAYS, Record, bit_total, first_bit


def pips_of(context: Record, one: int, other: int) -> int:
    blank_half = context.blank_half * (one * other == 0)
    return int(one + other + blank_half if one + other else context.blank)


def shape_for(context: Record, shapes: Any, board: Record, view: View, after: View) -> Record:
    """The shape of the board's hand, which is that of `after`. The last few are remembered."""
    for place in range(min(context.shape_count, len(shapes))):
        shape = shapes[place]
        is_same_hand = shape.gone[0] == board.gone[0] and shape.gone[1] == board.gone[1]
        if is_same_hand and shape.end == board.ends[0]:
            return shape
    shape = shapes[min(context.shape_count, len(shapes) - 1)]
    context.shape_count += 1
    _find_shape(context, shape, board, view, after)
    return shape


def _find_shape(context: Record, shape: Record, board: Record, view: View, after: View) -> None:
    end, gone = board.ends[0], board.gone
    shape.end, shape.gone[0], shape.gone[1] = end, gone[0], gone[1]
    for pip in range(context.numbers):
        shape.rest[pip] = board.fits[pip]
    # What is left of the present chain is often still the best, and needs no search.
    chain, pip, used = view.best_chain(view.ends[0]), view.ends[0], 0
    while used < min(len(chain), board.gone_count) and chain[used] == gone[used]:
        pip = high_end(chain[used]) + low_end(chain[used]) - pip
        used += 1
    if pip == end and gone[0] not in chain[used:] and gone[1] not in chain[used:]:
        _follow(context, shape, chain[used:])
    elif board.is_stirred:  # the view has forgotten my tiles, most of which I will keep
        _follow(context, shape, view.chain_without(end, (gone[0], gone[1])))
    else:
        _follow(context, shape, after.best_chain(end))
    _count_rest(context, shape)
    _count_hand(context, shape, board)


def _follow(context: Record, shape: Record, chain: Any) -> None:
    """Take the chain out of `rest`. A double and its cover make one turn."""
    pip, turns, points = shape.end, 0, 0
    shape.shed[0] = shape.shed[1] = shape.shed[2] = 0
    for index in range(len(chain)):
        far = high_end(chain[index]) + low_end(chain[index]) - pip
        shape.rest[pip] &= ~(1 << far)
        shape.rest[far] &= ~(1 << pip)
        points += pips_of(context, pip, far)
        for turn in range(len(shape.shed)):
            shape.shed[turn] = points if turns <= turn else shape.shed[turn]
        turns += (far != pip) | (index == len(chain) - 1)
        pip = far
    shape.length, shape.turns, shape.tail, shape.points = len(chain), turns, pip, points


def _count_rest(context: Record, shape: Record) -> None:
    doubles = numbers = ways = 0
    for pip in range(context.numbers):
        numbers |= shape.rest[pip]
        doubles += shape.rest[pip] >> pip & 1
        ways += context.unseen[pip] * (shape.rest[pip] != 0)
        shape.reach[pip] = shape.rest_reach[pip] = 0
    shape.rest_doubles, shape.rest_ways = doubles, ways
    _weigh_rest(context, shape, numbers)
    shape.rest_breaks, _, shape.rest_longest = _groups(shape.rest, numbers, -1, shape.rest_reach)


def _weigh_rest(context: Record, shape: Record, numbers: int) -> None:
    tiles = points = heaviest = 0
    hardness, hard_points, fewest_ways = 0.0, 0.0, AMPLE_WAYS
    while numbers:
        high = first_bit(numbers)
        numbers &= numbers - 1
        lows = shape.rest[high] & ((2 << high) - 1)
        while lows:
            low = first_bit(lows)
            lows &= lows - 1
            pips = pips_of(context, high, low)
            tiles, points, heaviest = tiles + 1, points + pips, max(heaviest, pips)
            matches = context.unseen[high] + context.unseen[low] * (low != high)
            scarcity = 1 / (1 + matches)
            hardness, hard_points = hardness + scarcity, hard_points + (high + low) * scarcity
            fewest_ways = min(fewest_ways, matches)
    shape.rest_tiles, shape.rest_points, shape.rest_heaviest = tiles, points, heaviest
    shape.hardness, shape.hard_points, shape.fewest_ways = hardness, hard_points, fewest_ways


def _count_hand(context: Record, shape: Record, board: Record) -> None:
    numbers = doubles = bare = dead = 0
    for pip in range(context.numbers):
        numbers |= board.fits[pip]
        doubles |= board.fits[pip] & 1 << pip
        bare += board.fits[pip] == 1 << pip
        is_scarce = (context.unseen[pip] == 0) & (bit_total(board.fits[pip]) <= 2)
        dead += board.fits[pip] >> pip & is_scarce
    shape.numbers, shape.doubles, shape.bare_doubles = numbers, doubles, bare
    shape.dead_doubles = dead
    shape.tiles, shape.points = shape.length + shape.rest_tiles, shape.points + shape.rest_points
    shape.breaks, shape.groups, _ = _groups(board.fits, numbers, shape.end, shape.reach)


def _groups(fits: Any, numbers: int, start: int, reach: Any) -> tuple[int, int, int]:
    """How many more chains than one from `start` would lay all the tiles, by Euler's theorem; how
    many groups they form; and about how long the longest chain is.

    `reach` gets about how long a chain from each number could be.
    """
    chains = groups = longest = 0
    while numbers:
        group = waiting = numbers & -numbers
        ends = odd = 0
        while waiting:
            pip = first_bit(waiting)
            waiting = waiting & (waiting - 1) | fits[pip] & ~group
            group |= fits[pip]
            shown = bit_total(fits[pip]) + (fits[pip] >> pip & 1)
            ends, odd = ends + shown, odd | (shown & 1) << pip
        numbers &= ~group
        pairs, waiting = bit_total(odd) // 2, group
        chains += pairs - (odd >> start & 1) if start >= 0 and group >> start & 1 else max(pairs, 1)
        groups, longest = groups + 1, max(longest, ends // 2 - max(pairs - 1, 0))
        while waiting:
            pip = first_bit(waiting)
            waiting &= waiting - 1
            reach[pip] = max(1, ends // 2 - pairs + (odd >> pip & 1))
    return chains, groups, longest

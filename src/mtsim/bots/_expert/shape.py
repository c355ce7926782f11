"""How my numbered tiles hang together: the best chain, and what it leaves over."""

from typing import Any

from mtsim import NONE, View, high_end, low_end
from mtsim.bots._expert.records import AMPLE_WAYS, MOST_PIPS, SHAPES, Record, bit_total, first_bit

_KEY_BITS = 10


def shape_for(context: Record, board: Record, view: View, after: View) -> Record:
    """The shape of the board's hand, which is that of `after`. The last few are remembered."""
    key = (board.gone[0] - NONE << _KEY_BITS | board.gone[1] - NONE) << _KEY_BITS | board.ends[0]
    key = ~key if board.swapped_with else key
    for place in range(min(context.shape_count, SHAPES)):
        if context.shape_keys[place] == key:
            return context.shapes[place]
    place = min(context.shape_count, SHAPES - 1)
    context.shape_count, context.shape_keys[place] = context.shape_count + 1, key
    _find_shape(context, context.shapes[place], board, view, after)
    return context.shapes[place]


def _find_shape(context: Record, shape: Record, board: Record, view: View, after: View) -> None:
    end, gone = board.ends[0], board.gone
    shape.end = end
    for pip in range(MOST_PIPS):
        shape.rest[pip], shape.reach[pip], shape.rest_reach[pip] = board.fits[pip], 0, 0
    # What is left of the present chain is often still the best, and needs no search.
    chain, pip, used = view.best_chain(view.ends[0]), view.ends[0], 0
    while used < min(len(chain), board.gone_count) and chain[used] == gone[used]:
        pip = high_end(chain[used]) + low_end(chain[used]) - pip
        used += 1
    is_whole = pip == end
    for index in range(used, len(chain) if board.gone_count > used else 0):
        is_whole &= (chain[index] != gone[0]) & (chain[index] != gone[1])
    if board.swapped_with or is_whole:
        used = len(chain) if board.swapped_with else used
    else:  # after a random loss that view lists none of my tiles, and so has no chain
        chain, used = after.best_chain(end), 0
    _follow(shape, view, chain, used)
    _count_rest(context, shape)
    _count_hand(context, shape, board)


def _follow(shape: Record, view: View, chain: Any, start: int) -> None:
    """Take the chain, from `start` on, out of `rest`. A double and its cover make one turn."""
    pip, turns, points = shape.end, 0, 0
    shape.shed[0] = shape.shed[1] = shape.shed[2] = 0
    for index in range(start, len(chain)):
        far = high_end(chain[index]) + low_end(chain[index]) - pip
        shape.rest[pip] &= ~(1 << far)
        shape.rest[far] &= ~(1 << pip)
        points += view.points(chain[index])
        for turn in range(len(shape.shed)):
            shape.shed[turn] = points if turns <= turn else shape.shed[turn]
        turns += (far != pip) | (index == len(chain) - 1)
        pip = far
    shape.length, shape.turns, shape.tail, shape.points = len(chain) - start, turns, pip, points


def _count_rest(context: Record, shape: Record) -> None:
    """Each loop is over my whole hand, and has no branch for the processor to guess at."""
    tiles = points = heaviest = doubles = numbers = ways = 0
    hardness, hard_points, fewest_ways = 0.0, 0.0, AMPLE_WAYS
    for index in range(context.tile_count):
        tile = context.tiles[index]
        is_left = shape.rest[tile.high] >> tile.low & 1
        tiles, doubles = tiles + is_left, doubles + is_left * (tile.high == tile.low)
        points, heaviest = points + is_left * tile.points, max(heaviest, is_left * tile.points)
        numbers |= is_left << tile.high | is_left << tile.low
        hardness += is_left * tile.scarcity
        hard_points += is_left * (tile.high + tile.low) * tile.scarcity
        fewest_ways = min(fewest_ways, tile.matches + (1 - is_left) * AMPLE_WAYS)
    for pip in range(MOST_PIPS):
        ways += context.unseen[pip] & -(numbers >> pip & 1)
    shape.rest_tiles, shape.rest_points, shape.rest_heaviest = tiles, points, heaviest
    shape.hardness, shape.hard_points, shape.fewest_ways = hardness, hard_points, fewest_ways
    shape.rest_doubles, shape.rest_ways = doubles, ways
    shape.rest_breaks, _, shape.rest_longest = _groups(
        context, shape.rest, numbers, -1, shape.rest_reach
    )


def _count_hand(context: Record, shape: Record, board: Record) -> None:
    numbers = doubles = bare = dead = 0
    for pip in range(context.numbers):
        numbers |= board.fits[pip]
        doubles |= board.fits[pip] & 1 << pip
    waiting = doubles
    while waiting:
        pip = first_bit(waiting)
        waiting &= waiting - 1
        bare += board.fits[pip] == 1 << pip
        dead += (context.unseen[pip] == 0) & (bit_total(board.fits[pip]) <= 2)
    shape.numbers, shape.doubles, shape.bare_doubles = numbers, doubles, bare
    shape.dead_doubles = dead
    shape.tiles, shape.points = shape.length + shape.rest_tiles, shape.points + shape.rest_points
    shape.breaks, shape.groups, _ = _groups(context, board.fits, numbers, shape.end, shape.reach)


def _groups(
    context: Record, fits: Any, numbers: int, start: int, reach: Any
) -> tuple[int, int, int]:
    """How many more chains than one from `start` would lay all the tiles, by Euler's theorem; how
    many groups they form; and about how long the longest chain is.

    `reach` gets about how long a chain from each number could be.
    """
    groups, chains, longest = _find_groups(context, fits, numbers), 0, 0
    own = context.group_of[start] if start >= 0 and numbers >> start & 1 else 0
    for group in range(1, groups + 1):
        odd = context.group_odd[group]
        pairs = bit_total(odd) >> 1
        chains += pairs - (odd >> max(start, 0) & 1) if group == own else max(pairs, 1)
        longest = max(longest, (context.group_ends[group] >> 1) - max(pairs - 1, 0))
    while numbers:
        pip = first_bit(numbers)
        numbers &= numbers - 1
        ends, odd = (
            context.group_ends[context.group_of[pip]],
            context.group_odd[context.group_of[pip]],
        )
        reach[pip] = max(1, (ends >> 1) - (bit_total(odd) >> 1) + (odd >> pip & 1))
    return chains, groups, longest


def _find_groups(context: Record, fits: Any, numbers: int) -> int:
    """Number the groups from 1, and count each one's ends of tiles and its odd numbers."""
    group = waiting = ends = odd = 0
    while numbers:  # one flat loop, whose end is the only branch
        goes_on = -min(waiting, 1)
        pip = first_bit(waiting | numbers & ~goes_on)
        numbers ^= 1 << pip
        waiting, group = (waiting | fits[pip]) & numbers, group + 1 + goes_on
        shown = bit_total(fits[pip]) + (fits[pip] >> pip & 1)
        ends, odd = (ends & goes_on) + shown, odd & goes_on | (shown & 1) << pip
        context.group_of[pip], context.group_ends[group], context.group_odd[group] = (
            group,
            ends,
            odd,
        )
    return group

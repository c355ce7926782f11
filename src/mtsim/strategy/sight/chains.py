"""The best chain in a hand: the longest, and of those the heaviest.

A hand is a graph, with a point for each number and an edge for each tile, and a chain is a trail.
With few cycles there are few trails, and all are tried. With more, see sight.trimming.
"""

from mtsim.engine.hands import tile_with
from mtsim.native.entries import Entry, call_address
from mtsim.native.kernels import count_bits, kernel, lowest_bit
from mtsim.native.structs import address_of, copy_into
from mtsim.rules.tiles import END_BITS, END_MASK, FIRST_WORD, MAX_PIP
from mtsim.strategy.sight.facts import check_pip
from mtsim.strategy.sight.trimming import WORTH_OF_A_TILE, joined_to, trim_to_a_chain
from mtsim.strategy.sight.workspace import Trail, Workspace, workspace_at

_FEW_CYCLES = 2
_FEW_TILES = 12  # too few for counting the cycles to pay


@kernel
def _onward(fits: int, pip: int) -> int:
    """The numbers that could come next. A double is never worth leaving for later."""
    double = fits & (1 << pip)
    return double if double else fits


@kernel
def _note_best(trail: Trail, depth: int, near: int, far: int) -> None:
    copy_into(trail.best, trail.pips)
    trail.best[depth], trail.best[depth + 1] = near, far


@kernel
def _try_every_chain(state: Workspace, trail: Trail, near: int) -> int:
    untried = _onward(trail.fits[near], near)
    depth = worth = best = 0
    while untried or depth:
        if untried:
            far = lowest_bit(untried)
            untried &= untried - 1
            reached = worth + WORTH_OF_A_TILE + state.rules.points[tile_with(near, far)]
            rest = trail.fits[far] & ~(1 << near)
            if rest:
                trail.pips[depth], trail.untried[depth], trail.worth[depth] = near, untried, worth
                trail.fits[near] &= ~(1 << far)
                trail.fits[far] = rest
                near, untried, worth = far, _onward(rest, far), reached
                depth += 1
            elif reached > best:
                best = reached
                _note_best(trail, depth, near, far)
        else:
            depth -= 1
            far, near = near, trail.pips[depth]
            untried, worth = trail.untried[depth], trail.worth[depth]
            trail.fits[near] |= 1 << far
            trail.fits[far] |= 1 << near
    return best // WORTH_OF_A_TILE


@kernel
def _cycles(state: Workspace, reach: int) -> int:
    """Among the tiles on these numbers, doubles aside."""
    tile_ends = 0
    for pip in range(state.rules.max_pip + 1):
        tile_ends += count_bits(state.trail.fits[pip] & ~(1 << pip)) * (reach >> pip & 1)
    return tile_ends // 2 - count_bits(reach) + 1


@Entry
def find_best_chain(address: int, end: int) -> int:
    """Leave in `trail.best` the numbers along the best chain of `trail.fits`. Gives its length."""
    state = workspace_at(address)
    is_small = state.hands[state.seat].size <= _FEW_TILES
    if is_small or _cycles(state, joined_to(state.trail, end, 0)) <= _FEW_CYCLES:
        return _try_every_chain(state, state.trail, end)
    return trim_to_a_chain(state, end)


@kernel
def chain_length(state: Workspace, end: int, without: int) -> int:
    """Search the hand of the player to move, less the tile `without` if it is a numbered one."""
    check_pip(state, end)
    hand, trail = state.hands[state.seat], state.trail
    if not hand.fits[end]:
        return 0
    copy_into(trail.fits, hand.fits)
    if 0 <= without < FIRST_WORD and without & END_MASK <= MAX_PIP:
        high, low = without >> END_BITS, without & END_MASK
        trail.fits[high] &= ~(1 << low)
        trail.fits[low] &= ~(1 << high)
    return call_address(state.chain_entry, address_of(state), end)


@kernel
def list_best_chain(state: Workspace, end: int, without: int, out: list[int], start: int) -> int:
    """Write the best chain from `end`, and return its length."""
    length, trail = chain_length(state, end, without), state.trail
    for index in range(length):
        out[start + index] = tile_with(trail.best[index], trail.best[index + 1])
    return length


@Entry
def list_chain(address: int, request: int) -> int:
    """For Python. The request is `without << END_BITS | end`, and `spare_tiles` gets the chain."""
    state = workspace_at(address)
    return list_best_chain(state, request & END_MASK, request >> END_BITS, state.spare_tiles, 0)

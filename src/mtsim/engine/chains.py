"""The best chain in a hand: the longest, and of those the heaviest.

This is the longest-trail problem, which has no fast exact method, so the search is depth first
and stops after a fixed number of steps.
"""

from mtsim.engine.hands import tile_with
from mtsim.engine.sight import check_pip
from mtsim.engine.state import State, Trail, state_at
from mtsim.native.entries import Entry
from mtsim.native.kernels import kernel, lowest_bit
from mtsim.native.structs import copy_into
from mtsim.rules.tiles import END_BITS, END_MASK, FIRST_WORD, MAX_PIP

MAX_STEPS = 200  # more than the largest set has tiles, so that some chain always ends
_WORTH_OF_A_TILE = 1 << 16  # more than any chain's points, so length comes first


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
def _search(state: State, trail: Trail, near: int) -> int:
    """Leave the best chain's numbers in `trail.best`, and return its length."""
    untried = _onward(trail.fits[near], near)
    depth = steps = worth = best = 0
    while steps < MAX_STEPS:
        if untried:
            far = lowest_bit(untried)
            untried &= untried - 1
            reached = worth + _WORTH_OF_A_TILE + state.rules.points[tile_with(near, far)]
            rest = trail.fits[far] & ~(1 << near)
            if rest:
                trail.pips[depth], trail.untried[depth], trail.worth[depth] = near, untried, worth
                trail.fits[near] &= ~(1 << far)
                trail.fits[far] = rest
                near, untried, worth = far, _onward(rest, far), reached
                depth += 1
                steps += 1
            elif reached > best:
                best = reached
                _note_best(trail, depth, near, far)
        elif depth:
            depth -= 1
            far, near = near, trail.pips[depth]
            untried, worth = trail.untried[depth], trail.worth[depth]
            trail.fits[near] |= 1 << far
            trail.fits[far] |= 1 << near
        else:
            break
    return best // _WORTH_OF_A_TILE


@kernel
def chain_length(state: State, end: int, without: int) -> int:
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
    return _search(state, trail, end)


@kernel
def list_best_chain(state: State, end: int, without: int, out: list[int], start: int) -> int:
    """Write the best chain from `end`, and return its length."""
    length, trail = chain_length(state, end, without), state.trail
    for index in range(length):
        out[start + index] = tile_with(trail.best[index], trail.best[index + 1])
    return length


@Entry
def find_best_chain(address: int, end: int) -> int:
    """For Python: `spare_tiles` holds the tile to do without, and afterwards the chain."""
    state = state_at(address)
    return list_best_chain(state, end, state.spare_tiles[0], state.spare_tiles, 0)

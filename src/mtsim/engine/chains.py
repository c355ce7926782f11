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

MAX_STEPS = 400
_WORTH_OF_A_TILE = 1 << 16  # more than any chain's points, so length comes first


@kernel
def _onward(trail: Trail, pip: int) -> int:
    """The numbers that could come next. A double is never worth leaving for later."""
    fits = trail.fits[pip]
    double = fits & (1 << pip)
    return double if double else fits


@kernel
def _toggle(trail: Trail, near: int, far: int) -> None:
    trail.fits[near] ^= 1 << far
    trail.fits[far] ^= (near != far) << near


@kernel
def _search(state: State, trail: Trail, end: int) -> int:
    """Leave the best chain's numbers in `trail.best`, and return its length."""
    trail.pips[0], trail.untried[0], trail.worth[0] = end, _onward(trail, end), 0
    depth = steps = best_worth = best_length = 0
    while steps < MAX_STEPS:
        near, untried = trail.pips[depth], trail.untried[depth]
        if not untried:
            if depth == 0:
                break
            depth -= 1
            _toggle(trail, trail.pips[depth], near)
            continue
        far = lowest_bit(untried)
        trail.untried[depth] = untried & (untried - 1)
        _toggle(trail, near, far)
        worth = trail.worth[depth] + _WORTH_OF_A_TILE + state.rules.points[tile_with(near, far)]
        depth += 1
        steps += 1
        trail.pips[depth], trail.worth[depth] = far, worth
        trail.untried[depth] = _onward(trail, far)
        if (trail.untried[depth] == 0) & (worth > best_worth):
            best_worth, best_length = worth, depth
            copy_into(trail.best, trail.pips)
    return best_length


@kernel
def list_best_chain(state: State, end: int, out: list[int], start: int) -> int:
    """Write the best chain from `end` in the hand of the player to move. Returns its length."""
    check_pip(state, end)
    hand, trail = state.hands[state.seat], state.trail
    if not hand.fits[end]:
        return 0
    copy_into(trail.fits, hand.fits)
    length = _search(state, trail, end)
    for index in range(length):
        out[start + index] = tile_with(trail.best[index], trail.best[index + 1])
    return length


@Entry
def find_best_chain(address: int, end: int) -> int:
    """For Python: the chain is left in `spare_tiles`."""
    state = state_at(address)
    return list_best_chain(state, end, state.spare_tiles, 0)

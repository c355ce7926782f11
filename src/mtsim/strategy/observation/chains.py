"""The best chain in a hand: the longest, and of those the heaviest.

A hand is a graph, with a point for each number and an edge for each tile, and a chain is a trail.
With few cycles there are few trails, and all are tried. With more, see `longest_trail`.
"""

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import count_bits, kernel, lowest_bit
from mtsim._jit.structs import address_of, copy_into
from mtsim.engine.hands import tile_with
from mtsim.engine.state import Table
from mtsim.rules.tiles import END_BITS, END_MASK, FIRST_WORD, MAX_PIP, NONE
from mtsim.strategy.observation.facts import check_pip
from mtsim.strategy.observation.longest_trail import WORTH_OF_A_TILE, joined_to, trim_to_a_chain
from mtsim.strategy.observation.workspace import Trail, Workspace, workspace_at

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
    is_small = state.trail.hand_size <= _FEW_TILES
    if is_small or _cycles(state, joined_to(state.trail, end, 0)) <= _FEW_CYCLES:
        return _try_every_chain(state, state.trail, end)
    return trim_to_a_chain(state, end)


@kernel
def begin_chain(state: Workspace, table: Table, end: int) -> None:
    """Copy the viewer's hand at `table` into the working memory."""
    check_pip(table, end)
    state.trail.hand_size = table.hands[table.seat].size
    copy_into(state.trail.fits, table.hands[table.seat].fits)


@kernel
def leave_out(state: Workspace, tile: int) -> None:
    """Anything but a numbered tile is passed over."""
    if 0 <= tile < FIRST_WORD and tile & END_MASK <= MAX_PIP:
        high, low = tile >> END_BITS, tile & END_MASK
        state.trail.fits[high] &= ~(1 << low)
        state.trail.fits[low] &= ~(1 << high)


@kernel
def finish_chain(state: Workspace, end: int) -> int:
    """Search what is left, and return the chain's length."""
    return call_address(state.chain_entry, address_of(state), end) if state.trail.fits[end] else 0


@kernel
def chain_tile(state: Workspace, index: int) -> int:
    return tile_with(state.trail.best[index], state.trail.best[index + 1])


@kernel
def chain_length(state: Workspace, table: Table, end: int, without: int) -> int:
    begin_chain(state, table, end)
    leave_out(state, without)
    return finish_chain(state, end)


@kernel
def list_best_chain(state: Workspace, table: Table, end: int, out: list[int], start: int) -> int:
    """Write the best chain from `end`, and return its length."""
    length = chain_length(state, table, end, NONE)
    for index in range(length):
        out[start + index] = chain_tile(state, index)
    return length


@Entry
def list_chain(address: int, request: int) -> int:
    """Find a chain for Python. The request is `count << END_BITS | end`.

    `spare_tiles` holds that many tiles to leave out, and afterwards the chain.
    """
    state, end = workspace_at(address), request & END_MASK
    begin_chain(state, state, end)
    for index in range(request >> END_BITS):
        leave_out(state, state.spare_tiles[index])
    length = finish_chain(state, end)
    for index in range(length):
        state.spare_tiles[index] = chain_tile(state, index)
    return length

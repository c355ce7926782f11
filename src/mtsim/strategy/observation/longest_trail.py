"""The best chain of a large hand, found by asking which tiles to leave out.

By Euler's theorem, tiles that hang together make one chain exactly when each number but the first
and the last shows an even number of times. So this looks, by branch and bound, for the cheapest
tiles whose loss mends every odd number. Doubles change no parity, and are put in afterwards.
"""

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import count_bits, kernel, lowest_bit
from mtsim._jit.structs import address_of, copy_into
from mtsim.engine.hands import tile_with
from mtsim.engine.state import PIPS
from mtsim.strategy.observation.workspace import Trail, Workspace, workspace_at

#: More than any chain's points, so that length comes first.
WORTH_OF_A_TILE = 1 << 16
#: A tile a-b is worth this and a for one end, and this and b for the other.
_HALF = WORTH_OF_A_TILE // 2
_EVERYTHING = 1 << 30
_EVERY_PIP = (1 << PIPS) - 1


@kernel
def joined_to(trail: Trail, pip: int, sought: int) -> int:
    """A bit for each number that the tiles lead to from `pip`. It stops early at `sought`."""
    seen = waiting = 1 << pip
    while waiting and not seen & sought:
        new = trail.fits[lowest_bit(waiting)] & ~seen
        waiting = waiting & (waiting - 1) | new
        seen |= new
    return seen


@kernel
def _toggle(tiles: list[int], one: int, other: int) -> None:
    tiles[one] ^= 1 << other
    tiles[other] ^= 1 << one


@kernel
def _least_loss(trail: Trail, odd: int, last: int) -> int:
    """A lower bound on what mending the odd numbers loses.

    Each odd number costs an end of a tile, or a whole one if no other odd number shares it.
    """
    total = dearest = 0
    waiting = odd
    while waiting:
        pip = lowest_bit(waiting)
        waiting &= waiting - 1
        cost = pip + (_HALF if trail.droppable[pip] & odd else WORTH_OF_A_TILE)
        total, dearest = total + cost, max(dearest, cost)
    return total if last else total - dearest  # one may yet end the chain


@kernel
def _hardest(trail: Trail, odd: int) -> int:
    """The odd number with the fewest ways to mend it, which keeps the search narrow."""
    hardest, fewest, waiting = 0, _EVERYTHING, odd
    while waiting:
        pip = lowest_bit(waiting)
        waiting &= waiting - 1
        ways = count_bits(trail.droppable[pip] & odd) * PIPS + count_bits(trail.droppable[pip])
        if ways <= fewest:
            hardest, fewest = pip, ways
    return hardest


@kernel
def _cut_off(trail: Trail, live: int, one: int, other: int) -> int:
    """The numbers that a chain can no longer reach, now that the tile between these has gone."""
    if trail.fits[one] & trail.fits[other]:
        return 0
    side = joined_to(trail, one, 1 << other)
    if side >> other & 1:
        return 0
    return live & ~side if side >> trail.first & 1 else side


@kernel
def _worth_of_half(state: Workspace, pip: int) -> int:
    return _HALF + (pip if pip else state.rules.blank_half)


@kernel
def _worth_of(state: Workspace, pips: int) -> int:
    """The worth of all tiles on these numbers; EVERYTHING if this branch must keep one."""
    trail, worth = state.trail, 0
    while pips:
        pip = lowest_bit(pips)
        pips &= pips - 1
        if trail.fits[pip] != trail.droppable[pip]:
            return _EVERYTHING
        double = WORTH_OF_A_TILE + state.rules.points[tile_with(pip, pip)]
        worth += count_bits(trail.fits[pip]) * _worth_of_half(state, pip)
        worth += (trail.doubles >> pip & 1) * double
    return worth


@kernel
def _branch(state: Workspace, odd: int, last: int, live: int, lost: int) -> None:
    """Search on from here, if that could do better. An entry takes only one argument."""
    trail = state.trail
    if lost >= trail.least_lost:
        return
    if odd == 0 if last else odd & (odd - 1) == 0:
        trail.least_lost = lost
        copy_into(trail.kept, trail.fits)
    elif lost + _least_loss(trail, odd, last) < trail.least_lost:
        trail.lost = lost
        call_address(
            state.odd_degree_entry, address_of(state), odd | last << PIPS | live << 2 * PIPS
        )


@kernel
def _drop_each(state: Workspace, pip: int, odd: int, last: int, live: int, lost: int) -> None:
    """Try the loss of each tile on `pip`. Once one has been tried, later branches keep it."""
    trail = state.trail
    waiting = tried = trail.droppable[pip]
    while waiting:
        other = lowest_bit(waiting & odd if waiting & odd else waiting)
        waiting ^= 1 << other
        _toggle(trail.droppable, pip, other)
        _toggle(trail.fits, pip, other)
        gone = _cut_off(trail, live, pip, other)
        loss = lost + _worth_of_half(state, pip) + _worth_of_half(state, other)
        loss += _worth_of(state, gone)
        if not gone & last:
            _branch(state, (odd ^ 1 << pip ^ 1 << other) & ~gone, last, live & ~gone, loss)
        _toggle(trail.fits, pip, other)
    while tried:
        _toggle(trail.droppable, pip, lowest_bit(tried))
        tried &= tried - 1


@Entry
def fix_odd_degree(address: int, masks: int) -> int:
    """One step of the search. The masks: odd numbers, the chain's last one, those within reach."""
    state = workspace_at(address)
    odd, last, live = masks & _EVERY_PIP, masks >> PIPS & _EVERY_PIP, masks >> 2 * PIPS
    pip, lost = _hardest(state.trail, odd), state.trail.lost
    # Ending the chain on it is the likelier mend where no single tile mends two numbers.
    is_lonely = not state.trail.droppable[pip] & odd
    for is_ending in (is_lonely, not is_lonely):
        if not is_ending:
            _drop_each(state, pip, odd, last, live, lost)
        elif not last:
            _branch(state, odd ^ 1 << pip, 1 << pip, live, lost)
    return 0


@kernel
def _lay_out(trail: Trail) -> int:
    """Order the kept tiles by Hierholzer's method, with each double at its number's first visit."""
    path, backwards = trail.pips, trail.worth
    depth = count = 0
    path[0] = trail.first
    while depth >= 0:
        pip = path[depth]
        if trail.kept[pip]:
            depth += 1
            path[depth] = lowest_bit(trail.kept[pip])
            _toggle(trail.kept, pip, path[depth])
        else:
            backwards[count] = pip
            count, depth = count + 1, depth - 1
    length, doubles = 0, trail.doubles
    for index in range(count - 1, -1, -1):
        pip = backwards[index]
        trail.best[length] = trail.best[length + 1] = pip
        length += 1 + (doubles >> pip & 1)
        doubles &= ~(1 << pip)
    return length - 1


@kernel
def trim_to_a_chain(state: Workspace, end: int) -> int:
    """Do the work of `chains.find_best_chain` for a large hand."""
    trail, odd = state.trail, 0
    trail.first, trail.doubles, trail.least_lost = end, 0, _EVERYTHING
    for pip in range(PIPS):
        trail.doubles |= trail.fits[pip] & 1 << pip
        trail.fits[pip] = trail.droppable[pip] = trail.fits[pip] & ~(1 << pip)
        odd ^= trail.fits[pip]
    live = joined_to(trail, end, 0)
    _branch(state, odd & live ^ 1 << end, 0, live, 0)
    return _lay_out(trail)

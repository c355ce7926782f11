"""Tiles into and out of hands."""

from mtsim._jit.kernels import count_bits, kernel, lowest_bit
from mtsim.engine.chance import below
from mtsim.engine.state import HIDDEN, Hand, State, Table
from mtsim.rules.tiles import END_BITS, END_MASK, WORD_ROW, Seat

_BITS_AT_ONCE = 63


@kernel
def tile_with(one: int, other: int) -> int:
    return max(one, other) << END_BITS | min(one, other)


@kernel
def end_bits(tile: int) -> int:
    """A bit for each end of a tile, to test against what a seat lacks."""
    return 1 << (tile >> END_BITS) | 1 << (tile & END_MASK)


@kernel
def add_tile(table: Table, hand: Hand, tile: int) -> None:
    high, low = tile >> END_BITS, tile & END_MASK
    hand.fits[high] |= 1 << low
    hand.fits[low] |= 1 << high
    hand.copies[low] += 1
    hand.size += 1
    hand.points += table.rules.points[tile]


@kernel
def remove_tile(table: Table, hand: Hand, tile: int) -> None:
    high, low = tile >> END_BITS, tile & END_MASK
    hand.copies[low] -= 1
    gone = (high != WORD_ROW) | (hand.copies[low] == 0)
    hand.fits[high] &= ~(gone << low)
    hand.fits[low] &= ~(gone << high)
    hand.size -= 1
    hand.points -= table.rules.points[tile]


@kernel
def copies_held(hand: Hand, tile: int) -> int:
    high, low = tile >> END_BITS, tile & END_MASK
    return hand.copies[low] if high == WORD_ROW else hand.fits[high] >> low & 1


@kernel
def _list_bits(table: Table, bits: int, first: int, out: list[int], end: int) -> int:
    """Write the tiles at these places of the box, counted from `first`. Returns the new end."""
    while bits:
        out[end] = table.rules.box[first + lowest_bit(bits)]
        bits &= bits - 1
        end += 1
    return end


@kernel
def list_hand(table: Table, hand: Hand, out: list[int], start: int) -> int:
    """Write the hand's tiles from `out[start]` on, in ascending order. Returns their number."""
    # The rows are laid end to end as in the box, so that few loops have an end to be guessed.
    end, bits, first, used = start, 0, 0, 0
    for high in range(table.rules.max_pip + 1):
        if used + high >= _BITS_AT_ONCE:
            end, bits, first, used = _list_bits(table, bits, first, out, end), 0, first + used, 0
        bits |= (hand.fits[high] & ((2 << high) - 1)) << used
        used += high + 1
    end = _list_bits(table, bits, first, out, end)
    slots = hand.fits[WORD_ROW]
    while slots:
        slot = lowest_bit(slots)
        slots &= slots - 1
        for _ in range(hand.copies[slot]):
            out[end] = WORD_ROW << END_BITS | slot
            end += 1
    return end - start


@kernel
def take_from_pile(table: Table, index: int) -> int:
    """Move a tile of the boneyard to just past its end, where drawn tiles lie in order."""
    table.boneyard -= 1
    tile = table.pile[index]
    table.pile[index] = table.pile[table.boneyard]
    table.pile[table.boneyard] = tile
    return tile


@kernel
def draw_tile(table: Table, seat: Seat) -> int:
    """One step of a Fisher-Yates shuffle, so only the tiles that get drawn are shuffled."""
    depth = below(table.shuffle, 1 if table.stacked else table.boneyard)
    tile = take_from_pile(table, table.boneyard - 1 - depth)
    add_tile(table, table.hands[seat], tile)
    return tile


@kernel
def count_in(table: Table, seat: Seat) -> int:
    """Give a seat a tile without saying which."""
    table.hands[seat].size += 1
    table.counted[seat] += 1
    return HIDDEN


@kernel
def draw_in_play(table: Table, seat: Seat) -> int:
    """Draw a tile or, on a blind table, only count one."""
    if table.blind:
        table.boneyard -= 1
        return count_in(table, seat)
    return draw_tile(table, seat)


@kernel
def _nth_tile(table: Table, hand: Hand, place: int) -> int:
    """What `list_hand` would put in this place. The row is found with no branch."""
    high = before = passed = 0
    for row in range(table.rules.max_pip + 1):
        passed += count_bits(hand.fits[row] & ((2 << row) - 1))
        high, before = (row + 1, passed) if passed <= place else (high, before)
    is_word = high > table.rules.max_pip
    high = WORD_ROW if is_word else high
    lows = hand.fits[high]
    while True:
        low = lowest_bit(lows)
        before += hand.copies[low] if is_word else 1
        if before > place:
            return high << END_BITS | low
        lows &= lows - 1


@kernel
def random_tile(state: State, seat: Seat) -> int:
    """One of a seat's tiles, which stays in its hand. On a blind table it is HIDDEN."""
    if state.blind:
        return HIDDEN
    hand = state.hands[seat]
    return _nth_tile(state, hand, below(state.trades, hand.size))


@kernel
def is_hidden(table: Table, seat: Seat) -> bool:
    """Whether the table is blind to this seat's tiles."""
    return table.blind != 0 and table.blind >> seat & 1 == 0


@kernel
def count_out(state: State, seat: Seat) -> None:
    """Take a tile from a seat without saying which. The viewer is left sure of fewer tiles."""
    hand, previous = state.hands[seat], HIDDEN
    if not is_hidden(state, seat):
        for index in range(list_hand(state, hand, state.spare_tiles, 0)):
            if state.spare_tiles[index] != previous:
                previous = state.spare_tiles[index]
                remove_tile(state, hand, previous)
                count_in(state, seat)
        state.counted[seat] -= 1
    hand.size -= 1

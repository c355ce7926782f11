"""The records that `expert` works in during one choice. Compiled code passes them for free."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtsim import MEXICAN

#: A NumPy record of one of the types below.
Record: TypeAlias = Any

SEATS, PLACES, MOST_PIPS, MOST_WORDS = MEXICAN, MEXICAN + 1, 19, 12
#: Words are counted in these kinds, by their first effect. Their traits tell the rest.
KINDS = 7
SKIP_KIND = 0
DRAW_KIND = 1
REVERSE_KIND = 2
TRADE_KIND = 3
TWIST_KIND = 4
DERAIL_KIND = 5
WILD_KIND = 6
TRAITS: int = 22
#: After the numbers: the two other things that an opponent may or may not hold.
A_WILD, A_WORD = MOST_PIPS, MOST_PIPS + 1

# The network. Its inputs are those of the rules, and then those of a board.
RULE_INPUTS: int = 61
BOARD_INPUTS: int = 255
INPUTS: int = RULE_INPUTS + BOARD_INPUTS
FIRST_LAYER: int = 128
SECOND_LAYER: int = 32
#: The opponents described one by one: the next to play, the most pressing other, and the last.
SLOTS = 3
#: The margin; each slot's points less the opponents' mean; whether I go out, and each slot; and
#: how far the margin is likely to be off.
OUTPUTS: int = 3 + 2 * SLOTS
DEVIATION: int = OUTPUTS - 1
#: A power of two, so that a mask can show the compiler that an index is not negative.
PADDED_INPUTS: int = 256
ROWS_AT_ONCE: int = 8
_LONGEST_RUN = 32  # of inputs that are written together

# The small network that makes the shortlist. Its inputs, the cues, come in groups.
TABLE_CUES: int = 24
WORD_CUES: int = TRAITS + 8
PLACE_CUES: int = 20
TILE_CUES: int = 18
LINK_CUES: int = 16
CUES: int = TABLE_CUES + WORD_CUES + PLACE_CUES + TILE_CUES + LINK_CUES
CUE_LAYER: int = 32
#: How many ways to play a word in one place are remembered. A power of two.
DETAILS: int = 16

#: What training learns from, for one move: an ESTIMATE, the network's inputs, and the cues.
ESTIMATE = np.dtype(
    [("unit", np.float32), ("slots", np.float32, SLOTS), ("outputs", np.float32, OUTPUTS)]
)
INPUTS_IN_NOTE: int = ESTIMATE.itemsize // np.float32().itemsize
OUTPUTS_IN_NOTE: int = INPUTS_IN_NOTE - OUTPUTS
CUES_IN_NOTE: int = INPUTS_IN_NOTE + INPUTS
NOTE_SIZE: int = CUES_IN_NOTE + CUES


def _record(whole: dict[str, Any], **others: Any) -> Any:
    """A record type. `whole` has the shape of each integer field; the others have a type too."""
    fields: list[Any] = [(name, *kind) for name, kind in others.items()]
    fields += [(name, np.int32, shape) for name, shape in whole.items()]
    return np.dtype((np.record, np.dtype(fields, align=True)))


#: All that I would know after a move. Seats count from me, as in a view.
BOARD = _record(
    {
        **dict.fromkeys(("direction", "boneyard", "open_double", "gone_count", "word_points"), ()),
        **dict.fromkeys(("trade_partner", "has_passed", "plays_on", "is_gift", "is_over"), ()),
        "lost": (),  # how many of my tiles were taken at random
        # Who got my whole hand, or 0; and its words' points, its words and its Wilds.
        **dict.fromkeys(("swapped_with", "swapped_points", "swapped_words", "swapped_wilds"), ()),
        "access": (),  # changes whenever the trains that a seat may use could
        **dict.fromkeys(("ends", "inner_ends", "lengths", "laid_by", "plays_since"), PLACES),
        **dict.fromkeys(("sizes", "markers", "skips", "traded", "takes_one"), SEATS),
        # A bit for each other train that the seat could use, and for each number on those.
        **dict.fromkeys(("usable", "outlets"), SEATS),
        "fits": MOST_PIPS,  # bit b of fits[a] is my tile a-b
        "words": KINDS,
        "copies": MOST_WORDS,
        "gone": 2,  # the tiles that have left my hand
    }
)
#: How my numbered tiles hang together.
SHAPE = _record(
    {
        **dict.fromkeys(("end", "tiles", "points", "numbers", "doubles", "bare_doubles"), ()),
        **dict.fromkeys(("length", "turns", "tail", "groups", "breaks"), ()),  # of the best chain
        **dict.fromkeys(("rest_tiles", "rest_points", "rest_heaviest", "rest_doubles"), ()),
        **dict.fromkeys(("rest_breaks", "rest_longest"), ()),
        # Unseen tiles that match those left over; doubles that only I can cover, and just once.
        **dict.fromkeys(("rest_ways", "fewest_ways", "dead_doubles"), ()),
        "shed": 3,  # the points that the chain sheds in one turn, two and three
        **dict.fromkeys(("rest", "reach", "rest_reach"), MOST_PIPS),
    },
    # The tiles left over, and their pips, each counting less the more unseen tiles match it.
    hardness=(np.float64,),
    hard_points=(np.float64,),
)
#: One of my numbered tiles. `matches` are the unseen tiles that fit it.
TILE = _record(dict.fromkeys(("high", "low", "points", "matches"), ()), scarcity=(np.float64,))
#: How many shapes are remembered. The first is that of my hand as it is.
SHAPES = 6
CONTEXT = _record(
    {
        **dict.fromkeys(("players", "numbers", "blank", "blank_half", "partner", "hidden"), ()),
        **dict.fromkeys(("chains", "roams", "wild_points", "guessed", "written"), ()),
        **dict.fromkeys(("shape_count", "tile_count", "fewest", "rounds_after"), ()),
        # A word that can always be played; a bit for each that has traits; those that swap hands.
        **dict.fromkeys(("plain_word", "unusual", "unseen_swaps"), ()),
        **dict.fromkeys(("kinds", "burdens"), MOST_WORDS),
        "unseen_words": KINDS,
        "unseen": MOST_PIPS + 2,
        "slots": SLOTS,
        "shape_keys": SHAPES,
        "detail_keys": DETAILS,
        **dict.fromkeys(("group_of", "group_ends", "group_odd"), MOST_PIPS + 1),
    },
    # These come first, so that each starts a line of the processor's cache.
    inputs=(np.float32, PADDED_INPUTS + _LONGEST_RUN),
    last_inputs=(np.float32, PADDED_INPUTS),
    amounts=(np.float32, PADDED_INPUTS),
    first=(np.float32, FIRST_LAYER),
    second=(np.float32, SECOND_LAYER),
    by_table=(np.float32, CUE_LAYER),  # the small network's sums, after each group of cues
    by_word=(np.float32, CUE_LAYER),
    by_place=(np.float32, CUE_LAYER),
    by_detail=(np.float32, (DETAILS, CUE_LAYER)),
    is_listed=(np.uint8, PADDED_INPUTS),  # whether each amount is other than 0
    unit=(np.float64,),  # points are counted in this, which is 1 under the usual rules
    per_unit=(np.float64,),
    mean_points=(np.float64,),
    # In points. `totals` and `points`, which are those expected in this round, are by seat.
    spread=(np.float64,),
    usual_deviation=(np.float64,),
    deviation=(np.float64,),
    scale=(np.float64,),
    totals=(np.float64, SEATS),
    points=(np.float64, SEATS),
    shares=(np.float64, SEATS),  # each side's chance of winning
    rivalry=(np.float64, SEATS),
    holds_none=(np.float64, (MOST_PIPS + 2, SEATS)),
    share=(np.float64, (MOST_PIPS + 2, SEATS)),
    # These hold floats too, and NumPy does not align a record within another.
    shapes=(SHAPE, SHAPES),
    tiles=(TILE, MOST_PIPS * (MOST_PIPS + 1) // 2),
    traits=(np.float32, (MOST_WORDS, TRAITS)),
    rule_inputs=(np.float32, RULE_INPUTS),
    outputs=(np.float32, OUTPUTS),
    changed=(np.uint8, PADDED_INPUTS + ROWS_AT_ONCE),  # the places of the amounts that are listed
    # The table as it stands, after a move, and after the move that must follow it.
    now=(BOARD,),
    moved=(BOARD,),
    followed=(BOARD,),
)
#: `fewest_ways`, when no tile is left over.
AMPLE_WAYS = 12
_LAST_START = PADDED_INPUTS - 1
_HALVINGS = 6
#: A mask with this shows the compiler that a number has no sign to drop.
_LOW_BITS = (1 << 31) - 1
_LINE_BYTES, _CONTEXT_BYTES = 64, CONTEXT.itemsize
MEMORY_BYTES = _CONTEXT_BYTES + _LINE_BYTES


def context_in(memory: NDArray[np.uint8]) -> Record:
    start = -int(memory.ctypes.data) & _LINE_BYTES - 1
    return memory[start : start + _CONTEXT_BYTES].view(CONTEXT)[0]


def put(context: Record, values: Any) -> None:
    """Write the next inputs."""
    start = context.written & _LAST_START
    for index in range(len(values)):
        context.inputs[start + index] = values[index]
    context.written = start + len(values)


def put_one_of(context: Record, value: int, count: int) -> None:
    """1 in place `value` and 0 in the others."""
    start = context.written & _LAST_START
    for index in range(count):
        context.inputs[start + index] = value == index
    context.written = start + count


def bit_total(bits: int) -> int:
    return (int(bits) & _LOW_BITS).bit_count()


def first_bit(bits: int) -> int:
    return bit_total((bits & -bits) - 1)


def power(base: float, exponent: int) -> float:
    """Raise to a power below 64 by multiplying alone, which every processor rounds alike."""
    result = 1.0
    for bit in range(_HALVINGS):
        result *= base if exponent >> bit & 1 else 1.0
        base *= base
    return result

"""The records that `expert` works in during one choice. Compiled code passes them for free."""

from typing import Any, TypeAlias

import numpy as np

from mtsim import MEXICAN

#: A NumPy record of one of the types below.
Record: TypeAlias = Any

SEATS, PLACES, MOST_PIPS = MEXICAN, MEXICAN + 1, 19
#: The kinds of word that the network knows. Any word counts as the one most like it.
KNOWN_WORDS = 7
SKIP_PLACE, DRAW_PLACE, REVERSE_PLACE, TRADE_PLACE, TWIST_PLACE, DERAIL_PLACE, WILD_PLACE = range(7)
#: After the numbers: the two other things that an opponent may or may not hold.
A_WILD, A_WORD = MOST_PIPS, MOST_PIPS + 1
INPUTS: int = 228
FIRST_LAYER: int = 128
SECOND_LAYER: int = 32
#: The opponents described one by one: the next to play, the most pressing other, and the last.
SLOTS = 3
#: The margin; each slot's points less the opponents' mean; whether I go out, and each slot.
OUTPUTS: int = 2 + 2 * SLOTS
#: A power of two, so that a mask can show the compiler that an index is in bounds.
PADDED_INPUTS: int = 256
ROWS_AT_ONCE: int = 8
_LONGEST_RUN = 32  # of inputs that are written together


def _record(whole: dict[str, Any], **others: Any) -> Any:
    """A record type. `whole` has the shape of each integer field; the others have a type too."""
    fields: list[Any] = [(name, np.int64, shape) for name, shape in whole.items()]
    fields += [(name, *kind) for name, kind in others.items()]
    return np.dtype((np.record, np.dtype(fields, align=True)))


#: All that I would know after a move. Seats count from me, as in a view.
BOARD = _record(
    {
        **dict.fromkeys(("direction", "boneyard", "open_double", "gone_count"), ()),
        **dict.fromkeys(("trade_partner", "has_passed", "plays_on", "word_points"), ()),
        # Tiles that I hold beyond what the network knows of, and whether mine have been stirred.
        **dict.fromkeys(("surplus", "is_stirred"), ()),
        **dict.fromkeys(("ends", "inner_ends", "lengths", "laid_by", "plays_since"), PLACES),
        **dict.fromkeys(("sizes", "markers", "skips", "traded", "takes_one"), SEATS),
        "outlets": SEATS,  # a bit for each number that the seat could match on others' trains
        "fits": MOST_PIPS,  # bit b of fits[a] is my tile a-b
        "words": KNOWN_WORDS,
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
        "gone": 2,
        "shed": 3,  # the points that the chain sheds in one turn, two and three
        **dict.fromkeys(("rest", "reach", "rest_reach"), MOST_PIPS),
    },
    # The tiles left over, and their pips, each counting less the more unseen tiles match it.
    hardness=(np.float64,),
    hard_points=(np.float64,),
)
CONTEXT = _record(
    {
        **dict.fromkeys(("players", "numbers", "blank", "hidden", "other_words", "guessed"), ()),
        **dict.fromkeys(("starts_others", "starts_own_first", "mexican_waits", "chains"), ()),
        **dict.fromkeys(("lowers_anywhere", "releases", "written", "rule_inputs"), ()),
        **dict.fromkeys(("has_mexican", "shape_count", "blank_half", "partner", "wild_points"), ()),
        "unseen_words": KNOWN_WORDS,
        "unseen": MOST_PIPS + 2,
        "slots": SLOTS,
    },
    unit=(np.float64,),  # points are counted in this, which is 1 under the usual rules
    mean_points=(np.float64,),
    rivalry=(np.float64, SEATS),
    holds_none=(np.float64, (MOST_PIPS + 2, SEATS)),
    share=(np.float64, (MOST_PIPS + 2, SEATS)),
    inputs=(np.float32, PADDED_INPUTS + _LONGEST_RUN),
    last_inputs=(np.float32, PADDED_INPUTS),
    amounts=(np.float32, PADDED_INPUTS),
    first=(np.float32, FIRST_LAYER),
    second=(np.float32, SECOND_LAYER),
    outputs=(np.float32, OUTPUTS),
    is_listed=(np.uint8, PADDED_INPUTS),  # whether each amount is other than 0
    changed=(np.uint8, PADDED_INPUTS + ROWS_AT_ONCE),  # the places of those
)
#: `fewest_ways`, when no tile is left over.
AMPLE_WAYS = 12
#: Places in the array of boards: as things stand, after a move, and after its cover.
NOW, MOVED, COVERED = range(3)
#: How many shapes are remembered. The first is that of NOW.
SHAPES = 12


def bit_total(bits: int) -> int:
    count = 0
    while bits:  # the compiler knows this loop, and makes it one instruction
        bits &= bits - 1
        count += 1
    return count


def first_bit(bits: int) -> int:
    return bit_total((bits & -bits) - 1)

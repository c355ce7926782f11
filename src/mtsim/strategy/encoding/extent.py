"""How much the encoding has room for. These stay as they are if the game's own limits rise."""

from typing import Any

from mtsim.native.kernels import kernel
from mtsim.rules.tiles import WORD_NAMES

ENCODING_VERSION = 1

SEATS, NUMBERS, WORDS = 8, 19, 7
NUMBERED_TILES = NUMBERS * (NUMBERS + 1) // 2
KNOWN_WORDS = WORD_NAMES[:WORDS]
#: In an array, a number that does not apply.
NOTHING = -1
#: A larger number is given as this, so that each fits in 16 bits.
LARGEST = (1 << 15) - 1


@kernel
def write(out: list[int], at: int, values: tuple[Any, ...]) -> int:
    """Returns where the next value goes, as does each kernel that is built on it."""
    for index in range(len(values)):
        out[at + index] = min(values[index], LARGEST)
    return at + len(values)

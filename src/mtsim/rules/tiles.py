"""Tiles, seats, kinds of move and the log's actions, as numbers and as names.

A numbered tile is `high << END_BITS | low`. A word has the same shape: its high end is WORD_ROW
and its low end is a slot of its own, so a hand stores both kinds without a branch.

`int(number | 0)` widens any NumPy integer, so that nothing wraps. Python needs the `int` and Numba
the `| 0`, which also refuses a float.
"""

import functools
import re
from collections.abc import Iterable
from enum import Enum
from typing import Any, Self, TypeAlias

from mtsim._util.errors import InputError, suggest

MIN_PLAYERS = 2
MAX_PLAYERS = 8
MAX_PIP = 18
MAX_COPIES = 8

#: The Mexican train. One past the last seat, so it is out of range wherever a seat is wanted.
MEXICAN = MAX_PLAYERS
#: A field that does not apply. Far from zero, so it is out of range as any index.
NONE = -9999

END_BITS = 5
END_MASK = (1 << END_BITS) - 1
WORD_ROW = MAX_PIP + 1
FIRST_SLOT = WORD_ROW + 1
FIRST_WORD = WORD_ROW << END_BITS | FIRST_SLOT

#: A place at the table, from 0, clockwise. A train goes by its owner's, or is MEXICAN.
Seat: TypeAlias = int
#: The same, counted from one player: 0 is that player, and 1 is on their left.
RelativeSeat: TypeAlias = int


class NotText(int):
    """An integer that refuses comparison with text, which would otherwise just be false."""

    __slots__ = ()
    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int):
            return not self ^ other  # quicker than calling int's own
        if isinstance(other, str):
            raise TypeError(
                f"{self!r} was compared with the text {other!r}. Tiles and kinds are integers: "
                "compare with tile(12, 5), Word.WILD or Kind.PLACE."
            )
        return NotImplemented

    def __ne__(self, other: object) -> bool:
        return self ^ other != 0 if isinstance(other, int) else not self == other


class Tile(NotText):
    """A domino: an integer that prints as `12-5` or `wild`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return tile_name(self)

    __str__ = __repr__


class InventedWord(Tile):
    """A word from a rules file. Which one a number stands for depends on the rules."""

    name: str

    def __new__(cls, code: int, name: str) -> Self:
        word = super().__new__(cls, code)
        vars(word)["name"] = name
        return word

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a tile cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return InventedWord, (int(self), self.name)


class Word(Tile, Enum):
    """The seven printed word dominoes. Each is a tile.

    Examples
    --------
    >>> mtsim.Word.WILD
    wild
    """

    SKIP = FIRST_WORD
    DRAW = FIRST_WORD + 1
    REVERSE = FIRST_WORD + 2
    TRADE = FIRST_WORD + 3
    TWIST = FIRST_WORD + 4
    DERAIL = FIRST_WORD + 5
    WILD = FIRST_WORD + 6

    __repr__ = __str__ = Tile.__repr__

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


class Kind(NotText, Enum):
    """What a move does: place a numbered tile, play a word, pass, or hand over a tile.

    `WORD` is any invented word. `GIVE` is offered where an effect has me choose a tile.

    Examples
    --------
    >>> mtsim.testing.position(["1-0", "6-0"]).moves[0].kind
    Kind.PASS
    """

    PLACE = 0
    WILD = 1
    SKIP = 2
    DRAW = 3
    REVERSE = 4
    TRADE = 5
    TWIST = 6
    DERAIL = 7
    PASS = 8
    WORD = 9
    GIVE = 10

    def __repr__(self) -> str:
        return f"Kind.{self.name}"

    __str__ = __repr__


WORD_NAMES = tuple(word.name.lower() for word in Word)
#: A slot for each, up to the last bit of a hand's masks.
MAX_WORDS = END_MASK + 1 - FIRST_SLOT
TILE_CODES = FIRST_WORD + MAX_WORDS
#: In a set, so that any count of tiles fits a byte.
MAX_TILES = 255


def tile_code(high: int, low: int) -> int:
    """`tile`, as a plain integer."""
    one, other = int(high | 0), int(low | 0)
    if min(one, other) < 0 or max(one, other) > MAX_PIP:
        raise ValueError("a tile's ends run from 0 to 18")
    return max(one, other) << END_BITS | min(one, other)


def tile(high: int, low: int) -> Tile:
    """Make the numbered tile with these two ends.

    Parameters
    ----------
    high, low : int
        The ends, in either order.

    Returns
    -------
    int
        It prints as `12-5`.

    Examples
    --------
    >>> mtsim.tile(5, 12)
    12-5
    """
    return Tile(tile_code(high, low))


def is_word(tile: int) -> bool:
    """Tell whether a tile is a word, Wild included.

    Parameters
    ----------
    tile : int

    Returns
    -------
    bool

    Examples
    --------
    >>> mtsim.is_word(mtsim.Word.WILD)
    True
    """
    return bool(tile >= FIRST_WORD)


def high_end(tile: int) -> int:
    """Give the larger number on a tile, or NONE for a word.

    Parameters
    ----------
    tile : int

    Returns
    -------
    int

    Examples
    --------
    >>> mtsim.high_end(mtsim.tile(5, 12))
    12
    """
    return int(tile | 0) >> END_BITS if 0 <= tile < FIRST_WORD else NONE


def low_end(tile: int) -> int:
    """Give the smaller number on a tile, or NONE for a word.

    Parameters
    ----------
    tile : int

    Returns
    -------
    int

    Examples
    --------
    >>> mtsim.low_end(mtsim.tile(5, 12))
    5
    """
    return int(tile | 0) & END_MASK if 0 <= tile < FIRST_WORD else NONE


def is_double(tile: int) -> bool:
    """Tell whether a tile is a numbered double.

    Parameters
    ----------
    tile : int

    Returns
    -------
    bool

    Examples
    --------
    >>> mtsim.is_double(mtsim.tile(5, 5))
    True
    """
    return bool(tile >> END_BITS == tile & END_MASK)


def fits(tile: int, pip: int) -> bool:
    """Tell whether a tile is a numbered one that shows a number.

    Parameters
    ----------
    tile, pip : int

    Returns
    -------
    bool

    Examples
    --------
    >>> mtsim.fits(mtsim.tile(5, 12), 5)
    True
    """
    return bool(pip != NONE and (high_end(tile) == pip or low_end(tile) == pip))


def tile_name(code: int) -> str:
    """`12-5` or `skip`, as the log spells it."""
    if isinstance(code, InventedWord):
        return code.name
    if is_word(code):
        place = code - FIRST_WORD
        return WORD_NAMES[place] if place < len(WORD_NAMES) else f"word {place + 1}"
    return f"{code >> END_BITS}-{code & END_MASK}"


def numbered_tiles(max_pip: int) -> list[Tile]:
    return [tile(high, low) for high in range(max_pip + 1) for low in range(high + 1)]


#: Every tile of the largest printed set, by its code.
TILES: dict[int, Tile] = {int(each): each for each in (*numbered_tiles(MAX_PIP), *Word)}


@functools.lru_cache
def tiles_with(words: tuple[str, ...]) -> dict[int, Tile]:
    """TILES, and the invented ones among these words, which are a rule set's in order."""
    named = enumerate(words, start=FIRST_WORD)
    return TILES | {code: InventedWord(code, name) for code, name in named if code not in TILES}


_TWO_ENDS = re.compile(r"\[?(\d{1,3})\s*[-|/:xX×–—−]\s*(\d{1,3})\]?")


def parse_ends(text: str) -> tuple[int, int] | None:
    """The two numbers of `5-12`, `5|12`, `5/12` or `5x12`, in the order written."""
    match = _TWO_ENDS.fullmatch(text.strip())
    return (int(match[1]), int(match[2])) if match else None


def parse_tile(text: str, max_pip: int = MAX_PIP, words: Iterable[str] = WORD_NAMES) -> Tile:
    """A tile as people write it: `12-5`, `5|12`, `5/12` or `WILD`."""
    if ends := parse_ends(text):
        if max(ends) > max_pip:
            raise InputError(
                f"'{text}' is not in a double-{max_pip} set, whose numbers run from 0 to {max_pip}."
            )
        return tile(*ends)
    name, names = text.strip().lower(), tuple(words)
    if name not in names:
        raise InputError(
            f"'{text}' is not a tile. Write two numbers, as in 12-5, or a word. "
            + suggest(name, names)
        )
    return tiles_with(names)[FIRST_WORD + names.index(name)]


ACTION_NAMES = ("hunt", "open", "place", "word", "draw", "mark", "pass", "skipped", "gain", "give")

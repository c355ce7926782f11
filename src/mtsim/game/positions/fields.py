"""Single values in a position file, as people type them."""

import re
from collections.abc import Collection

import numpy as np

from mtsim.base.errors import InputError, suggest
from mtsim.base.limits import MAX_LABEL
from mtsim.base.messages import as_text
from mtsim.base.values import normal_name, read_whole
from mtsim.game.arrange import Link
from mtsim.rules.tiles import NONE, Word, parse_ends, parse_tile

TURNS = ("ordinary", "drawn", "covering", "opening")

_DIRECTIONS = {"clockwise": 1, "left": 1, "1": 1}
_DIRECTIONS |= dict.fromkeys(("anticlockwise", "counterclockwise", "right", "reversed"), -1)
_NOTHING = ("empty", "none", "not_started")
_WILD = re.compile(r"wild[\s:]*(?:as\s*)?", re.IGNORECASE)
_SPACED_DIVIDER = re.compile(r"(?<=\d) ?([^\w\s,;\[\]()]|[xX]) ?(?=\d)")
_BRACKETED_PAIR = re.compile(r"[(\[]\s*(\d+)\s*[-,;|/:\s]\s*(\d+)\s*[)\]]")


def _spelled(value: object) -> str:
    """`[10, 1]` for that list, whatever the type of its numbers."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_spelled, value))}]"
    return str(value)


def _listed(value: object) -> str:
    """A list's parts, with commas between."""
    return _spelled(value)[1:-1] if isinstance(value, list | tuple | np.ndarray) else str(value)


def _dashed(text: str) -> str:
    """With `10-1` for `(10,1)` or `[10, 1]`."""
    return _BRACKETED_PAIR.sub(r" \1-\2 ", text).strip()


def _items(text: str) -> list[str]:
    """Split at spaces, commas and semicolons."""
    if normal_name(text) in _NOTHING:
        return []
    return re.findall(r"[^\s,;]+", _SPACED_DIVIDER.sub(r"\1", " ".join(text.split())))


def _one_of(key: str, name: str, options: Collection[str]) -> str:
    if name not in options:
        raise InputError(f"{key} cannot be '{name}'. {suggest(name, options)}")
    return name


def read_tiles(value: object, max_pip: int) -> list[int]:
    text = _dashed(_listed(value))
    if text.startswith("[") and text.endswith("]"):  # a whole list, in quotes
        text = text[1:-1]
    return [parse_tile(item, max_pip) for item in _items(text)]


def read_numbers(key: str, value: object, max_pip: int) -> list[int]:
    items = _items(_listed(value))
    return [read_whole(f"each number in {key}", item, 0, max_pip) for item in items]


def read_end(value: object, max_pip: int) -> int:
    """NONE for a train that is not started."""
    if normal_name(str(value)) in _NOTHING:
        return NONE
    return read_whole(f'end, if not "{_NOTHING[0]}",', value, 0, max_pip)


def read_engine(value: object, max_pip: int) -> int:
    """`9` or `9-9`."""
    ends = parse_ends(_dashed(_spelled(value)))
    if ends and ends[0] != ends[1]:
        raise InputError(f"the engine is a double, so it cannot be {value}.")
    return read_whole("engine", ends[0] if ends else value, 0, max_pip)


def read_last(value: object, end: int, max_pip: int) -> Link:
    """`4-9`, either way round, or `wild 4-9`."""
    text = _dashed(_spelled(value))
    wild = _WILD.match(text)
    numbers = text[wild.end() :] if wild else text
    ends = parse_ends(numbers)
    if ends is None:
        raise InputError(
            f"last cannot be '{text}'. Write the tile's two numbers, as in 4-9 or wild 4-9."
        )
    tile = parse_tile(numbers, max_pip)
    if end not in ends:
        problem = "is empty" if end == NONE else f"ends in {end}"
        raise InputError(f"the last tile is {text}, but the train {problem}. Correct end or last.")
    return Link(Word.WILD if wild else tile, sum(ends) - end, end)


def read_direction(value: object) -> int:
    if str(value).strip() == "-1":
        return -1
    return _DIRECTIONS[_one_of("direction", normal_name(str(value)).replace("_", ""), _DIRECTIONS)]


def read_turn(value: object) -> str:
    return _one_of("turn", normal_name(str(value)), TURNS)


def read_name(value: object) -> str:
    name = " ".join(as_text(value).split())
    if len(name) > MAX_LABEL:
        raise InputError(f"a name has at most {MAX_LABEL} characters.")
    return name

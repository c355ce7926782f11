"""The encoding's fixed sizes, and each move's action number."""

from itertools import accumulate
from typing import Any

from mtsim._jit.kernels import kernel
from mtsim.engine import codes
from mtsim.rules.tiles import END_BITS, END_MASK, FIRST_WORD, NONE, WORD_NAMES, Kind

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
    """Write the values, and return where the next goes, as does each kernel built on this."""
    for index in range(len(values)):
        out[at + index] = min(values[index], LARGEST)
    return at + len(values)


_TRAINS, _TILES, _SIDES = SEATS + 1, NUMBERED_TILES + WORDS, 2
_ACTIONS_BY_KIND = {
    Kind.PLACE: _TRAINS * NUMBERED_TILES,
    Kind.WILD: _TRAINS * NUMBERS,
    Kind.SKIP: SEATS,
    Kind.DRAW: SEATS,
    Kind.REVERSE: 1,
    Kind.TRADE: 1 + (SEATS - 1) * _TILES,
    Kind.TWIST: SEATS,
    Kind.DERAIL: _SIDES,
    Kind.PASS: 1,
}
KNOWN_KINDS = tuple(_ACTIONS_BY_KIND)
_FIRST_ACTIONS = tuple(accumulate(_ACTIONS_BY_KIND.values(), initial=0))
ACTION_COUNT = _FIRST_ACTIONS[-1]
_, _, _SKIP, _DRAW, _, _TRADE, _TWIST, _DERAIL, _ = map(int, KNOWN_KINDS)
KIND_COUNT = len(KNOWN_KINDS)


@kernel
def among(value: int, count: int) -> int:
    if not 0 <= value < count:
        raise ValueError("no table offers that move")
    return value


@kernel
def tile_number(tile: int) -> int:
    """0-0, 1-0, 1-1, 2-0 and so on, and then the words."""
    high = tile >> END_BITS
    if tile >= FIRST_WORD:
        return NUMBERED_TILES + tile - FIRST_WORD
    return NONE if tile < 0 else high * (high + 1) // 2 + (tile & END_MASK)


@kernel
def _variant(move: int) -> int:
    """The move's place among those of its kind."""
    kind, train, target = codes.move_kind(move), codes.move_train(move), codes.move_target(move)
    if kind == codes.PLACE:
        tile = among(tile_number(codes.move_tile(move)), NUMBERED_TILES)
        return among(train, _TRAINS) * NUMBERED_TILES + tile
    if kind == codes.WILD:
        return among(train, _TRAINS) * NUMBERS + among(codes.move_far(move), NUMBERS)
    if kind == _TRADE and target != NONE:
        gave = among(tile_number(codes.move_gave(move)), _TILES)
        return 1 + among(target - 1, SEATS - 1) * _TILES + gave
    if kind == _DERAIL:
        return among(codes.get(move, codes.LEFTWARD), _SIDES)
    return among(target, SEATS) if kind in (_SKIP, _DRAW, _TWIST) else 0


@kernel
def action_number(move: int) -> int:
    return _FIRST_ACTIONS[among(codes.move_kind(move), KIND_COUNT)] + _variant(move)

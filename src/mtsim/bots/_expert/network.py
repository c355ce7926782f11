"""The network: two hidden layers of rectified units.

Every sum is in float32 and in a fixed order, unlike a matrix product's, so that each processor
plays the same game. Only the inputs that differ from the last board's are added to the first layer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mtsim import Weights
from mtsim.bots._expert.records import (
    BOARD_INPUTS,
    FIRST_LAYER,
    OUTPUTS,
    PADDED_INPUTS,
    ROWS_AT_ONCE,
    RULE_INPUTS,
    SECOND_LAYER,
    Record,
    bit_total,
)

#: Outputs are in this many points, under the usual rules.
POINTS_A_UNIT = 20.0
#: Unusual rules must not send the network far from what it has learned.
_LARGEST_INPUT = np.float32(8)
#: Its amount is always 0, so it pads a list of rows.
_LAST_INPUT: int = PADDED_INPUTS - 1
_HALF: int = ROWS_AT_ONCE // 2

_BYTE, _HALF_BYTE, _BYTE_MASK, _TIMES_EIGHT = 8, 4, 0xFF, 3
#: Flags are read eight at a time.
_RULE_FLAGS: int = RULE_INPUTS + -RULE_INPUTS % _BYTE
_BOARD_FLAGS: int = BOARD_INPUTS + -BOARD_INPUTS % _BYTE
#: A product with this has the lowest bit of each of four bytes side by side, in the fourth.
_GATHERER = 0x01020408
_ONE_IN_EACH_BYTE = 0x0101010101010101


def _set_places(byte: int) -> int:
    places = [place for place in range(_BYTE) if byte >> place & 1]
    return int.from_bytes(places, "little")


#: For each byte, the places of its set bits, a byte for each.
_SET_PLACES = np.array(list(map(_set_places, range(_BYTE_MASK + 1))))


def _four_rows(context: Record, at: int, first: int, last: int) -> Any:
    """The places of four changed rows, and then their amounts."""
    changed, amounts = context.changed, context.amounts
    a, b, c, d = int(changed[at]), int(changed[at + 1]), int(changed[at + 2]), int(changed[at + 3])
    w, x, y, z = amounts[a], amounts[b], amounts[c], amounts[d]
    a, b = min(first + a, last), min(first + b, last)
    return a, b, min(first + c, last), min(first + d, last), w, x, y, z


def _row_adder(first: int, height: int, width: int) -> Callable[[Any, Record, int, Any], None]:
    """A shape known in advance lets the compiler use vectors. Rows count from `first`."""

    def add_rows(total: Any, context: Record, count: int, rows: Any) -> None:
        """Add the first `count` of the rows in `changed`, each times its own amount."""
        if rows.shape[1] != width:
            return
        for spare in range(ROWS_AT_ONCE):
            context.changed[(count & _LAST_INPUT) + spare] = _LAST_INPUT
        for step in range(0, count, ROWS_AT_ONCE):
            at = step & PADDED_INPUTS - ROWS_AT_ONCE
            a, b, c, d, p, q, r, s = _four_rows(context, at, first, first + height - 1)
            e, f, g, h, w, x, y, z = _four_rows(context, at + _HALF, first, first + height - 1)
            for unit in range(width):
                one, two = (
                    p * rows[a, unit] + q * rows[b, unit],
                    r * rows[c, unit] + s * rows[d, unit],
                )
                three, four = (
                    w * rows[e, unit] + x * rows[f, unit],
                    y * rows[g, unit] + z * rows[h, unit],
                )
                total[unit] = total[unit] + (one + two) + (three + four)

    return add_rows


_add_rules = _row_adder(0, RULE_INPUTS, FIRST_LAYER)
_add_board = _row_adder(RULE_INPUTS, BOARD_INPUTS, FIRST_LAYER)
_add_to_second = _row_adder(0, FIRST_LAYER, SECOND_LAYER)


def _list_changes(context: Record, size: int) -> int:
    for index in range(size):
        value = max(min(context.inputs[index], _LARGEST_INPUT), -_LARGEST_INPUT)
        context.amounts[index] = value - context.last_inputs[index]
        context.last_inputs[index] = value
        context.is_listed[index] = context.amounts[index] != 0
    return _list_flagged(context, size)


def _list_active(context: Record) -> int:
    for unit in range(FIRST_LAYER):
        context.amounts[unit] = max(context.first[unit], np.float32(0))
        context.is_listed[unit] = context.amounts[unit] != 0
    return _list_flagged(context, FIRST_LAYER)


def _four_flags(context: Record, start: int) -> int:
    """Four flags as four bits."""
    flags = 0
    for byte in range(_HALF_BYTE):  # which compiles to one load
        flags |= int(context.is_listed[start + byte]) << _BYTE * byte
    return flags * _GATHERER >> _BYTE * (_HALF_BYTE - 1) & (1 << _HALF_BYTE) - 1


def _list_flagged(context: Record, size: int) -> int:
    """Eight at a time, with no branch for the processor to guess at."""
    count = 0
    for group in range(size // _BYTE):
        start = group * _BYTE & _LAST_INPUT
        flags = _four_flags(context, start) | _four_flags(context, start + _HALF_BYTE) << _HALF_BYTE
        # A shift may reach the sign bit, where a product must not.
        places = int(_SET_PLACES[flags]) | group * _ONE_IN_EACH_BYTE << _TIMES_EIGHT
        for byte in range(_BYTE):  # which compiles to one store
            context.changed[(count & _LAST_INPUT) + byte] = places >> _BYTE * byte & _BYTE_MASK
        count += bit_total(flags)
    return count


def _forget_inputs(context: Record) -> None:
    for index in range(PADDED_INPUTS):
        context.last_inputs[index] = 0


def take_rules(context: Record, model: Weights) -> None:
    """Start the first layer from the `inputs` of the rules."""
    for unit in range(FIRST_LAYER):
        context.first[unit] = 0
    for index in range(RULE_INPUTS, PADDED_INPUTS):
        context.inputs[index] = 0
    context.amounts[_LAST_INPUT] = 0
    _forget_inputs(context)
    _add_rules(context.first, context, _list_changes(context, _RULE_FLAGS), model.first)
    for index in range(RULE_INPUTS):
        context.rule_inputs[index] = context.last_inputs[index]
    _forget_inputs(context)


def take_board(context: Record, model: Weights) -> None:
    """Bring the first layer up to date with the `inputs` of a board."""
    _add_board(context.first, context, _list_changes(context, _BOARD_FLAGS), model.first)


def forward(context: Record, model: Weights) -> None:
    """Run the network from its first layer to the `outputs`."""
    bias = model.second_bias
    for unit in range(SECOND_LAYER):
        context.second[unit] = bias[unit]
    _add_to_second(context.second, context, _list_active(context), model.second)
    for unit in range(SECOND_LAYER):
        context.second[unit] = max(context.second[unit], np.float32(0))
    _add_to_outputs(context, model.last, model.last_bias)


def _add_to_outputs(context: Record, rows: Any, bias: Any) -> None:
    if rows.shape[1] != OUTPUTS:
        return
    second = context.second
    for output in range(OUTPUTS):
        context.outputs[output] = bias[output]
    for unit in range(0, SECOND_LAYER, _HALF):
        w, x, y, z = second[unit], second[unit + 1], second[unit + 2], second[unit + 3]
        for output in range(OUTPUTS):
            one = w * rows[unit, output] + x * rows[unit + 1, output]
            context.outputs[output] += one + (
                y * rows[unit + 2, output] + z * rows[unit + 3, output]
            )

"""The network: two hidden layers of rectified units.

Every sum is in float32 and in a fixed order, unlike a matrix product's, so that each processor
plays the same game. Only the inputs that differ from the last board's are added to the first layer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mtsim import Weights
from mtsim.bots._expert.records import (
    FIRST_LAYER,
    INPUTS,
    PADDED_INPUTS,
    ROWS_AT_ONCE,
    SECOND_LAYER,
    SLOTS,
    Record,
    bit_total,
)

#: Outputs are in this many points, under the usual rules.
POINTS_A_UNIT = 20.0
#: Unusual rules must not send the network far from what it has learned.
_LARGEST_INPUT = np.float32(8)
#: The margin and each slot's points. The other outputs only help it to learn.
POINTS_OUTPUTS: int = 1 + SLOTS
#: Its amount is always 0, so it pads a list of rows.
_LAST_INPUT: int = PADDED_INPUTS - 1
_HALF: int = ROWS_AT_ONCE // 2

_BYTE, _HALF_BYTE, _BYTE_MASK, _TIMES_EIGHT = 8, 4, 0xFF, 3
#: A product with this has the lowest bit of each of four bytes side by side, in the fourth.
_GATHERER = 0x01020408
_ONE_IN_EACH_BYTE = 0x0101010101010101


def _set_places(byte: int) -> int:
    places = [place for place in range(_BYTE) if byte >> place & 1]
    return int.from_bytes(places, "little")


#: For each byte, the places of its set bits, a byte for each.
_SET_PLACES = np.array(list(map(_set_places, range(_BYTE_MASK + 1))))


def _four_rows(context: Record, at: int, last: int) -> Any:
    """The places of four changed rows, and then their amounts."""
    a, b, c, d = (
        context.changed[at],
        context.changed[at + 1],
        context.changed[at + 2],
        context.changed[at + 3],
    )
    w, x, y, z = context.amounts[a], context.amounts[b], context.amounts[c], context.amounts[d]
    return min(int(a), last), min(int(b), last), min(int(c), last), min(int(d), last), w, x, y, z


def _row_adder(height: int, width: int) -> Callable[[Any, Record, int, Any], None]:
    """A shape known in advance lets the compiler drop bounds checks, and use vectors."""

    def add_rows(total: Any, context: Record, count: int, rows: Any) -> None:
        """Add the first `count` of the rows in `changed`, each times its own amount."""
        if len(rows) != height or rows.shape[1] != width or len(total) != width:
            raise ValueError("the layer has the wrong shape")
        for spare in range(ROWS_AT_ONCE):
            context.changed[(count & _LAST_INPUT) + spare] = _LAST_INPUT
        for step in range(0, count, ROWS_AT_ONCE):
            at = step & PADDED_INPUTS - ROWS_AT_ONCE
            a, b, c, d, p, q, r, s = _four_rows(context, at, height - 1)
            e, f, g, h, w, x, y, z = _four_rows(context, at + _HALF, height - 1)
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


_add_to_first = _row_adder(INPUTS, FIRST_LAYER)
_add_to_second = _row_adder(FIRST_LAYER, SECOND_LAYER)


def _list_changes(context: Record) -> int:
    for index in range(PADDED_INPUTS):
        value = min(context.inputs[index], _LARGEST_INPUT)
        context.amounts[index] = value - context.last_inputs[index]
        context.last_inputs[index] = value
        context.is_listed[index] = context.amounts[index] != 0
    return _list_flagged(context, INPUTS)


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
    for group in range((size + _BYTE - 1) // _BYTE):
        start = group * _BYTE & _LAST_INPUT
        flags = _four_flags(context, start) | _four_flags(context, start + _HALF_BYTE) << _HALF_BYTE
        # A shift may reach the sign bit, where a product must not.
        places = int(_SET_PLACES[flags]) | group * _ONE_IN_EACH_BYTE << _TIMES_EIGHT
        for byte in range(_BYTE):  # which compiles to one store
            context.changed[(count & _LAST_INPUT) + byte] = places >> _BYTE * byte & _BYTE_MASK
        count += bit_total(flags)
    return count


def forward(context: Record, model: Weights) -> None:
    """Run the network, from `inputs` to the `outputs` that play needs."""
    _add_to_first(context.first, context, _list_changes(context), model.first)
    for unit in range(SECOND_LAYER):
        context.second[unit] = model.second_bias[unit]
    _add_to_second(context.second, context, _list_active(context), model.second)
    for unit in range(SECOND_LAYER):
        context.second[unit] = max(context.second[unit], np.float32(0))
    work_out(context, model, 0)


def work_out(context: Record, model: Weights, first: int) -> None:
    """Work out four outputs, from `first` on. They are summed side by side, for speed."""
    rows, bias = model.last, model.last_bias
    a, b, c, d = bias[first], bias[first + 1], bias[first + 2], bias[first + 3]
    for unit in range(SECOND_LAYER):
        x = context.second[unit]
        a, b = a + x * rows[unit, first], b + x * rows[unit, first + 1]
        c, d = c + x * rows[unit, first + 2], d + x * rows[unit, first + 3]
    context.outputs[first], context.outputs[first + 1] = a, b
    context.outputs[first + 2], context.outputs[first + 3] = c, d


def worth_of_outputs(context: Record) -> float:
    """The margin in points, with each opponent counting by their `rivalry`, if they have one."""
    worth, others = np.float64(context.outputs[0]), context.players - 1
    others_rivalry = slots_sum = np.float64(0)
    for rival in range(1, context.players):
        others_rivalry += context.rivalry[rival]
    for slot in range(SLOTS):
        seat = context.slots[slot]
        if seat:
            above_mean = np.float64(context.outputs[1 + slot])
            worth += context.rivalry[seat] * above_mean
            others, slots_sum = others - 1, slots_sum + above_mean
            others_rivalry -= context.rivalry[seat]
    if others:
        worth -= others_rivalry * slots_sum / others
    return float(worth * POINTS_A_UNIT * context.unit)

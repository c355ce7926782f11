"""The network: two hidden layers of rectified units.

Every sum is in float32 and in a fixed order, unlike a matrix product's, so that each processor
plays the same game. Only the inputs that differ from the last board's are added to the first layer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mtsim import Weights
from mtsim.bots._expert.mind import (
    FIRST_LAYER,
    OUTPUTS,
    PADDED_INPUTS,
    ROWS_AT_ONCE,
    SECOND_LAYER,
    SLOTS,
    Slate,
    first_bit,
)

#: Outputs are in this many points, under the usual rules.
POINTS_A_UNIT = 20.0
#: Unusual rules must not send the network far from what it has learned.
_LARGEST_INPUT = np.float32(8)
_MASK_BITS: int = 32
_LAST_INPUT: int = PADDED_INPUTS - 1
_HALF: int = ROWS_AT_ONCE // 2


def _four_rows(mind: Slate, at: int, count: int) -> Any:
    """Their places, and then their amounts, which are 0 past the end of the list."""
    a, b, c, d = mind.changed[at], mind.changed[at + 1], mind.changed[at + 2], mind.changed[at + 3]
    w, x = mind.amounts[a] * (at < count), mind.amounts[b] * (at + 1 < count)
    y, z = mind.amounts[c] * (at + 2 < count), mind.amounts[d] * (at + 3 < count)
    return a, b, c, d, w, x, y, z


def _row_adder(width: int) -> Callable[[Any, Slate, int, Any], None]:
    """A width known in advance lets the compiler drop bounds checks, and use vectors."""

    def add_rows(total: Any, mind: Slate, count: int, rows: Any) -> None:
        """Add the first `count` of the rows in `changed`, each times its own amount."""
        if rows.shape[1] != width or len(total) != width:
            raise ValueError("the layer has the wrong width")
        for spare in range(count, count + ROWS_AT_ONCE):
            mind.changed[spare] = 0
        for step in range(0, count, ROWS_AT_ONCE):
            at = step & PADDED_INPUTS - ROWS_AT_ONCE
            a, b, c, d, p, q, r, s = _four_rows(mind, at, count)
            e, f, g, h, w, x, y, z = _four_rows(mind, at + _HALF, count)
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


_add_to_first, _add_to_second, _add_to_outputs = map(
    _row_adder, (FIRST_LAYER, SECOND_LAYER, OUTPUTS)
)


def _list_changes(mind: Slate) -> int:
    for index in range(PADDED_INPUTS):
        value = min(mind.inputs[index], _LARGEST_INPUT)
        mind.amounts[index] = value - mind.last_inputs[index]
        mind.last_inputs[index] = value
    return _list_nonzero(mind, PADDED_INPUTS)


def _list_active(mind: Slate) -> int:
    for unit in range(FIRST_LAYER):
        mind.amounts[unit] = max(mind.first[unit], np.float32(0))
    return _list_nonzero(mind, FIRST_LAYER)


def _list_nonzero(mind: Slate, size: int) -> int:
    """Through masks, which the compiler works out a vector at a time."""
    count = 0
    for start in range(0, size, _MASK_BITS):
        mask = 0
        for bit in range(_MASK_BITS):
            mask |= (mind.amounts[start + bit & _LAST_INPUT] != 0) << bit
        while mask:
            mind.changed[count & _LAST_INPUT] = start + first_bit(mask)
            mask &= mask - 1
            count += 1
    return count


def forward(mind: Slate, model: Weights) -> None:
    """From `inputs` to `outputs`."""
    _add_to_first(mind.first, mind, _list_changes(mind), model.first)
    for unit in range(SECOND_LAYER):
        mind.second[unit] = model.second_bias[unit]
    _add_to_second(mind.second, mind, _list_active(mind), model.second)
    for output in range(OUTPUTS):
        mind.outputs[output] = model.last_bias[output]
    for unit in range(SECOND_LAYER):
        mind.changed[unit], mind.amounts[unit] = unit, max(mind.second[unit], np.float32(0))
    _add_to_outputs(mind.outputs, mind, SECOND_LAYER, model.last)


def worth_of_outputs(mind: Slate) -> float:
    """The margin in points, with each opponent counting by their `rivalry`, if they have one."""
    worth, others = np.float64(mind.outputs[0]), mind.players - 1
    others_rivalry = slots_sum = np.float64(0)
    for rival in range(1, mind.players):
        others_rivalry += mind.rivalry[rival]
    for slot in range(SLOTS):
        seat = mind.slots[slot]
        if seat:
            above_mean = np.float64(mind.outputs[1 + slot])
            worth += mind.rivalry[seat] * above_mean
            others, slots_sum = others - 1, slots_sum + above_mean
            others_rivalry -= mind.rivalry[seat]
    if others:
        worth -= others_rivalry * slots_sum / others
    return float(worth * POINTS_A_UNIT * mind.unit)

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
#: The margin and each slot's points. The other outputs only help it to learn.
POINTS_OUTPUTS: int = 1 + SLOTS
_MASK_BITS: int = 32
_BITS = (1 << np.arange(PADDED_INPUTS) % _MASK_BITS).astype(np.uint32)
_LAST_INPUT: int = PADDED_INPUTS - 1
_HALF: int = ROWS_AT_ONCE // 2


def _four_rows(mind: Slate, at: int) -> Any:
    """Their places, and then their amounts."""
    a, b, c, d = mind.changed[at], mind.changed[at + 1], mind.changed[at + 2], mind.changed[at + 3]
    w, x, y, z = mind.listed[at], mind.listed[at + 1], mind.listed[at + 2], mind.listed[at + 3]
    return a, b, c, d, w, x, y, z


def _row_adder(width: int) -> Callable[[Any, Slate, int, Any], None]:
    """A width known in advance lets the compiler drop bounds checks, and use vectors."""

    def add_rows(total: Any, mind: Slate, count: int, rows: Any) -> None:
        """Add the first `count` of the rows in `changed`, each times its own amount."""
        if rows.shape[1] != width or len(total) != width:
            raise ValueError("the layer has the wrong width")
        for spare in range(count, count + ROWS_AT_ONCE):
            mind.changed[spare & _LAST_INPUT] = mind.listed[spare & _LAST_INPUT] = 0
        for step in range(0, count, ROWS_AT_ONCE):
            at = step & PADDED_INPUTS - ROWS_AT_ONCE
            a, b, c, d, p, q, r, s = _four_rows(mind, at)
            e, f, g, h, w, x, y, z = _four_rows(mind, at + _HALF)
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


_add_to_first, _add_to_second = _row_adder(FIRST_LAYER), _row_adder(SECOND_LAYER)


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
    for index in range(size):
        mind.bits[index] = _BITS[index] * (mind.amounts[index] != 0)
    count = 0
    for start in range(0, size, _MASK_BITS):
        mask = 0
        for bit in range(_MASK_BITS):
            mask |= int(mind.bits[start + bit & _LAST_INPUT])
        while mask:
            row, at = start + first_bit(mask) & _LAST_INPUT, count & _LAST_INPUT
            mind.changed[at], mind.listed[at] = row, mind.amounts[row]
            mask &= mask - 1
            count += 1
    return count


def forward(mind: Slate, model: Weights) -> None:
    """From `inputs` to the `outputs` that play needs."""
    _add_to_first(mind.first, mind, _list_changes(mind), model.first)
    for unit in range(SECOND_LAYER):
        mind.second[unit] = model.second_bias[unit]
    _add_to_second(mind.second, mind, _list_active(mind), model.second)
    for unit in range(SECOND_LAYER):
        mind.second[unit] = max(mind.second[unit], np.float32(0))
    for output in range(POINTS_OUTPUTS):
        work_out(mind, model, output)


def work_out(mind: Slate, model: Weights, output: int) -> None:
    """One output, after `forward`."""
    rows, x, total = model.last, mind.second, model.last_bias[output]
    for at in range(0, SECOND_LAYER, _HALF):
        one = x[at] * rows[at, output] + x[at + 1] * rows[at + 1, output]
        two = x[at + 2] * rows[at + 2, output] + x[at + 3] * rows[at + 3, output]
        total += one + two
    mind.outputs[output] = total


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

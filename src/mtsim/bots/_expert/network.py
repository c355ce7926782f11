"""The network: two hidden layers of rectified units.

Every sum is in float32 and in a fixed order, unlike a matrix product's, so that each processor
plays the same game. Only the inputs that differ from the last board's are added to the first layer.
"""

from typing import Any

import numpy as np

from mtsim import Weights
from mtsim.bots._expert.memory import (
    FIRST_LAYER,
    INPUTS,
    OUTPUTS,
    ROWS_AT_ONCE,
    SECOND_LAYER,
    SLOTS,
    Record,
)

#: Outputs are in this many points, under the usual rules.
POINTS_A_UNIT = 20.0


def _pad(mind: Record, count: int) -> int:
    for spare in range(count, count + ROWS_AT_ONCE):
        mind.changed[spare], mind.amounts[spare] = 0, 0
    return count


def _add_rows(total: Any, mind: Record, count: int, rows: Any) -> None:
    """Add the first `count` of the rows in `changed`, each times its amount."""
    for at in range(0, _pad(mind, count), ROWS_AT_ONCE):
        a, b = rows[mind.changed[at]], rows[mind.changed[at + 1]]
        c, d = rows[mind.changed[at + 2]], rows[mind.changed[at + 3]]
        w, x = mind.amounts[at], mind.amounts[at + 1]
        y, z = mind.amounts[at + 2], mind.amounts[at + 3]
        for unit in range(len(total)):
            total[unit] += (w * a[unit] + x * b[unit]) + (y * c[unit] + z * d[unit])


def _list_active(mind: Record, layer: Any) -> int:
    count = 0
    for unit in range(len(layer)):
        mind.changed[count], mind.amounts[count] = unit, layer[unit]
        count += layer[unit] > 0
    return count


def forward(mind: Record, model: Weights) -> None:
    """From `inputs` to `outputs`."""
    count = 0
    for index in range(INPUTS):
        change = mind.inputs[index] - mind.last_inputs[index]
        mind.changed[count], mind.amounts[count] = index, change
        mind.last_inputs[index] = mind.inputs[index]
        count += change != 0
    _add_rows(mind.first[:FIRST_LAYER], mind, count, model.first)
    for unit in range(SECOND_LAYER):
        mind.second[unit] = model.second_bias[unit]
    _add_rows(mind.second[:SECOND_LAYER], mind, _list_active(mind, mind.first), model.second)
    for unit in range(OUTPUTS):
        mind.outputs[unit] = model.last_bias[unit]
    _add_rows(mind.outputs[:OUTPUTS], mind, _list_active(mind, mind.second), model.last)


def worth_of_outputs(mind: Record) -> float:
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

"""The doors through which Python, and the rebuilding of a run, have NumPy's memory filled."""

from ctypes import c_int16
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from mtsim.native.entries import Entry
from mtsim.native.structs import Struct, pointer_to, struct
from mtsim.strategy.encoding.description import note_plan, write_description
from mtsim.strategy.encoding.observation import write_observation
from mtsim.strategy.sight.workspace import workspace_at

_ANY_LENGTH = 1 << 40


@struct
class Int16Memory(Struct):
    """Stands for a NumPy array, which must be long enough for what is written."""

    values: Annotated[list[int], c_int16 * _ANY_LENGTH]


int16s_at = pointer_to(Int16Memory)


@Entry
def fill_observation(address: int, out: int) -> int:
    write_observation(workspace_at(address), int16s_at(out).values)
    return 0


@Entry
def fill_descriptions(address: int, out: int) -> int:
    """Of each move that the state lists, one after another."""
    state = workspace_at(address)
    plan, at = note_plan(state), 0
    for index in range(state.move_count):
        at = write_description(state, state.moves[index], plan, int16s_at(out).values, at)
    return 0


def filled(entry: Entry, address: int, size: int) -> NDArray[np.float32]:
    out = np.zeros(size, np.int16)
    entry.call(address, out.ctypes.data)
    return out.astype(np.float32)

"""`rl.observe`, `rl.describe` and `rl.action_of` in compiled code, on the kernels of Python's."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from mtsim.native.kernels import KERNEL_OPTIONS, compile_once
from mtsim.strategy.compiler.handles import unwrap
from mtsim.strategy.compiler.view_type import MOVE, VIEW, state_of
from mtsim.strategy.encoding.description import DESCRIPTION_SIZE, note_plan, write_description
from mtsim.strategy.encoding.functions import action_of, describe, observe
from mtsim.strategy.encoding.numbering import action_number
from mtsim.strategy.encoding.observation import OBSERVATION_SIZE, write_observation


def _observe(view: Any) -> Any:
    out: Any = np.zeros(OBSERVATION_SIZE, np.float32)
    write_observation(state_of(view), out)
    return out


def _describe(view: Any, move: Any) -> Any:
    out: Any = np.zeros(DESCRIPTION_SIZE, np.float32)
    write_description(state_of(view), unwrap(move)[0], note_plan(state_of(view)), out, 0)
    return out


def _action_of(move: Any) -> int:
    return action_number(unwrap(move)[0])


def _compile(function: Callable[..., Any], select: Callable[..., Any]) -> None:
    overload(function, jit_options=KERNEL_OPTIONS | {"_nrt": True}, strict=False)(select)
    compile_once()


# Each takes only its own kinds of handle, since any other would be read as an address.
_compile(observe, lambda view: _observe if view == VIEW else None)
_compile(describe, lambda view, move: _describe if (view, move) == (VIEW, MOVE) else None)
_compile(action_of, lambda move: _action_of if move == MOVE else None)

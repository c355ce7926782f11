"""`mtsim.rl`'s functions as compiled code sees them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from mtsim._jit.kernels import KERNEL_OPTIONS
from mtsim._util.errors import IllegalMove
from mtsim.engine.legal import is_listed
from mtsim.engine.state import state_at
from mtsim.plugins.compiler.handles import unwrap
from mtsim.plugins.compiler.views import MOVE, VIEW, state_of, workspace_of
from mtsim.strategy.encoding import functions, functions_2
from mtsim.strategy.encoding.extension import write_description_2, write_observation_2
from mtsim.strategy.encoding.features import note_plan, write_description, write_observation
from mtsim.strategy.encoding.versions import (
    NEEDS_VERSION_2,
    V1,
    V2,
    Encoding,
    action_in,
    fits_version_1,
)


def _compile(function: Callable[..., Any], select: Callable[..., Any]) -> None:
    overload(function, jit_options=KERNEL_OPTIONS | {"_nrt": True}, strict=False)(select)


def _register(module: Any, encoding: Encoding, of_a_position: Any, of_a_move: Any) -> None:
    version, observed, described = (
        encoding.version,
        encoding.observation_size,
        encoding.description_size,
    )

    def observe(view: Any) -> Any:
        if version == 1 and not fits_version_1(state_of(view).rules):
            raise ValueError(NEEDS_VERSION_2)
        out: Any = np.zeros(observed, np.float32)
        of_a_position(workspace_of(view), state_of(view), out)
        return out

    def describe(view: Any, move: Any) -> Any:
        workspace, state, code = workspace_of(view), state_of(view), unwrap(move)[0]
        if version == 1 and not fits_version_1(state.rules):
            raise ValueError(NEEDS_VERSION_2)
        if not is_listed(state, code):
            raise IllegalMove("that move is not legal in this position")
        out: Any = np.zeros(described, np.float32)
        of_a_move(workspace, state, code, note_plan(workspace, state), out, 0)
        return out

    def action_of(move: Any) -> int:
        if version == 1 and not state_at(unwrap(move)[1]).rules.is_as_printed:
            raise ValueError(NEEDS_VERSION_2)
        return action_in(version, unwrap(move)[0])

    # Each takes only its own kinds of handle, since any other would be read as an address.
    _compile(module.observe, lambda view: observe if view == VIEW else None)
    _compile(module.describe, lambda view, move: describe if (view, move) == (VIEW, MOVE) else None)
    _compile(module.action_of, lambda move: action_of if move == MOVE else None)


_register(functions, V1, write_observation, write_description)
_register(functions_2, V2, write_observation_2, write_description_2)

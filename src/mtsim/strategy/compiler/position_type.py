"""`view.sample()` and `Position` in compiled code."""

import ctypes
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, models, register_model

from mtsim.engine import chance
from mtsim.engine.hands import list_hand
from mtsim.engine.seats import absolute_seat
from mtsim.engine.state import Table, table_at
from mtsim.native.entries import call_address
from mtsim.native.kernels import kernel
from mtsim.native.structs import address_of, copy_into
from mtsim.strategy.compiler.handles import add_method, unwrap
from mtsim.strategy.compiler.view_type import VIEW, own_luck, state_of
from mtsim.strategy.sight import facts
from mtsim.strategy.sight.sampling import roll_out
from mtsim.strategy.sight.workspace import Workspace, workspace_at

_TABLE_BYTES = ctypes.sizeof(Table)
_MEMORY = types.uint8[::1]


class _PositionType(types.Type):
    """A Table in an array of its own, so that a strategy can keep many, and a sandbox."""


@register_model(_PositionType)
class _PositionModel(models.StructModel):
    def __init__(self, manager: Any, position: _PositionType) -> None:
        super().__init__(manager, position, [("memory", _MEMORY), ("sandbox", types.int64)])


_POSITION = _PositionType("Position")


@intrinsic
def _new_position(typing_context: Any, memory: Any, sandbox: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
        position = context.make_helper(builder, _POSITION)
        position.memory, position.sandbox = args
        context.nrt.incref(builder, _MEMORY, args[0])
        return position._getvalue()

    return _POSITION(_MEMORY, types.int64), generate


@intrinsic
def _addresses(typing_context: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
        fields = context.make_helper(builder, _POSITION, value=args[0])
        data = context.make_array(_MEMORY)(context, builder, fields.memory).data
        table = builder.ptrtoint(data, fields.sandbox.type)
        return context.make_tuple(builder, call.return_type, (table, fields.sandbox))

    return types.UniTuple(types.int64, 2)(_POSITION), generate


@kernel
def _parts(position: Any) -> tuple[Table, Workspace]:
    table, sandbox = _addresses(position)
    return table_at(table), workspace_at(sandbox)


def _sample(view: Any) -> Any:
    state = state_of(view)
    sandbox = state.sandbox
    if not sandbox:
        raise TypeError("view.sample() cannot be called here")
    position = _new_position(np.empty(_TABLE_BYTES, np.uint8), sandbox)
    table, workspace = _parts(position)
    copy_into(workspace, table_at(address_of(state)))
    call_address(workspace.guess_entry, sandbox, chance.next_bits(own_luck(state)))
    copy_into(table, workspace)
    return position


def _rollout(position: Any, move: Any) -> float:
    table, sandbox = _parts(position)
    return roll_out(sandbox, table, unwrap(move)[0])


def _hand(position: Any, seat: int) -> list[int]:
    table, sandbox = _parts(position)
    facts.check_seat(table, seat)
    hand = table.hands[absolute_seat(table, seat)]
    return [sandbox.spare_tiles[i] for i in range(list_hand(table, hand, sandbox.spare_tiles, 0))]


add_method(VIEW, "sample", _sample, _nrt=True)
# These borrow the position, which their caller keeps alive until they return.
add_method(_POSITION, "rollout", _rollout)
add_method(_POSITION, "hand", _hand, _nrt=True)

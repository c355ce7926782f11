"""`Weights` in compiled code. Shapes are part of the machine code, and the numbers are not."""

import functools
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types

from mtsim.native.arrays import array_at
from mtsim.strategy.compiler.handles import add_lowered_attribute, new_handle
from mtsim.strategy.weights import Plan

_WORD = ir.IntType(64)


@functools.cache
def weights_handle(plan: Plan, writable: bool, key: str) -> Any:
    """It holds the address of a Block. `key` names the type."""
    handle = new_handle(f"Weights_{key}")
    for name, dtype, shape, offset in plan:
        item = numba.from_dtype(np.dtype(dtype))
        kind = types.Array(item, len(shape), "C", readonly=not writable)
        example = np.empty(shape, dtype)
        add_lowered_attribute(handle, name, kind, functools.partial(_array, kind, example, offset))
    return handle


def _array(kind: Any, example: Any, offset: int, context: Any, builder: Any, address: Any) -> Any:
    data = builder.inttoptr(builder.add(address, _WORD(offset)), ir.IntType(8).as_pointer())
    return array_at(context, builder, kind, example, data)

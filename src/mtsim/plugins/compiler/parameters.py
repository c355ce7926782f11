"""A strategy's parameters and Weights, in the memory where its machine code reads them."""

import ctypes
import functools
import numbers
from collections.abc import Mapping
from typing import Annotated, Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types

from mtsim._jit.linking import array_at
from mtsim._jit.structs import Struct, pointer_to, struct
from mtsim._util.errors import InputError
from mtsim.plugins.compiler.handles import add_lowered_attribute, new_handle
from mtsim.strategy.parameters import defaults_of, parameter_types
from mtsim.strategy.weights import Plan, Weights

MAX_PARAMETERS = 256
WAY_OUT = "To use any Python at all, subclass Strategy in place of CompiledStrategy."
#: Each parameter's name, and its type or the plan of its arrays.
Layout = tuple[tuple[str, object], ...]


@struct
class ParameterValues(Struct):
    rollouts: int  # see Workspace
    values: Annotated[list[float], ctypes.c_double * MAX_PARAMETERS]


parameters_at = pointer_to(ParameterValues)


def offset_of(index: int) -> int:
    return int(vars(ParameterValues)["values"].offset) + index * ctypes.sizeof(ctypes.c_double)


class StoredParameters:
    """A strategy's parameters in memory.

    `address` is what compiled code has for `self`, and is good while this object lives.
    """

    def __init__(self, cls: type, parameters: Mapping[str, object]) -> None:
        values, kinds = defaults_of(cls) | dict(parameters), parameter_types(cls)
        if len(kinds) > MAX_PARAMETERS or str in kinds.values():
            raise InputError(
                f"{cls.__name__} does not compile: it may have up to {MAX_PARAMETERS} parameters, "
                f"each a float, an int or a bool, or Weights. {WAY_OUT}"
            )
        self.blocks = {
            name: cast(Weights, values[name])._block
            for name, kind in kinds.items()
            if kind is Weights
        }
        #: All that machine code depends on in them.
        self.plans = tuple((block.plan, block.writable) for block in self.blocks.values())
        shapes = {name: block.plan for name, block in self.blocks.items()}
        self.layout: Layout = tuple((name, shapes.get(name, kind)) for name, kind in kinds.items())
        values |= {name: block.address for name, block in self.blocks.items()}
        self.memory = ParameterValues()
        for index, (name, kind) in enumerate(kinds.items()):
            self.memory.values[index] = _as_float(f"{cls.__name__}.{name}", kind, values[name])
        self.address = ctypes.addressof(self.memory)


def _as_float(name: str, kind: Any, value: Any) -> float:
    if not isinstance(value, numbers.Real) or (kind in (int, bool) and value != kind(value)):
        raise InputError(
            f"{name} is declared {kind.__name__} but is {value!r}. "
            "Change the annotation or the value."
        )
    return float(value)


_WORD = ir.IntType(64)


@functools.cache
def weights_handle(plan: Plan, writable: bool, key: str) -> Any:
    """The compiled type of a Block, which holds its address. `key` names the type."""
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

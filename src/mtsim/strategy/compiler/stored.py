"""A strategy's parameters, in the memory where its machine code reads them."""

import ctypes
import numbers
from collections.abc import Mapping
from typing import Annotated, Any, cast

from mtsim.base.errors import InputError
from mtsim.native.structs import Struct, pointer_to, struct
from mtsim.strategy.parameters import defaults_of, parameter_types
from mtsim.strategy.weights import Weights

MAX_PARAMETERS = 256
WAY_OUT = "To use any Python at all, subclass Strategy in place of CompiledStrategy."


@struct
class ParameterValues(Struct):
    sandbox: int  # see Workspace
    values: Annotated[list[float], ctypes.c_double * MAX_PARAMETERS]


parameters_at = pointer_to(ParameterValues)


def offset_of(index: int) -> int:
    return int(vars(ParameterValues)["values"].offset) + index * ctypes.sizeof(ctypes.c_double)


class StoredParameters:
    """`address` is what compiled code has for `self`, and is good while this object lives."""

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

"""Opaque values for compiled code: a few integers with a type that decides what they can do.

A strategy can reach the engine's memory only through the attributes given to these types.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr,
    models,
    overload_attribute,
    overload_method,
    register_model,
)

from mtsim.native.kernels import KERNEL_OPTIONS, always, compile_once


class Handle(types.Type):
    size = 1

    def __init_subclass__(cls) -> None:
        register_model(cls)(_HandleModel)


class _HandleModel(models.UniTupleModel):
    def __init__(self, manager: Any, handle: Handle) -> None:
        super().__init__(manager, types.UniTuple(types.int64, handle.size))


def new_handle(name: str) -> Any:
    """A type of its own, holding one integer."""
    return type(name, (Handle,), {})(name)


@intrinsic
def wrap(typing_context: Any, handle: Any, numbers: Any) -> Any:
    contents = types.UniTuple(types.int64, handle.instance_type.size)
    return handle.instance_type(handle, contents), lambda context, builder, call, args: args[1]


@intrinsic
def unwrap(typing_context: Any, handle: Any) -> Any:
    contents = types.UniTuple(types.int64, handle.size)
    return contents(handle), lambda context, builder, call, args: args[0]


def add_attribute(handle: Any, name: str, getter: Callable[..., Any], **options: Any) -> None:
    overload_attribute(type(handle), name, jit_options=KERNEL_OPTIONS | options, strict=False)(
        always(getter)
    )
    compile_once()


def add_method(handle: Any, name: str, method: Callable[..., Any], **options: Any) -> None:
    overload_method(type(handle), name, jit_options=KERNEL_OPTIONS | options, strict=False)(
        always(method)
    )
    compile_once()


def add_stored_number(handle: Any, name: str, kind: type, offset: int) -> None:
    """An attribute that is a constant double at the handle's address, read as `kind`.

    It is lowered directly, as compiling a function for each of many parameters takes seconds.
    """
    result = {float: types.float64, int: types.int64, bool: types.boolean}[kind]
    template = {"key": type(handle), f"resolve_{name}": lambda self, value: result}
    infer_getattr(type(name, (AttributeTemplate,), template))

    @lower_getattr(type(handle), name)
    def read(context: Any, builder: Any, _: Any, value: Any) -> Any:
        address = builder.add(builder.extract_value(value, 0), ir.IntType(64)(offset))
        number = builder.load(builder.inttoptr(address, ir.DoubleType().as_pointer()))
        return context.cast(builder, number, types.float64, result)

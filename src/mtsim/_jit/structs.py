"""C structs that Python reads through ctypes and compiled code reads through a pointer.

NumPy records would do, but uncompiled they yield narrow integers that overflow, and compiled they
pay for negative indices on every access. Here every integer reads as a 64-bit one on both sides.
"""

import ctypes
import inspect
import operator
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    models,
    register_model,
)

from mtsim._jit.kernels import compiled_as

Struct = ctypes.Structure
AnyStruct = TypeVar("AnyStruct", bound=Struct)

_SCALARS: dict[type, Any] = {int: ctypes.c_int64, float: ctypes.c_double}
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def struct(layout: type[AnyStruct]) -> type[AnyStruct]:
    """Lay out a class's annotations: int, float, a struct, or `Annotated[..., ctypes type]`."""
    layout._fields_ = [
        (name, get_args(hint)[1] if get_args(hint) else _SCALARS.get(hint) or hint)
        for name, hint in inspect.get_annotations(layout).items()
    ]
    return layout


class Pointer(types.Type):
    """Points at a struct, or at an array within one. `field` names that array's memory."""

    def __init__(self, target: Any, field: str = "") -> None:
        self.target, self.field = target, field
        super().__init__(f"{field}:{target.__name__}" if field else target.__name__)


register_model(Pointer)(models.OpaqueModel)


def _find_field(layout: Any, name: str) -> tuple[Any, str] | None:
    """A field's ctypes type and qualified name."""
    for owner in layout.__mro__:
        for field, held in vars(owner).get("_fields_", ()):
            if field == name:
                return held, f"{owner.__name__}.{name}"
    return None


def _value_type(held: Any, field: str) -> Any:
    if issubclass(held, Struct):
        return Pointer(held)
    if issubclass(held, ctypes.Array):
        return Pointer(held, field)
    return types.float64 if held is ctypes.c_double else types.int64


def _machine_type(held: Any) -> Any:
    return ir.DoubleType() if held is ctypes.c_double else ir.IntType(8 * ctypes.sizeof(held))


def _mark_field(builder: Any, access: Any, field: str) -> None:
    """Tell LLVM that different fields never overlap, so that it can keep them in registers."""
    add, zero = builder.module.add_metadata, _WORD(0)
    node = add([field, add(["mtsim structs"]), zero])
    access.set_metadata("tbaa", add([node, node, zero]))


def _load(builder: Any, place: Any, held: Any, field: str) -> Any:
    if issubclass(held, Struct | ctypes.Array):
        return place
    value = builder.load(builder.bitcast(place, _machine_type(held).as_pointer()))
    _mark_field(builder, value, field)
    if held is ctypes.c_double:
        return value
    return builder.sext(value, _WORD) if held(-1).value < 0 else builder.zext(value, _WORD)


def _store(builder: Any, place: Any, held: Any, field: str, value: Any) -> None:
    machine_type = _machine_type(held)
    narrowed = value if held is ctypes.c_double else builder.trunc(value, machine_type)
    store = builder.store(narrowed, builder.bitcast(place, machine_type.as_pointer()))
    _mark_field(builder, store, field)


def _field_place(builder: Any, pointer: Any, base: Any, name: str) -> tuple[Any, Any, str]:
    found = _find_field(pointer.target, name)
    assert found is not None
    return builder.gep(base, [_WORD(getattr(pointer.target, name).offset)], inbounds=True), *found


def _item_place(context: Any, builder: Any, pointer: Any, args: Any) -> tuple[Any, Any, str]:
    base, index, array = args[0], args[1], pointer.target
    if config.BOUNDSCHECK:
        with cgutils.if_unlikely(
            builder, builder.icmp_unsigned(">=", index, _WORD(array._length_))
        ):
            context.call_conv.return_user_exc(builder, IndexError, (pointer.field,))
    offset = builder.mul(index, _WORD(ctypes.sizeof(array._type_)))
    return builder.gep(base, [offset], inbounds=True), array._type_, pointer.field


@infer_getattr
class _Fields(AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        found = _find_field(pointer.target, name)
        return _value_type(*found) if found else None


@lower_getattr_generic(Pointer)
def _get_field(context: Any, builder: Any, pointer: Any, base: Any, name: str) -> Any:
    return _load(builder, *_field_place(builder, pointer, base, name))


@lower_setattr_generic(Pointer)
def _set_field(context: Any, builder: Any, call: Any, args: Any, name: str) -> None:
    place, held, field = _field_place(builder, call.args[0], args[0], name)
    value = context.cast(builder, args[1], call.args[1], _value_type(held, field))
    _store(builder, place, held, field, value)


def _item_type(array: Any) -> Any:
    is_array = isinstance(array, Pointer) and array.field
    return _value_type(array.target._type_, array.field) if is_array else None


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, named: Any) -> Any:
        item = _item_type(args[0])
        return None if item is None else signature(item, args[0], types.int64)


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, named: Any) -> Any:
        item = _item_type(args[0])
        return None if item is None else signature(types.none, args[0], types.int64, item)


@lower_builtin(operator.getitem, Pointer, types.Integer)
def _get_item(context: Any, builder: Any, call: Any, args: Any) -> Any:
    return _load(builder, *_item_place(context, builder, call.args[0], args))


@lower_builtin(operator.setitem, Pointer, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, call: Any, args: Any) -> None:
    _store(builder, *_item_place(context, builder, call.args[0], args), args[2])


def pointer_to(layout: type[AnyStruct]) -> Callable[[int], AnyStruct]:
    """A function that gives the struct at an address."""

    @intrinsic
    def cast_address(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], _BYTE.as_pointer())

        return Pointer(layout)(types.int64), generate

    @compiled_as(lambda address: cast_address(address))
    def struct_at(address: int) -> AnyStruct:
        return layout.from_address(address)

    return struct_at


@intrinsic
def _address_of(typing_context: Any, pointer: Any) -> Any:
    return types.int64(pointer), lambda context, builder, _, args: builder.ptrtoint(args[0], _WORD)


@compiled_as(lambda value: _address_of(value))
def address_of(value: Any) -> int:
    return ctypes.addressof(value)


@intrinsic
def _clear(typing_context: Any, pointer: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], _WORD(ctypes.sizeof(pointer.target)), 0)

    return types.none(pointer), generate


@compiled_as(lambda value: _clear(value))
def clear(value: Any) -> None:
    """Zero a struct, or an array within one."""
    ctypes.memset(ctypes.addressof(value), 0, ctypes.sizeof(value))


@intrinsic
def _copy(typing_context: Any, target: Any, source: Any) -> Any:
    size = min(ctypes.sizeof(target.target), ctypes.sizeof(source.target))

    def generate(context: Any, builder: Any, call: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], _WORD(size), 1)

    return types.none(target, source), generate


@compiled_as(lambda target, source: _copy(target, source))
def copy_into(target: Any, source: Any) -> None:
    """Copy a struct or array. Between a struct and its subclass, the shared fields are copied."""
    size = min(ctypes.sizeof(target), ctypes.sizeof(source))
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), size)


def as_memory(array: Any) -> memoryview:
    """An array within a struct, which Python slices quicker this way than through ctypes."""
    return memoryview(array).cast("B").cast(array._type_._type_)

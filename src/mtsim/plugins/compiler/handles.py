"""Opaque values and read-only sequences for compiled code.

A strategy can reach the engine's memory only through the attributes given to these types.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
)

from mtsim._jit.kernels import KERNEL_OPTIONS, always
from mtsim.rules.tiles import MEXICAN


class Handle(types.Type):
    size = 1

    def __init_subclass__(cls) -> None:
        register_model(cls)(_HandleModel)


class _HandleModel(models.UniTupleModel):
    def __init__(self, manager: Any, handle: Handle) -> None:
        super().__init__(manager, types.UniTuple(types.int64, handle.size))


def new_handle(name: str, size: int = 1) -> Any:
    """A type of its own, holding `size` integers."""
    return type(name, (Handle,), {"size": size})(name)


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


def add_method(handle: Any, name: str, method: Callable[..., Any], **options: Any) -> None:
    overload_method(type(handle), name, jit_options=KERNEL_OPTIONS | options, strict=False)(
        always(method)
    )


def add_lowered_attribute(handle: Any, name: str, result: Any, read: Callable[..., Any]) -> None:
    """`read(context, builder, integer)` gives its IR, which is far quicker than compiling it."""
    template = {"key": type(handle), f"resolve_{name}": lambda self, value: result}
    infer_getattr(type(name, (AttributeTemplate,), template))

    @lower_getattr(type(handle), name)
    def lower(context: Any, builder: Any, _: Any, value: Any) -> Any:
        return read(context, builder, builder.extract_value(value, 0))


def add_stored_number(handle: Any, name: str, kind: Any, offset: int) -> None:
    """A double at the handle's address, read as a float, an int, a bool or another handle."""
    is_handle = isinstance(kind, Handle)
    number_type = {float: types.float64, bool: types.boolean}.get(kind, types.int64)

    def read(context: Any, builder: Any, base: Any) -> Any:
        place = builder.inttoptr(builder.add(base, base.type(offset)), ir.DoubleType().as_pointer())
        number = context.cast(builder, builder.load(place), types.float64, number_type)
        return cgutils.pack_array(builder, [number]) if is_handle else number

    add_lowered_attribute(handle, name, kind if is_handle else number_type, read)


INTEGERS = (types.Integer, types.Boolean)


class Sequence(Handle, types.IterableType):
    """Holds an address, a start, a step and a length. `read(address, index)` gives an item."""

    size = 4

    def __init__(
        self, name: str, read: Callable[[int, int], Any], item: Any, by_train: bool = False
    ) -> None:
        self.read, self.item, self.by_train = read, item, by_train
        self.sliced = Sequence(f"{name}[:]", read, item) if by_train else self
        super().__init__(name)

    @property
    def iterator_type(self) -> Any:
        return _Iterator(self)


class _Iterator(types.SimpleIteratorType):
    def __init__(self, sequence: Sequence) -> None:
        self.sequence = sequence
        super().__init__(f"iter({sequence})", sequence.item)


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: _Iterator) -> None:
        index = types.EphemeralPointer(types.int64)
        super().__init__(manager, iterator, [("sequence", iterator.sequence), ("index", index)])


def _for_sequences(function: Any, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Overload a built-in function for sequences alone."""

    def register(implement: Callable[..., Any]) -> None:
        def select(*args: Any) -> Any:
            return implement(*args) if args and isinstance(args[0], Sequence) else None

        overload(function, jit_options=KERNEL_OPTIONS | options, strict=False)(select)

    return register


def _unchecked(values: Any, index: int) -> Any:
    """The item at an index known to be in range. It exists only in compiled code."""


@_for_sequences(_unchecked)
def _read_unchecked(values: Sequence, index: Any) -> Any:
    read = values.read

    def item(values: Any, index: int) -> Any:
        address, start, step, _ = unwrap(values)
        return read(address, start + step * index)

    return item


@lower_builtin("getiter", Sequence)
def _iterate(context: Any, builder: Any, call: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, call.return_type)
    iterator.sequence = args[0]
    iterator.index = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, call: Any, args: Any, result: Any) -> None:
    iterator = context.make_helper(builder, call.args[0], value=args[0])
    index = builder.load(iterator.index)
    more = builder.icmp_signed("<", index, builder.extract_value(iterator.sequence, 3))
    result.set_valid(more)
    with builder.if_then(more):
        read = context.typing_context.resolve_value_type(_unchecked)
        typed = read.get_call_type(context.typing_context, (call.args[0].sequence, types.int64), {})
        result.yield_(context.get_function(read, typed)(builder, (iterator.sequence, index)))
        builder.store(cgutils.increment_index(builder, index), iterator.index)


@_for_sequences(len)
def _length(values: Sequence) -> Any:
    return lambda values: unwrap(values)[3]


@_for_sequences(bool)
def _truth(values: Sequence) -> Any:
    return lambda values: len(values) > 0


@_for_sequences(operator.not_)
def _emptiness(values: Sequence) -> Any:
    return lambda values: len(values) == 0


@_for_sequences(operator.getitem)
def _get(values: Sequence, index: Any) -> Any:
    by_train, sliced = values.by_train, values.sliced

    def part(values: Any, index: slice) -> Any:
        address, start, step, length = unwrap(values)
        first, stop, stride = index.indices(length)
        count = len(range(first, stop, stride))
        return wrap(sliced, (address, start + step * first, step * stride, count))

    def item(values: Any, index: int) -> Any:
        place: Any = np.int64(index)
        # Unsigned, so that one comparison passes the usual index.
        if np.uint64(place) >= np.uint64(len(values)) and not (by_train and place == MEXICAN):
            if not -len(values) <= place < 0:
                raise IndexError("index out of range")
            place += len(values)
        return _unchecked(values, place)

    if isinstance(index, types.SliceType):
        return part
    return item if isinstance(index, INTEGERS) else None


def _comparable(values: Sequence, wanted: Any) -> bool:
    numbers = isinstance(values.item, INTEGERS) and isinstance(wanted, INTEGERS)
    return bool(numbers or wanted == values.item)


@_for_sequences(operator.contains)
def _contains(values: Sequence, wanted: Any) -> Any:
    return (
        (lambda values, wanted: values.count(wanted) > 0) if _comparable(values, wanted) else None
    )


@overload_method(Sequence, "count", jit_options=KERNEL_OPTIONS, strict=False)
def _count(values: Sequence, wanted: Any) -> Any:
    def count(values: Any, wanted: Any) -> int:
        found = 0
        for item in values:
            found += item == wanted
        return found

    return count if _comparable(values, wanted) else None


@overload_method(Sequence, "index", jit_options=KERNEL_OPTIONS, strict=False)
def _index(values: Sequence, wanted: Any) -> Any:
    def index(values: Any, wanted: Any) -> int:
        for place in range(len(values)):
            if values[place] == wanted:
                return place
        raise ValueError("that is not in the sequence")

    return index if _comparable(values, wanted) else None


@_for_sequences(np.array, _nrt=True)
def _array(values: Sequence) -> Any:
    return lambda values: np.array(list(values))

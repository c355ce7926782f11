"""Functions that run both as plain Python and inside compiled code, with the same results."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from mtsim._jit.pipeline import KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

KERNEL_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}

_ALL_64_BITS, _TOP_BIT = (1 << 64) - 1, 63
# SplitMix64's increment and multipliers.
_GOLDEN, _MIX_1, _MIX_2 = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def kernel(function: Function) -> Function:
    """Let compiled code call this function. It stays an ordinary function for Python."""
    register_jitable(**KERNEL_OPTIONS)(function)
    return function


def separate_kernel(function: Function) -> Function:
    """A kernel that stays a function of its own, so that rare code does not crowd a hot loop."""
    register_jitable(**KERNEL_OPTIONS | {"forceinline": False})(function)
    return function


def always(implementation: Callable[..., Any]) -> Callable[..., Any]:
    """An overload selector that picks this implementation whatever the types."""

    def select(*args: Any, **named: Any) -> Any:
        return implementation

    vars(select)["__signature__"] = inspect.signature(implementation)
    return select


def compiled_as(twin: Callable[..., Any]) -> Callable[[Function], Function]:
    """Have compiled code run `twin` wherever it calls the decorated function."""

    def register(function: Function) -> Function:
        overload(function, jit_options=KERNEL_OPTIONS, strict=False)(always(twin))
        return function

    return register


@intrinsic
def _trailing_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), generate


@intrinsic
def _population(typing_context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])


@compiled_as(lambda bits: _trailing_zeros(bits))
def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit. `bits` must not be 0."""
    return (bits & -bits).bit_length() - 1


@intrinsic
def _leading_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), generate


@compiled_as(lambda bits: _TOP_BIT - _leading_zeros(bits))
def highest_bit(bits: int) -> int:
    """The position of the highest set bit. `bits` must be above 0."""
    return bits.bit_length() - 1


@compiled_as(lambda bits: _population(bits))
def count_bits(bits: int) -> int:
    return bits.bit_count()


def _scramble_unsigned(key: int, count: int) -> Any:
    mixed = np.uint64(key) + np.uint64(count) * np.uint64(_GOLDEN)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(_MIX_1)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(_MIX_2)
    return np.int64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(1))


@compiled_as(_scramble_unsigned)
def scramble(key: int, count: int) -> int:
    """The top 63 bits of SplitMix64's output number `count` from the seed `key`."""
    mixed = (key + count * _GOLDEN) & _ALL_64_BITS
    mixed = (mixed ^ mixed >> 30) * _MIX_1 & _ALL_64_BITS
    mixed = (mixed ^ mixed >> 27) * _MIX_2 & _ALL_64_BITS
    return (mixed ^ mixed >> 31) >> 1

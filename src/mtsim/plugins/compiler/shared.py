"""A built-in's `final` method, which is compiled once and called through its address.

Every subclass, and every strategy that holds an instance, then shares one piece of machine code.
The method takes a view first, may read only its class's parameters from `self`, and returns
nothing, so the views that it makes are freed when it ends. It and its helpers are trusted: they
allocate nothing, no index in them is negative or out of bounds, and an array that one is given
overlaps nothing else that it uses.
"""

import ctypes
import typing
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from mtsim._jit.entries import Entry, build_call
from mtsim._jit.pipeline import TrustedCompiler
from mtsim.plugins.compiler.handles import unwrap, wrap
from mtsim.plugins.compiler.views import MOVES, VIEW, workspace_of
from mtsim.strategy.introspection import BUILT_INS
from mtsim.strategy.move import Move
from mtsim.strategy.view import View

_WORD = ir.IntType(64)
#: The compiled type of each annotation that such a method may have.
_TYPES = {
    View: VIEW,
    Sequence[Move]: MOVES,
    float: types.float64,
    NDArray[np.float64]: types.float64[:, ::1],
    NDArray[np.float32]: types.float32[:, ::1],
    NDArray[np.uint8]: types.uint8[::1],
}
TRUSTED_OPTIONS = {"pipeline_class": TrustedCompiler}


def is_shared(member: object) -> bool:
    is_final = isinstance(member, FunctionType) and hasattr(member, "__final__")
    return is_final and member.__module__.startswith(BUILT_INS)


def for_any_number(function: Any) -> Any:
    """Have a helper compiled once, and not again for each constant that it is given."""
    template = function.get_call_template
    function.get_call_template = lambda args, named: template(
        tuple(map(types.unliteral, args)), named
    )
    return function


class SharedMethod:
    """`twin` is the method as it compiles, for a `self` of the type `handle`."""

    def __init__(self, method: FunctionType, twin: Any, handle: Any, digest: str) -> None:
        self.digest, hints = digest, typing.get_type_hints(method)
        self.arguments = tuple(_TYPES[hints[name]] for name in hints if name != "return")
        packed = types.Tuple(self.arguments)
        read = _reader(packed)

        def run(parameters: int, arguments: int) -> int:
            given = read(arguments)
            workspace = workspace_of(given[0])
            first_free = workspace.views_free
            twin(wrap(handle, (parameters,)), *given)
            workspace.views_free = first_free
            return 0

        run.__qualname__ = f"shared_{digest}"
        self.entry = Entry(run, f"shared-{digest}")
        # Callers find the address here, so they can be compiled and cached before it is known.
        self._address, symbol = ctypes.c_int64(), f"mtsim_shared_{digest}"
        llvmlite.binding.add_symbol(symbol, ctypes.addressof(self._address))
        self.call = _caller(packed, symbol)

    def load(self) -> None:
        """Compile it, unless the cache has the code. No caller may run before this."""
        self._address.value = self.entry.address


def _reader(packed: Any) -> Any:
    @intrinsic
    def read(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
            place = builder.inttoptr(args[0], context.get_value_type(packed).as_pointer())
            return builder.load(place)

        return packed(types.int64), generate

    return read


def _caller(packed: Any, symbol: str) -> Callable[..., Any]:
    @intrinsic
    def call_with(typing_context: Any, parameters: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
            entry = builder.load(ir.GlobalVariable(builder.module, _WORD, symbol))
            place = builder.ptrtoint(cgutils.alloca_once_value(builder, args[1]), _WORD)
            return build_call(context, builder, entry, (args[0], place))

        return types.int64(types.int64, packed), generate

    def call(self: Any, *arguments: Any) -> None:
        call_with(unwrap(self)[0], arguments)

    return call

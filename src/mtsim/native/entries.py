"""The doors into compiled code. Each takes a struct's address and an integer, and returns one.

With one signature for all, the engine can call a strategy, and a strategy the engine, through an
address, so each is compiled and cached apart from the other.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mtsim.native.cache import DiskCache
from mtsim.native.kernels import KERNEL_OPTIONS, compiled_as
from mtsim.native.sources import source_digest

Door = Callable[[int, int], int]

JIT_IS_ON: bool = not numba.config.DISABLE_JIT

_SIGNATURE = types.int64(types.int64, types.int64)
_by_address: dict[int, Door] = {}


class Entry:
    """A function that is compiled on first use, or loaded from the disk cache under `key`."""

    def __init__(self, function: Door, key: str = "", **options: Any) -> None:
        self._function = function
        self._key = f"{key or function.__name__}-{source_digest([function.__module__])}"
        self._options = KERNEL_OPTIONS | options

    @property
    def needs_compiling(self) -> bool:
        loaded = "_dispatcher" in vars(self)
        return JIT_IS_ON and not loaded and DiskCache(self._key).read() is None

    @functools.cached_property
    def _dispatcher(self) -> Any:
        # Without the GIL, a watchdog thread can run while a strategy hangs.
        dispatcher = numba.njit(nogil=True, **self._options)(self._function)
        dispatcher._cache = DiskCache(self._key)
        dispatcher.compile(_SIGNATURE)
        return dispatcher

    def load(self) -> None:
        """Compile now, unless the cache has the code."""
        self.address  # noqa: B018 (a cached property)

    @functools.cached_property
    def call(self) -> Door:
        door: Door = self._dispatcher.get_overload(_SIGNATURE) if JIT_IS_ON else self._function
        return door

    @functools.cached_property
    def address(self) -> int:
        """What `call_address` takes."""
        address = id(self._function)
        if JIT_IS_ON:
            result = self._dispatcher.overloads[_SIGNATURE.args]
            address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        _by_address[address] = self.call
        return address


@intrinsic
def _call_address(typing_context: Any, entry: Any, address: Any, argument: Any) -> Any:
    # Numba's own calling convention, unlike C's, carries exceptions back to the caller.
    def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
        convention = context.call_conv
        function_type = convention.get_function_type(types.int64, _SIGNATURE.args)
        function = builder.inttoptr(args[0], function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, types.int64, _SIGNATURE.args, args[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, types.int64, types.int64), generate


@compiled_as(lambda entry, address, argument: _call_address(entry, address, argument))
def call_address(entry: int, address: int, argument: int) -> int:
    """Call the Entry whose `address` is `entry`."""
    return _by_address[entry](address, argument)

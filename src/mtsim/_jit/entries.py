"""Entry points of compiled code. Each takes a struct's address and an integer, and returns one.

With one signature for all, the engine can call a strategy, and a strategy the engine, through an
address, so each is compiled and cached apart from the other.
"""

import contextlib
import gc
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mtsim._jit.cache import DiskCache, source_digest
from mtsim._jit.kernels import KERNEL_OPTIONS, compiled_as
from mtsim._util.signals import interrupts_deferred

EntryFunction = Callable[[int, int], int]

JIT_IS_ON: bool = not numba.config.DISABLE_JIT

_SIGNATURE = types.int64(types.int64, types.int64)
_by_address: dict[int, EntryFunction] = {}
_compiler_lock = threading.RLock()


@contextlib.contextmanager
def compiler_undisturbed() -> Iterator[None]:
    """One thread at a time, and Ctrl-C afterwards: Numba never recovers from one in its work."""
    with _compiler_lock, interrupts_deferred():
        yield


@contextlib.contextmanager
def _no_collections() -> Iterator[None]:
    """The compiler keeps nearly all that it makes, so looking for garbage only takes time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Entry:
    """A function that is compiled on first use, or loaded from the disk cache under `key`."""

    def __init__(self, function: EntryFunction, key: str = "", **options: Any) -> None:
        self._function = function
        #: How another process loads it.
        self.loader = f"{function.__module__}:{function.__name__}.load"
        self._key = f"{key or function.__name__}-{source_digest([function.__module__])}"
        self._options = KERNEL_OPTIONS | options
        self._dispatcher: Any = None
        self._call, self._address = function, 0

    @property
    def needs_compiling(self) -> bool:
        if self._address or not JIT_IS_ON:
            return False
        with compiler_undisturbed():  # the cache asks LLVM about the processor
            return DiskCache(self._key).read() is None

    def load(self) -> None:
        """Compile now, unless the cache has the code."""
        if self._address:
            return
        with compiler_undisturbed():
            if not self._address:  # another thread may have come first
                address = self._compile() if JIT_IS_ON else id(self._function)
                _by_address[address] = self._call
                self._address = address

    def _compile(self) -> int:
        # Without the GIL, a watchdog thread can run while a strategy hangs.
        self._dispatcher = numba.njit(nogil=True, **self._options)(self._function)
        self._dispatcher._cache = DiskCache(self._key)
        with _no_collections():
            self._call = self._dispatcher.compile(_SIGNATURE)
        result = self._dispatcher.overloads[_SIGNATURE.args]
        if not self._dispatcher.stats.cache_hits:  # loading from disk does this itself
            for environment in result._find_referenced_environments():
                result.library.codegen.set_env(environment.env_name, environment)
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))

    @property
    def call(self) -> EntryFunction:
        if not self._address:  # tested here too, as a Python strategy comes by at every choice
            self.load()
        return self._call

    @property
    def address(self) -> int:
        """What `call_address` takes."""
        self.load()
        return self._address


def build_call(context: Any, builder: Any, entry: Any, arguments: Any) -> Any:
    """The IR that calls an entry. Numba's own convention, unlike C's, carries exceptions back."""
    convention = context.call_conv
    function_type = convention.get_function_type(types.int64, _SIGNATURE.args)
    function = builder.inttoptr(entry, function_type.as_pointer())
    status, result = convention.call_function(
        builder, function, types.int64, _SIGNATURE.args, arguments
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@intrinsic
def _call_address(typing_context: Any, entry: Any, address: Any, argument: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
        return build_call(context, builder, args[0], args[1:])

    return types.int64(types.int64, types.int64, types.int64), generate


@compiled_as(lambda entry, address, argument: _call_address(entry, address, argument))
def call_address(entry: int, address: int, argument: int) -> int:
    """Call the Entry whose `address` is `entry`."""
    return _by_address[entry](address, argument)

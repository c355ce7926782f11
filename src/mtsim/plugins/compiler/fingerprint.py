"""A digest of everything that a strategy class's behaviour depends on, as it is in memory."""

import contextlib
import copyreg
import enum
import hashlib
import pickle
import re
from collections.abc import Collection, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from mtsim.strategy.classes import BaseStrategy, CompiledStrategy
from mtsim.strategy.introspection import (
    asked_of_a_view,
    is_own,
    is_platform,
    module_name,
    names_used,
)
from mtsim.strategy.parameters import defaults_of

_SCALARS = (bool, int, float, complex, str, bytes, range, type(None), np.generic, enum.Enum)
Parts = Iterator[str]


class Fingerprint:
    """Follows a class's methods through the helpers and constants that they name.

    The values of the class attributes in `ignoring` count only where code reads them from a class.
    """

    def __init__(self, strategy: type, ignoring: Collection[str] = ()) -> None:
        self._strategy, self._ignoring = strategy, ignoring
        self._is_compiled = issubclass(strategy, CompiledStrategy)
        # Each value is kept, so that no other can take its id.
        self._seen: dict[int, tuple[int, object]] = {}
        self.own_modules: set[str] = set()
        #: Modules whose text counts too, as it holds more than was followed.
        self.libraries: set[str] = set()
        self.view_names: set[str] = set()
        self.arrays: list[Any] = []
        #: The instances of strategies that it holds.
        self.held: list[BaseStrategy] = []
        #: Values that could not be looked into, so that the digest says only what type they are.
        self.opaque: list[object] = []
        digest = hashlib.sha256()
        for part in self._parts(strategy, []):
            digest.update(part.encode(errors="replace") + b"\0")
        self.digest = digest.hexdigest()[:20]

    def _parts(self, value: Any, names: list[str]) -> Parts:
        """The texts that describe a value.

        `names` are those that the function which reached `value` could look up in it.
        """
        if isinstance(value, type):
            yield str([getattr(value, name, None) for name in names if name in self._ignoring])
        if isinstance(value, _SCALARS):
            yield repr(value)
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.arrays.append(value)
            yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        elif isinstance(value, CodeType):
            yield f"{value.co_code.hex()}{value.co_names}{value.co_varnames}{value.co_argcount}"
            yield from self._parts(value.co_consts, names)
        elif isinstance(value, ModuleType):
            yield from self._module(value, names)
        elif isinstance(value, set | frozenset):
            yield from sorted("".join(self._parts(item, names)) for item in value)
        elif isinstance(value, tuple):
            yield f"({len(value)}{getattr(value, '_fields', '')}"
            for item in value:
                yield from self._parts(item, names)
        elif id(value) in self._seen:
            yield f"again {self._seen[id(value)][0]}"
        else:
            self._seen[id(value)] = len(self._seen), value
            yield from self._object(value, names)

    def _object(self, value: Any, names: list[str]) -> Parts:
        if isinstance(value, list | dict):
            yield from self._parts(
                tuple(value.items() if isinstance(value, dict) else value), names
            )
        elif isinstance(value, staticmethod | classmethod | property):
            yield type(value).__name__
            yield from self._parts(getattr(value, "fget", None) or value.__wrapped__, names)  # type: ignore[union-attr]
        elif isinstance(value, FunctionType | type) and self._follows(value):
            yield from self._class(value) if isinstance(value, type) else self._function(value)
        elif "__wrapped__" in getattr(value, "__dict__", ()):  # numba.njit, functools.cache
            self.libraries.add(module_name(value))  # for the decorator's arguments
            yield from self._parts(value.__wrapped__, names)
        else:
            yield from self._contents(value, names)

    def _contents(self, value: Any, names: list[str]) -> Parts:
        """What a pickle would hold, but with the classes in it followed and its sets in order."""
        if isinstance(value, FunctionType | type):
            yield value.__qualname__
            return
        yield from self._parts(type(value), names)
        if isinstance(value, BaseStrategy):
            self.held.append(value)
            for name in self._ignoring:  # it may inherit the very defaults that are left out
                yield from self._parts(getattr(value, name, None), [])
        try:
            yield from list(self._parts(_taken_apart(value), names))
        except Exception:  # of any kind that a class's own pickling raises, or nesting too deep
            self.opaque.append(value)

    def _follows(self, value: object) -> bool:
        """Whether to look inside a function, a class or a module.

        A library's code counts where it becomes part of the strategy's machine code.
        """
        name = module_name(value)
        if is_own(value, self._strategy):
            self.own_modules.add(name)
            return True
        if is_platform(name):  # a compiled strategy elsewhere in mtsim is followed all the same
            return self._is_compiled and name == self._strategy.__module__
        self.libraries.add(name)
        return self._is_compiled or isinstance(value, ModuleType)

    def _module(self, module: ModuleType, names: list[str]) -> Parts:
        if not self._follows(module):
            yield module.__name__
            return
        for name in names:
            # A compiler also finds what a module's __getattr__ makes up.
            is_there = name in vars(module) or (self._is_compiled and hasattr(module, name))
            if is_there and not name.startswith("__"):
                yield from self._parts(getattr(module, name), [n for n in names if n != name])

    def _class(self, cls: type) -> Parts:
        yield from self._parts(cls.__bases__, [])
        for name, member in sorted(vars(cls).items()):
            if name == "__annotations__":
                yield from [self._hints(member)] if member else []  # reading leaves an empty dict
            elif name in self._ignoring and cls in self._strategy.__mro__:
                yield f"{name}: {type(member).__name__}"
            elif not self._is_bookkeeping(name, member):
                yield name
                yield from self._parts(member, [])
        if issubclass(cls, CompiledStrategy):
            for name, default in defaults_of(cls).items():
                if isinstance(default, BaseStrategy) and vars(cls).get(name) is not default:
                    yield from self._parts(default, [])  # from a dataclass's field

    def _hints(self, annotations: object) -> str:
        """The annotations without their modules, as a plugin's has a new name at each load."""
        return re.sub(r"(\w+\.)+", "", str(annotations))

    def _is_bookkeeping(self, name: str, member: object) -> bool:
        """Whether Python put it on the class. Some of those change with the class's line number."""
        is_method = isinstance(member, FunctionType) and not name.startswith("__annotate")
        return name == "_abc_impl" or (name.startswith("__") and not is_method)

    def _function(self, function: FunctionType) -> Parts:
        names = names_used(function.__code__)
        self.view_names.update(asked_of_a_view(function.__code__))
        yield from self._parts((function.__code__, function.__defaults__), names)
        yield from self._parts(tuple((function.__kwdefaults__ or {}).items()), names)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # a variable that has no value yet
                yield from self._parts(cell.cell_contents, names)
        for name in names:
            if name in function.__globals__ and not name.startswith("__"):
                yield name
                yield from self._parts(function.__globals__[name], names)


def _taken_apart(value: Any) -> object:
    if hasattr(value, "tolist"):  # a tensor's pickle holds an address
        return value.tolist()
    if isinstance(value, Mapping):
        return tuple(value.items())
    reduce = copyreg.dispatch_table.get(type(value))
    pieces = reduce(value) if reduce else value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    if isinstance(pieces, str):
        return pieces
    return tuple(tuple(each) if isinstance(each, Iterator) else each for each in pieces)

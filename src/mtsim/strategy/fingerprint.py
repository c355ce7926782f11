"""A digest of everything that a strategy class's behaviour depends on, as it is in memory."""

import contextlib
import enum
import hashlib
import sys
import sysconfig
from collections.abc import Collection, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
# Set by Python, or of no effect on play.
_IGNORED = ("__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__")
_SCALARS = (bool, int, float, complex, str, bytes, range, type(None), np.generic, enum.Enum)


def names_used(code: CodeType) -> list[str]:
    """The global and attribute names in a function and in the functions nested in it."""
    nested = (names_used(const) for const in code.co_consts if isinstance(const, CodeType))
    return sorted(set(code.co_names).union(*nested))


def is_installed(path: str) -> bool:
    standard = Path(path).is_relative_to(sysconfig.get_path("stdlib"))
    return standard or any(folder in Path(path).parts for folder in _LIBRARY_FOLDERS)


def module_name(value: object) -> str:
    return value.__name__ if isinstance(value, ModuleType) else str(value.__module__)


def is_own(value: object, strategy: type) -> bool:
    """Whether a function, class or module belongs to the strategy and not to a library."""
    return is_own_module(module_name(value), strategy)


def is_own_module(name: str, strategy: type) -> bool:
    package = name.partition(".")[0]
    if package == "mtsim":
        return name.startswith("mtsim.bots")
    if package in sys.stdlib_module_names and package != "__main__":
        return False
    homes = {owner.__module__.partition(".")[0] for owner in strategy.__mro__}
    return package in homes or not is_installed(
        getattr(sys.modules.get(name), "__file__", "") or ""
    )


class Fingerprint:
    """Follows a class's methods through the helpers and constants that they name.

    The values of the class attributes in `ignoring` count only where code reads them from a class.
    """

    def __init__(self, strategy: type, ignoring: Collection[str] = ()) -> None:
        self._strategy, self._ignoring = strategy, ignoring
        self._seen: dict[int, object] = {}
        self.own_modules: set[str] = set()
        self.names: set[str] = set()
        digest = hashlib.sha256()
        for part in self._parts(strategy, []):
            digest.update(part.encode(errors="replace") + b"\0")
        self.digest = digest.hexdigest()[:20]

    @property
    def samples(self) -> bool:
        """Whether the code may call `view.sample()`."""
        return "sample" in self.names

    def _parts(self, value: Any, names: list[str]) -> Iterator[str]:
        """`names` are those that the function which reached `value` could look up in it."""
        if isinstance(value, type):
            yield str([getattr(value, name, None) for name in names if name in self._ignoring])
        if isinstance(value, _SCALARS):
            yield repr(value)
        elif isinstance(value, np.ndarray):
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
            yield f"again {list(self._seen).index(id(value))}"
        else:
            self._seen[id(value)] = value
            yield from self._object(value, names)

    def _object(self, value: Any, names: list[str]) -> Iterator[str]:
        if isinstance(value, list | dict):
            yield from self._parts(
                tuple(value.items() if isinstance(value, dict) else value), names
            )
        elif isinstance(value, staticmethod | classmethod | property):
            yield type(value).__name__
            yield from self._parts(getattr(value, "fget", None) or value.__wrapped__, names)  # type: ignore[union-attr]
        elif isinstance(value, FunctionType | type) and self._note_if_own(value):
            yield from self._class(value) if isinstance(value, type) else self._function(value)
        elif "__wrapped__" in getattr(value, "__dict__", ()):  # numba.njit, functools.cache
            yield from self._parts(value.__wrapped__, names)
        elif self._note_if_own(type(value)):
            yield from self._parts((type(value), getattr(value, "__dict__", None)), names)
        else:
            yield str(getattr(value, "__qualname__", type(value).__qualname__))

    def _note_if_own(self, value: object) -> bool:
        own = is_own(value, self._strategy)
        if own:
            self.own_modules.add(module_name(value))
        return own

    def _module(self, module: ModuleType, names: list[str]) -> Iterator[str]:
        if not self._note_if_own(module):
            yield module.__name__
            return
        for name in names:
            if name in vars(module) and not name.startswith("__"):
                yield from self._parts(vars(module)[name], [n for n in names if n != name])

    def _class(self, cls: type) -> Iterator[str]:
        yield from self._parts(cls.__bases__, [])
        for name, member in sorted(vars(cls).items()):
            if name == "__annotations__":
                yield str(member)
            elif name in self._ignoring and cls in self._strategy.__mro__:
                yield f"{name}: {type(member).__name__}"
            elif name not in _IGNORED:
                yield name
                yield from self._parts(member, [])

    def _function(self, function: FunctionType) -> Iterator[str]:
        names = names_used(function.__code__)
        self.names.update(names)
        yield from self._parts((function.__code__, function.__defaults__), names)
        yield from self._parts(tuple((function.__kwdefaults__ or {}).items()), names)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # a variable that has no value yet
                yield from self._parts(cell.cell_contents, names)
        for name in names:
            if name in function.__globals__ and not name.startswith("__"):
                yield name
                yield from self._parts(function.__globals__[name], names)

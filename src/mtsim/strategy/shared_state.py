"""Saving and restoring what a strategy keeps outside its instances: globals and class variables."""

import contextlib
import functools
import gc
import inspect
import itertools
import operator
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from mtsim.strategy.introspection import BUILT_INS, is_own, module_name, names_used

#: Only this many of a container's items are looked into, and only an array this small is saved.
_MOST_ITEMS, _MOST_BYTES = 1_000, 100_000_000
_WRAPPED = ("__wrapped__", "__func__", "__self__", "fget")
_SOURCES = (random.Random, np.random.Generator, np.random.RandomState, itertools.count)


class SharedState:
    """The present contents of all that the strategy's own code can reach and change."""

    def __init__(self, strategy: type) -> None:
        self._strategy = strategy
        #: For each place: whether it still has what was saved, and how to put that back.
        self._places: list[tuple[Callable[[], bool], Callable[[], object]]] = []
        #: Generators and counters, which cannot be put back, each with its state as text.
        self._sources: list[tuple[Any, str]] = []
        seen: dict[int, object] = {}
        waiting: list[object] = [strategy]
        while waiting:
            if id(value := waiting.pop()) not in seen:
                seen[id(value)] = value
                with contextlib.suppress(Exception):  # its own methods may raise anything
                    waiting += itertools.islice(self._save(value), _MOST_ITEMS)

    def has_changed(self) -> bool:
        return not all(is_same() for is_same, _ in self._places)

    def has_drawn(self) -> bool:
        """Whether a shared generator or counter has moved on."""
        return any(_state_of(source) != state for source, state in self._sources)

    def restore(self) -> None:
        for is_same, put_back in self._places:
            if not is_same():
                put_back()

    def _is_own(self, value: Any) -> bool:
        return is_own(value, self._strategy) and not module_name(value).startswith(BUILT_INS)

    def _save(self, value: Any) -> Iterator[object]:
        """Save what the value holds, and yield whatever can be reached from it."""
        if isinstance(value, dict | list | set | deque | bytearray):
            self._save_container(value)
        if isinstance(value, dict | list | deque | tuple):
            yield from value.values() if isinstance(value, dict) else value
        elif isinstance(value, np.ndarray):
            self._save_array(value)
        elif isinstance(value, _SOURCES):
            self._sources.append((value, _state_of(value)))
        elif isinstance(value, type | ModuleType) and self._is_own(value):
            self._save_names(value)
            yield from getattr(value, "__bases__", ())
            for name in [name for name in vars(value) if isinstance(value, type) or name[0] != "_"]:
                yield self._save_attribute(value, name, vars(value).get)
        elif isinstance(value, FunctionType) and self._is_own(value):
            yield from self._of_function(value)
        elif isinstance(value, SimpleNamespace) or self._is_own(type(value)):
            yield from (type(value), getattr(value, "__dict__", None))
            for name, slot in inspect.getmembers_static(type(value), inspect.ismemberdescriptor):
                if hasattr(value, name):
                    read, write = (
                        functools.partial(f, value) for f in (slot.__get__, slot.__set__)
                    )
                    yield self._save_value(read, write)
        elif callable(value) or isinstance(value, classmethod | property):
            yield from (getattr(value, name, None) for name in _WRAPPED)
            if hasattr(value, "cache_info") and value.cache_info().maxsize is None:
                yield from (each for each in gc.get_referents(value) if isinstance(each, dict))

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        scope = function.__globals__
        for name in scope.keys() & names_used(function.__code__):
            if not name.startswith("__"):
                yield self._save_value(functools.partial(scope.get, name), _setter(scope, name))
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # a variable that has no value yet
                yield self._save_attribute(cell, "cell_contents", functools.partial(getattr, cell))

    def _save_names(self, owner: object) -> None:
        names = set(vars(owner))

        def added() -> list[str]:
            return [name for name in vars(owner).keys() - names if not name.startswith("__")]

        def remove_added() -> None:
            for name in added():
                delattr(owner, name)

        self._places.append((lambda: not added(), remove_added))

    def _save_attribute(self, owner: object, name: str, read: Callable[[str], object]) -> object:
        return self._save_value(lambda: read(name), lambda value: setattr(owner, name, value))

    def _save_value(self, read: Callable[[], object], write: Callable[[object], None]) -> object:
        saved = read()
        self._places.append((lambda: read() is saved, lambda: write(saved)))
        return saved

    def _save_array(self, array: Any) -> None:
        if array.flags.writeable and array.nbytes <= _MOST_BYTES:
            saved = array.copy()
            self._places.append(
                (lambda: array.tobytes() == saved.tobytes(), lambda: np.copyto(array, saved))
            )

    def _save_container(self, container: Any) -> None:
        items = list(container.items() if isinstance(container, dict) else container)
        parts = _parts(container)

        def is_same() -> bool:
            now = _parts(container)
            return len(now) == len(parts) and all(map(operator.is_, now, parts))

        def put_back() -> None:
            container.clear()
            if isinstance(container, dict):
                for key, value in items:  # a Counter's `update` would count the pairs
                    container[key] = value
            else:
                (container.update if isinstance(container, set) else container.extend)(items)

        self._places.append((is_same, put_back))


def _state_of(source: Any) -> str:
    if isinstance(source, np.random.Generator):
        return str(source.bit_generator.state)
    read = getattr(source, "getstate", None) or getattr(source, "get_state", None)
    return str(read() if read else source)


def _parts(container: Iterable[object]) -> list[object]:
    return [*container, *(container.values() if isinstance(container, dict) else ())]


def _setter(scope: dict[str, object], name: str) -> Callable[[object], None]:
    return functools.partial(scope.__setitem__, name)

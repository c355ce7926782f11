"""Where a strategy's class comes from. Each origin can be pickled, and loaded on a worker."""

import contextlib
import functools
import importlib
import io
import marshal
import os
import pickle
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Protocol

import cloudpickle

from mtsim._util.errors import InputError, suggest
from mtsim.plugins.blame import describe, own_line
from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.plugins.identity import identify, version_of
from mtsim.plugins.importing import Bundle, PluginNamespace, namespace_of
from mtsim.strategy.classes import BaseStrategy, is_playable

StrategyClass = type[BaseStrategy]


class Origin(Protocol):
    def load(self) -> StrategyClass: ...

    @property
    def digest(self) -> str:
        """Changes whenever the strategy's code does."""


def guarded_import(what: str, load: Any) -> ModuleType:
    """Run a plugin's top level, and turn whatever goes wrong into a short message."""
    here = Path.cwd()
    try:
        module: ModuleType = load()
    except (Exception, SystemExit) as error:
        place = own_line(traceback.walk_tb(error.__traceback__))
        message = f"Cannot load {what}: {describe(error)}"
        raise InputError(f"{message}\n  {place}" if place else message) from None
    finally:
        if Path.cwd() != here:
            os.chdir(here)
    return module


def pick_class(module: ModuleType, name: str, what: str) -> StrategyClass:
    """The class called `name` or, given none, the one that the module is there for."""
    playable = {key: value for key, value in vars(module).items() if is_playable(value)}
    own = {
        key: value
        for key, value in playable.items()
        if value.__module__ == module.__name__ and not key.startswith("_")
    }
    stem = re.sub(r"[\W_]", "", Path(module.__file__ or "").stem).lower()
    namesakes = [key for key in own if key.lower() == stem]
    if not name and (len(set(own.values())) == 1 or namesakes):
        name = (namesakes or list(own))[0]
    if name in playable:
        chosen: StrategyClass = playable[name]
        return chosen
    if not playable or not (name or own):
        raise InputError(
            f"{what} defines no strategy. Subclass mtsim.Strategy and define choose(self, view, "
            "moves), or mtsim.CompiledStrategy and define score(self, view, move)."
        )
    if name:
        raise InputError(f"{what} has no strategy '{name}'. {suggest(name, playable)}")
    raise InputError(f"{what} defines {', '.join(own)}. Name one, as in {what}:{next(iter(own))}.")


@dataclass(frozen=True)
class Builtin:
    name: str

    def load(self) -> StrategyClass:
        return pick_class(importlib.import_module(f"mtsim.bots.{self.name}"), "", self.name)

    @property
    def digest(self) -> str:
        return f"version {version_of(self.name)}"


@dataclass(frozen=True)
class File:
    bundle: Bundle
    name: str
    shown: str

    @property
    def namespace(self) -> PluginNamespace:
        return namespace_of(self.bundle)

    def load(self) -> StrategyClass:
        return pick_class(guarded_import(self.shown, self.namespace.load), self.name, self.shown)

    @property
    def digest(self) -> str:
        return self.bundle.digest


class InMemory:
    """A class object, from a script, a notebook or an installed package. It travels by value."""

    def __init__(self, cls: StrategyClass | None, pickled: bytes = b"") -> None:
        self._cls, self._given = cls, pickled
        #: Whether the caller handed over the class itself, as against naming it.
        self.is_callers = False

    def load(self) -> StrategyClass:
        if self._cls is None:
            self._cls = pickle.loads(self._given)
        assert self._cls is not None
        return self._cls

    @functools.cached_property
    def digest(self) -> str:
        return identify(self.load()).code

    @functools.cached_property
    def pickled(self) -> bytes:
        cls = self.load()
        with contextlib.suppress(Exception):
            return _pickle_by_value(cls)
        try:  # it holds something that cannot travel, so workers must import it
            return bytes(cloudpickle.dumps(cls))
        except Exception as error:
            raise InputError(
                f"{cls.__name__} cannot be sent to worker processes ({describe(error)}). "
                "Put it in a file of its own and name that file, or use jobs=1."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (None, self._given or self.pickled)


def _pickle_by_value(cls: type) -> bytes:
    names = Fingerprint(cls).own_modules - cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as undo:
        for name in names & sys.modules.keys():
            if not name.startswith("mtsim."):
                cloudpickle.register_pickle_by_value(sys.modules[name])
                undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        _SourceKeepingPickler(file := io.BytesIO()).dump(cls)
        return file.getvalue()


class _SourceKeepingPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps each function's file name, which errors and the compiler need and cloudpickle drops."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)

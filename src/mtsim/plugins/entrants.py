"""Entrants: a strategy, its parameters and its label."""

import contextlib
import dataclasses
import importlib
import importlib.machinery
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from mtsim._util.errors import InputError, suggest
from mtsim._util.limits import MAX_ENTRANTS, MAX_LABEL, POOLED
from mtsim._util.messages import as_text
from mtsim._util.terminal import notify, printable
from mtsim.plugins import naming
from mtsim.plugins.identity import identify
from mtsim.plugins.importing import bundle_file, stop_if_loading
from mtsim.plugins.loaded import LoadedStrategy
from mtsim.plugins.naming import parse_name, split_class
from mtsim.plugins.origins import Builtin, File, InMemory, Origin, guarded_import, pick_class
from mtsim.plugins.reads import Reads, listening
from mtsim.strategy.classes import BaseStrategy, CompiledStrategy, is_playable
from mtsim.strategy.introspection import file_digest, is_installed, module_file
from mtsim.strategy.parameters import (
    Maker,
    Parameter,
    attributes_of,
    defaults_of,
    parameter_types,
    read_parameters,
)
from mtsim.strategy.weights import Weights


def parameters_of(instance: BaseStrategy) -> dict[str, object]:
    """An instance's parameters.

    Those that differ from the defaults. Anything else that it was given is refused.
    """
    held, cls = attributes_of(instance), type(instance)
    defaults, names = defaults_of(cls), [name for name in parameter_types(cls) if name in held]
    changed = {name: held[name] for name in names if held[name] != defaults.get(name)}
    if lost := _lost_attributes(instance, changed):
        raise InputError(
            f"Each game gets a fresh {cls.__name__}, which would lack this one's {lost[0]}. Make "
            "that a parameter (an annotated class attribute: a float, int, bool or str), set it "
            "on the class, or pass the class itself."
        )
    return changed


def _lost_attributes(instance: BaseStrategy, parameters: dict[str, object]) -> list[str]:
    cls = type(instance)
    try:
        fresh = Maker(cls, parameters).new()
    except Exception:  # most likely, its __init__ needs arguments
        fresh = cls
    held = attributes_of(instance).items()
    return [name for name, value in held if not _is_same(value, getattr(fresh, name, None))]


def _is_same(one: object, other: object) -> bool:
    with contextlib.suppress(Exception):  # arrays have no single truth value
        if one == other:
            return True
    try:
        return bool(cloudpickle.dumps(one) == cloudpickle.dumps(other))
    except Exception:  # a lock or an open file, which __init__ makes anew
        return type(one) is type(other)


StrategyLike = str | os.PathLike[str] | type[BaseStrategy] | BaseStrategy


@dataclass(frozen=True)
class Entrant:
    label: str
    #: What names the class on a command line; empty for one that lives only in memory.
    target: str
    parameters: dict[str, Parameter]
    origin: Origin
    code: str
    #: See strategy.loading.identity.
    needs: dict[str, str]
    #: Each file that it is known to read, and its digest.
    files: dict[str, str]
    has_own_label: bool = False
    #: Its default Weights, read here so that they travel to workers that lack the files.
    weights: dict[str, Weights] = dataclasses.field(default_factory=dict)
    #: False runs a CompiledStrategy as Python.
    may_compile: bool = True
    #: True compiles a Strategy, as if its base were CompiledStrategy.
    must_compile: bool = False

    @property
    def unlabelled(self) -> str:
        """The STRATEGY string, without the label."""
        return _with_settings(self.target or self.origin.load().__name__, self.parameters)

    @property
    def spec(self) -> str:
        """The STRATEGY string that names this entrant again."""
        default = _with_settings(_default_label(self.target), self.parameters)
        return self.unlabelled if self.label == default else f"{self.label}={self.unlabelled}"

    def loaded(self, compiled: bool = True) -> LoadedStrategy:
        cls = self.origin.load()
        if self.must_compile:
            cls = type(cls.__name__, (cls, CompiledStrategy), {"__module__": cls.__module__})
        return LoadedStrategy(cls, self.weights | self.parameters, compiled and self.may_compile)

    def uncompiled(self) -> "Entrant":
        return dataclasses.replace(self, may_compile=False)

    def with_parameters(self, given: Mapping[str, object]) -> "Entrant":
        changed = self.parameters | read_parameters(self.origin.load(), given)
        files = _named_files(self.origin.load(), changed) | self.files
        return dataclasses.replace(self, parameters=changed, files=files)

    def is_same_as(self, other: "Entrant") -> bool:
        """Whether two entrants play alike.

        Two files with one text may still differ, in what lies beside them.
        """
        return self._essence == other._essence

    @property
    def _essence(self) -> tuple[object, ...]:
        cls = self.origin.load()
        place = Path(module_file(cls.__module__)).resolve()
        return self.code, self.parameters, cls.__qualname__, place


def _named_files(cls: type, parameters: Mapping[str, Parameter]) -> dict[str, str]:
    """The files that the parameters name.

    A text parameter that names a file is taken for an input, whoever opens it.
    """
    values = defaults_of(cls) | dict(parameters)
    texts = [str(values.get(name)) for name, kind in parameter_types(cls).items() if kind is str]
    read = {
        str(each): each._block.digest for each in parameters.values() if isinstance(each, Weights)
    }
    return read | {text: file_digest(text) for text in texts if os.path.isfile(text)}  # noqa: PTH113 (never raises)


def _default_weights(cls: type, given: Mapping[str, Parameter]) -> dict[str, Weights]:
    """The files of the class's default Weights.

    Those of a built-in are known by its version, and are on every worker.
    """
    defaults = {name: each for name, each in defaults_of(cls).items() if name not in given}
    return {
        name: each
        for name, each in defaults.items()
        if isinstance(each, Weights) and Path(str(each)).parent != naming.BOTS
    }


def _files_of_held(held: list[BaseStrategy]) -> dict[str, str]:
    """The Weights of the strategies that it holds."""
    files: dict[str, str] = {}
    for each in held:
        cls, own = type(each), attributes_of(each)
        given: dict[str, Parameter] = {k: v for k, v in own.items() if isinstance(v, Weights)}
        weights = (_default_weights(cls, given) | given).values()
        files |= {str(file): file._block.digest for file in weights if isinstance(file, Weights)}
    return files


def _with_settings(name: str, parameters: Mapping[str, Parameter]) -> str:
    return ",".join([name, *(f"{key}={as_text(value)}" for key, value in parameters.items())])


def _default_label(target: str) -> str:
    place, name = split_class(target)
    return name or Path(place).name.removesuffix(".py")


def resolve_all(strategies: StrategyLike | Sequence[StrategyLike]) -> list[Entrant]:
    """Load each strategy named, once, and make sure that no two different ones share a label."""
    given = list(strategies) if isinstance(strategies, list | tuple) else [strategies]
    if not 1 <= len(given) <= MAX_ENTRANTS:
        raise InputError(f"Name from 1 to {MAX_ENTRANTS} strategies, not {len(given):,}.")
    loaded = {key: resolve(each) for key, each in {_key(each): each for each in given}.items()}
    return with_distinct_labels([loaded[_key(each)] for each in given])


def _key(strategy: object) -> object:
    return strategy if isinstance(strategy, str) else id(strategy)


def with_distinct_labels(entrants: list[Entrant]) -> list[Entrant]:
    def clashes(entrant: Entrant, among: list[Entrant]) -> bool:
        namesakes = (each for each in among if each.label == entrant.label and each is not entrant)
        return not all(map(entrant.is_same_as, namesakes))

    renamed = [
        dataclasses.replace(entrant, label=entrant.unlabelled)
        if not entrant.has_own_label and clashes(entrant, entrants)
        else entrant
        for entrant in entrants
    ]
    for entrant in renamed:
        if clashes(entrant, renamed):
            raise InputError(
                f"Two different strategies are both called '{entrant.label}'. "
                "Give each a label of its own, as in old=planner."
            )
    return renamed


def resolve(strategy: Any) -> Entrant:
    stop_if_loading()
    label: str | None = None
    settings: Mapping[str, object] = {}
    reads = Reads()
    if isinstance(strategy, str | os.PathLike):
        label, target, settings = parse_name(os.fspath(strategy))
        origin, target = _find(target, reads)
    else:
        cls = type(strategy) if isinstance(strategy, BaseStrategy) else strategy
        origin, target = _in_memory(cls)
        if isinstance(origin, InMemory):
            origin.is_callers = True
        settings = {} if cls is strategy else parameters_of(strategy)
    with listening(reads if isinstance(origin, File) else None):
        loaded = origin.load()
    parameters = read_parameters(loaded, settings)
    default = _with_settings(_default_label(target) or loaded.__name__, parameters)
    chosen = checked_label(default if label is None else label.strip(), label is not None)
    weights = _default_weights(loaded, parameters)
    files = _named_files(loaded, weights | parameters) | reads.digests()
    _, needs, held = identify(loaded)
    identity = origin.digest, needs, _files_of_held(held) | files
    return Entrant(chosen, target, parameters, origin, *identity, label is not None, weights)


def checked_label(label: str, is_given: bool) -> str:
    if label == POOLED:
        raise InputError(f"The label '{label}' is reserved for pooled results. Use LABEL=STRATEGY.")
    if (
        not label
        or (is_given and len(label) > MAX_LABEL)
        or printable(label) != label
        or "\n" in label
    ):
        raise InputError(f"A label has 1 to {MAX_LABEL} characters, and no control characters.")
    return label


def _in_memory(cls: Any) -> tuple[Origin, str]:
    if not is_playable(cls):
        raise InputError(
            f"{cls!r} is not a strategy. Pass a name, a file, or a subclass of mtsim.Strategy or "
            "mtsim.CompiledStrategy that defines choose or score."
        )
    if cls.__module__.startswith("mtsim.bots."):
        return _builtin(cls.__module__.rpartition(".")[2])
    module = sys.modules.get(cls.__module__)
    file = getattr(module, "__file__", None)
    is_top_level = getattr(module, cls.__name__, None) is cls
    if not (file and Path(file).is_file() and is_top_level):
        return InMemory(cls), ""
    place = cls.__module__ if is_installed(file) else _shortest(Path(file))
    return InMemory(cls), f"{place}:{cls.__name__}"


def _shortest(path: Path) -> str:
    here = Path.cwd()
    return str(path.absolute().relative_to(here) if path.absolute().is_relative_to(here) else path)


def _builtin(name: str) -> tuple[Origin, str]:
    if name not in naming.builtin_files():
        raise InputError(f"No built-in is called '{name}'. {suggest(name, naming.builtin_files())}")
    is_hidden = name in naming.local_files() or name in naming.entry_points()
    return Builtin(name), f"builtin:{name}" if is_hidden else name


def _find(target: str, reads: Reads) -> tuple[Origin, str]:
    place, name = split_class(target)
    if place == "builtin":
        return _builtin(name)
    if place.endswith(".py"):
        if not os.path.isfile(place):  # noqa: PTH113 (never raises)
            nearby = map(str, naming.local_strategy_files().values())
            raise InputError(
                f"There is no file {place}. {suggest(place, [*nearby, *naming.builtin_files()])}"
            )
        return File(bundle_file(Path(place)), name, place), target
    if path := naming.local_files().get(place):
        _say_what_is_hidden(place, str(path), place in naming.entry_points())
        return File(bundle_file(path), name, str(path)), f"{path}:{name}" if name else str(path)
    if name:
        return _from_module(place, name, reads), target
    if point := naming.entry_points().get(place):
        _say_what_is_hidden(place, f"The entry point {point.value}", False)
        return _from_module(point.module, point.attr or "", reads), target
    if place in naming.builtin_files():
        return _builtin(place)
    raise InputError(f"Unknown strategy '{target}'. {suggest(target, naming.strategy_names())}")


def _say_what_is_hidden(name: str, winner: str, hides_entry_point: bool) -> None:
    if hides_entry_point:
        notify(f"{winner} hides the installed strategy '{name}'.")
    if name in naming.builtin_files():
        notify(f"{winner} hides the built-in '{name}'. For the built-in, write builtin:{name}.")


def _from_module(module: str, name: str, reads: Reads) -> Origin:
    """Find a strategy by its module's name.

    A module that is being worked on is read as a file, so that its edits always show.
    """
    path = _module_file(module)
    if path and not module.startswith("mtsim.") and not is_installed(str(path)):
        return File(bundle_file(path, module), name, module)
    with listening(reads):
        loaded = guarded_import(module, lambda: importlib.import_module(module))
    return _in_memory(pick_class(loaded, name, module))[0]


def _module_file(module: str) -> Path | None:
    for root in (".", *sys.path):
        place = Path(root).joinpath(*module.split("."))
        for path in (place / "__init__.py", place.parent / f"{place.name}.py"):
            if module != "__main__" and path.is_file():
                return path.absolute()
    return None

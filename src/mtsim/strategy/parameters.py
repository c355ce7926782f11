"""A strategy's parameters and state: its class attributes."""

import contextlib
import copy
import dataclasses
import dis
import gc
import inspect
import sys
from collections.abc import Collection, Iterator, Mapping
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from mtsim._util.errors import InputError, suggest
from mtsim._util.messages import safe_repr
from mtsim._util.values import read_number, read_truth, read_whole
from mtsim.strategy.introspection import nested_code
from mtsim.strategy.weights import Weights

Parameter = bool | int | float | str | Weights

_TYPES = {kind.__name__: kind for kind in (bool, int, float, str, Weights)}
_NO_DEFAULT = inspect.Parameter.empty
_LARGEST_WHOLE = 2**53  # compiled strategies hold every parameter as a float
#: A value with no annotation and more parts than this is a model or a table, which games share.
_MOST_PARTS, _BYTES_A_PART = 2_000, 500


def _annotations(cls: type) -> dict[str, object]:
    hints: dict[str, object] = {}
    for owner in reversed(cls.__mro__):
        hints |= inspect.get_annotations(owner)
    return {name: hint for name, hint in hints.items() if "ClassVar" not in str(hint)}


def _arguments(cls: Any) -> dict[str, inspect.Parameter]:
    """The annotated attributes that `__init__` takes by name, as a dataclass's does."""
    hints, taken = _annotations(cls), inspect.signature(cls.__init__).parameters
    return {
        name: each
        for name, each in taken.items()
        if name in hints and each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def defaults_of(cls: type) -> dict[str, Any]:
    """Each annotated attribute that has a default, and that default."""
    arguments, fields = _arguments(cls), getattr(cls, "__dataclass_fields__", {})
    found = {}
    for name in _annotations(cls):
        value = getattr(cls, name, _NO_DEFAULT)
        if value is _NO_DEFAULT or isinstance(value, MemberDescriptorType):  # a slot
            value = arguments[name].default if name in arguments else _NO_DEFAULT
            value = _field_default(fields[name]) if name in fields else value
        if value is not _NO_DEFAULT:
            found[name] = value
    return found


def _field_default(field: "dataclasses.Field[Any]") -> object:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return _NO_DEFAULT if field.default is dataclasses.MISSING else field.default


def parameter_types(cls: type) -> dict[str, type]:
    defaults, required = defaults_of(cls), required_names(cls)
    found = {}
    for name, hint in _annotations(cls).items():
        default = defaults.get(name)
        kind = _TYPES.get(getattr(hint, "__name__", str(hint)), type(default))
        has_value = default is not None or name in required
        if has_value and kind in _TYPES.values() and not name.startswith("_"):
            found[name] = kind
    return found


def required_names(cls: type) -> list[str]:
    """The attributes that have no default, and without which no instance can be made."""
    arguments = _arguments(cls).items()
    return [name for name, each in arguments if each.default is _NO_DEFAULT and not _has(cls, name)]


def _has(cls: type, name: str) -> bool:
    return hasattr(cls, name) and not isinstance(getattr(cls, name), MemberDescriptorType)


def _read(name: str, kind: type, value: object) -> Parameter:
    if kind is bool:
        return read_truth(name, value)
    if kind is int:
        return read_whole(name, value, -_LARGEST_WHOLE, _LARGEST_WHOLE)
    return read_number(name, value) if kind is float else str(safe_repr(value))


def read_parameters(cls: type, given: Mapping[str, object]) -> dict[str, Parameter]:
    """The given values, checked and converted to their parameters' types."""
    types = parameter_types(cls)
    for name in given:
        if name not in types and isinstance(getattr(cls, name, None), Parameter):
            default = getattr(cls, name)
            raise InputError(
                f"{cls.__name__}.{name} is not a parameter. To make it one, annotate it: "
                f"{name}: {type(default).__name__} = {default!r}"
            )
        if name not in types:
            raise InputError(f"{cls.__name__} has no parameter '{name}'. {suggest(name, types)}")
    return {
        name: _read_weights(cls, name, value)
        if types[name] is Weights
        else _read(name, types[name], value)
        for name, value in given.items()
    }


def _read_weights(cls: type, name: str, value: Any) -> Weights:
    weights, default = (
        value if isinstance(value, Weights) else Weights(value),
        defaults_of(cls).get(name),
    )
    return weights._like(default or weights, cls.__name__)


def assign(instance: object, values: Mapping[str, object]) -> None:
    """Set attributes, be they frozen or in slots."""
    for name, value in values.items():
        if isinstance(getattr(type(instance), name, None), MemberDescriptorType):
            object.__setattr__(instance, name, value)
        else:
            vars(instance)[name] = value


def attributes_of(instance: object) -> dict[str, object]:
    """What it has of its own, in slots too."""
    state: Any = object.__getstate__(instance)
    parts = state if isinstance(state, tuple) else (state,)
    return {name: value for part in parts for name, value in (part or {}).items()}


def _is_state(cls: type, name: str, value: Any) -> bool:
    """Whether a default could carry something from one game into the next."""
    is_constant_array = isinstance(value, np.ndarray) and not value.flags.writeable
    if is_constant_array or isinstance(value, ModuleType):
        return False
    try:
        return copy.deepcopy(value) is not value
    except Exception as error:
        if hasattr(type(value), "__enter__"):  # a lock, an open file or a connection
            return False
        raise InputError(
            f"Each game needs its own copy of {cls.__name__}.{name}, which cannot be copied "
            f"({error}). Make it in __init__ or, if games may share it, annotate it as a ClassVar."
        ) from None


def _unannotated_state(cls: type) -> dict[str, Any]:
    """The other class attributes of which each game should have a copy."""
    left_out = {name for owner in cls.__mro__ for name in inspect.get_annotations(owner)}
    values = {name: value for owner in reversed(cls.__mro__) for name, value in vars(owner).items()}
    candidates = {
        name: value
        for name, value in values.items()
        if not (name in left_out or name.startswith("__") or name == "_abc_impl")
        and not (callable(value) or hasattr(type(value), "__get__") or type(value) is object)
    }
    state = {}
    for name, value in candidates.items():
        with contextlib.suppress(InputError):  # what cannot be copied is shared
            if _is_small(value) and _is_state(cls, name, value):
                state[name] = value
    shared = set(_used_through_the_class(cls)) if state else set()
    return {name: value for name, value in state.items() if name not in shared}


def _named_objects(cls: type, copied: Collection[str]) -> dict[int, object]:
    """The objects with a global's or a shared attribute's name, which code may compare."""
    methods = (each for owner in cls.__mro__ for each in vars(owner).values())
    scopes = [each.__globals__ for each in methods if inspect.isfunction(each)]
    values = [value for scope in scopes for value in scope.values()]
    values += [value for name, value in vars(cls).items() if name not in copied]
    return {id(each): each for each in values if not isinstance(each, Collection)}


_WRAPPERS = (classmethod, staticmethod)


def _is_small(value: object) -> bool:
    waiting, parts = [value], 0
    while waiting and parts + len(waiting) <= _MOST_PARTS:
        part = waiting.pop()
        if not isinstance(part, type | ModuleType | FunctionType):
            size = part.nbytes if isinstance(part, np.ndarray) else sys.getsizeof(part)
            parts += 1 + size // _BYTES_A_PART
            waiting += gc.get_referents(part)
    return not waiting and parts <= _MOST_PARTS


def _used_through_the_class(cls: type) -> Iterator[str]:
    """The attributes that its methods reach as `Name.x`, `cls.x` or `type(self).x`."""
    holders = {"cls", "__class__", *(owner.__name__ for owner in cls.__mro__)}
    members = (each for owner in cls.__mro__ for each in vars(owner).values())
    functions = (each.__func__ if type(each) in _WRAPPERS else each for each in members)
    for function in (each for each in functions if type(each) is FunctionType):
        for code in nested_code(function.__code__):
            named = (step for step in dis.get_instructions(code) if isinstance(step.argval, str))
            names = [step.argval for step in named if step.argval]
            for first, second, third in zip(names, names[1:], [*names[2:], ""], strict=False):
                if first in holders:
                    yield second
                elif (first, second) == ("type", "self"):
                    yield third


class Maker:
    """Makes instances of a class, each with these parameters and with state of its own."""

    def __init__(self, cls: type, parameters: Mapping[str, object]) -> None:
        self._cls, self._parameters = cls, dict(parameters)
        self._arguments = _arguments(cls).keys()
        fields = getattr(cls, "__dataclass_fields__", {}).values()
        made_anew = {
            each.name for each in fields if each.default_factory is not dataclasses.MISSING
        }
        self._state = {
            name: value
            for name, value in defaults_of(cls).items()
            if name not in made_anew and _is_state(cls, name, value)
        }
        self._unannotated = _unannotated_state(cls)
        self._uncopied = _named_objects(cls, self._unannotated) if self._unannotated else {}
        #: What an `__init__` that does not take it might put back to its default.
        self._kept = {name: parameters[name] for name in parameters.keys() - self._arguments}
        self._passed = [name for name in parameters if name in self._arguments]
        self._passed += [each.name for each in fields if each.init and each.name in self._state]

    def new(self) -> Any:
        """Make an instance. Its own `__init__`, if it has one, already sees the parameters."""
        instance: Any = object.__new__(self._cls)
        values = copy.deepcopy(self._state) | self._parameters
        if self._unannotated:
            values |= copy.deepcopy(self._unannotated, dict(self._uncopied))
        assign(instance, values)
        instance.__init__(
            **{name: values[name] for name in self._passed if name in self._arguments}
        )
        assign(instance, self._kept)
        return instance

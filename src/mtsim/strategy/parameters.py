"""A strategy's parameters: its annotated class attributes."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any

from mtsim.errors import InputError, suggest
from mtsim.rules.values import read_number, read_truth, read_whole

Parameter = bool | int | float | str

_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_LARGEST_WHOLE = 2**53  # compiled strategies hold every parameter as a float


def _annotated_defaults(cls: type) -> dict[str, object]:
    """The annotation of each annotated attribute that has a value."""
    hints: dict[str, object] = {}
    for owner in reversed(cls.__mro__):
        hints |= inspect.get_annotations(owner)
    return {
        name: hint
        for name, hint in hints.items()
        if hasattr(cls, name) and "ClassVar" not in str(hint)
    }


def parameter_types(cls: type) -> dict[str, type]:
    found = {}
    for name, hint in _annotated_defaults(cls).items():
        default = getattr(cls, name)
        kind = _TYPES.get(getattr(hint, "__name__", str(hint)), type(default))
        if not name.startswith("_") and kind in _TYPES.values() and default is not None:
            found[name] = kind
    return found


def _read(name: str, kind: type, value: object) -> Parameter:
    if kind is bool:
        return read_truth(name, value)
    if kind is int:
        return read_whole(name, value, -_LARGEST_WHOLE, _LARGEST_WHOLE)
    return read_number(name, value) if kind is float else str(value)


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
    return {name: _read(name, types[name], value) for name, value in given.items()}


def mutable_defaults(cls: type) -> dict[str, Any]:
    """Annotated lists, sets and dicts, which would carry one game's state into the next."""
    values = {name: getattr(cls, name) for name in _annotated_defaults(cls)}
    return {name: value for name, value in values.items() if isinstance(value, list | set | dict)}


def new_instance(cls: type, parameters: Mapping[str, object], mutable: dict[str, Any]) -> Any:
    """An instance whose own `__init__`, if it has one, already sees the parameters."""
    instance: Any = object.__new__(cls)
    vars(instance).update(copy.deepcopy(mutable), **parameters)
    instance.__init__()
    vars(instance).update(parameters)  # a dataclass's __init__ puts the defaults back
    return instance

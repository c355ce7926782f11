"""A strategy given as an instance. Games get fresh ones, so only its parameters carry over."""

import contextlib

import cloudpickle

from mtsim.base.errors import InputError
from mtsim.strategy.classes import BaseStrategy
from mtsim.strategy.parameters import Maker, attributes_of, defaults_of, parameter_types


def parameters_of(instance: BaseStrategy) -> dict[str, object]:
    """Those that differ from the defaults. Anything else that it was given is refused."""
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

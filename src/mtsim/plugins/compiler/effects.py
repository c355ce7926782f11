"""A move's effects as compiled code sees them. They compare with text, as in Python."""

import operator
from typing import Any

from numba import types
from numba.extending import overload

from mtsim._jit.kernels import KERNEL_OPTIONS, kernel
from mtsim.engine.codes import bits_of
from mtsim.plugins.compiler.handles import Sequence, add_attribute, new_handle, unwrap, wrap
from mtsim.rules.effects import AMOUNT, EFFECT_BITS, EFFECTS, VERB, WHO, effect_code

_EFFECT = new_handle("Effect")
_CODES = {str(effect): effect_code(effect) for effect in EFFECTS}
_OVERLOAD = {"jit_options": KERNEL_OPTIONS, "prefer_literal": True, "strict": False}


@kernel
def _read_effect(packed: int, index: int) -> Any:
    return wrap(_EFFECT, (packed >> EFFECT_BITS * index & (1 << EFFECT_BITS) - 1,))


_EFFECTS = Sequence("Effects", _read_effect, _EFFECT)


@kernel
def as_effects(packed: int) -> Any:
    count = 0
    while packed >> EFFECT_BITS * count:
        count += 1
    return wrap(_EFFECTS, (packed, 0, 1, count))


add_attribute(_EFFECT, "verb", lambda effect: bits_of(unwrap(effect)[0], VERB))
add_attribute(_EFFECT, "who", lambda effect: bits_of(unwrap(effect)[0], WHO))
add_attribute(_EFFECT, "amount", lambda effect: bits_of(unwrap(effect)[0], AMOUNT))


def _code(value: Any) -> int:
    """An effect's code, or that of its text. It exists only in compiled code."""
    raise NotImplementedError


@overload(_code, **_OVERLOAD)
def _compiled_code(value: Any) -> Any:
    if isinstance(value, types.StringLiteral):
        code = _CODES.get(value.literal_value, 0)
        return lambda value: code
    return (lambda value: unwrap(value)[0]) if value == _EFFECT else None


@overload(operator.eq, **_OVERLOAD)
def _is_same(one: Any, other: Any) -> Any:
    return (lambda one, other: _code(one) == _code(other)) if _EFFECT in (one, other) else None


@overload(operator.ne, **_OVERLOAD)
def _differs(one: Any, other: Any) -> Any:
    return (lambda one, other: _code(one) != _code(other)) if _EFFECT in (one, other) else None


@overload(operator.contains, **_OVERLOAD)
def _has_text(effects: Any, text: Any) -> Any:
    def has(effects: Any, text: Any) -> bool:
        found = False
        for effect in effects:
            found |= _code(effect) == _code(text)
        return found

    return has if effects == _EFFECTS and isinstance(text, types.StringLiteral) else None

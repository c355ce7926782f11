"""`view.rules` in compiled code."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic, overload, register_jitable

from mtsim.native.kernels import KERNEL_OPTIONS, kernel
from mtsim.native.structs import Pointer
from mtsim.rules.switches import SWITCHES, Switch
from mtsim.rules.tiles import FIRST_WORD, WORD_KINDS, WORD_NAMES
from mtsim.strategy.compiler.handles import add_attribute, new_handle, unwrap, wrap
from mtsim.strategy.compiler.view_type import VIEW, state_of

_RULES, _COUNT, _POINTS = new_handle("Rules"), new_handle("Counts"), new_handle("Points")
_GROUPS = {"count": _COUNT, "points": _POINTS}


def _field_reader(name: str) -> Any:
    @intrinsic
    def read(typing_context: Any, switches: Pointer) -> Any:
        def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
            return context.get_getattr(switches, name)(context, builder, switches, args[0], name)

        return typing_context.resolve_getattr(switches, name)(switches), generate

    return read


def _reader(switch: Switch) -> Callable[[Any], Any]:
    group, _, word = switch.key.partition(".")
    if word:
        index = WORD_NAMES.index(word)
        if group == "count":
            return lambda rules: state_of(rules).rules.copies[index]
        return lambda rules: state_of(rules).rules.points[FIRST_WORD + index]
    read, options = _field_reader(switch.key), switch.options
    if switch.bounds:
        return lambda rules: read(state_of(rules).rules)
    if options:
        return lambda rules: options[read(state_of(rules).rules)]
    return lambda rules: read(state_of(rules).rules) != 0


def _add_view_of(parent: Any, name: str, handle: Any) -> None:
    add_attribute(parent, name, lambda value: wrap(handle, unwrap(value)))


_add_view_of(VIEW, "rules", _RULES)
for _group, _handle in _GROUPS.items():
    _add_view_of(_RULES, _group, _handle)
for _key, _switch in SWITCHES.items():
    _group, _, _name = _key.rpartition(".")
    add_attribute(_GROUPS.get(_group, _RULES), _name, _reader(_switch), _nrt=True)


@overload(operator.getitem, jit_options={"forceinline": True}, prefer_literal=True, strict=False)
def _by_key(rules: Any, key: Any) -> Any:
    prefix = {_RULES: "", _COUNT: "count.", _POINTS: "points."}.get(rules)
    if prefix is None or not isinstance(key, types.StringLiteral):
        return None
    switch = SWITCHES.get(prefix + key.literal_value)
    if switch is None:
        return None
    read = register_jitable(**KERNEL_OPTIONS | {"_nrt": True})(_reader(switch))
    return lambda rules, key: read(rules)


@kernel
def _checked_word(tile: int) -> int:
    if not FIRST_WORD <= tile < FIRST_WORD + WORD_KINDS:
        raise KeyError("that tile is not a word")
    return tile


@overload(operator.getitem, jit_options=KERNEL_OPTIONS, strict=False)
def _by_word(group: Any, word: Any) -> Any:
    readers = {
        _COUNT: lambda group, word: state_of(group).rules.copies[_checked_word(word) - FIRST_WORD],
        _POINTS: lambda group, word: state_of(group).rules.points[_checked_word(word)],
    }
    return readers.get(group) if isinstance(word, types.Integer) else None

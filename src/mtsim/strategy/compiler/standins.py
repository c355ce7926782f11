"""Built-in functions that Numba lacks, or gives another meaning, as strategies expect them."""

import builtins
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import overload

from mtsim.native.kernels import always

#: What a compiled strategy finds in place of Python's built-ins of these names.
STAND_INS: dict[str, Callable[..., Any]] = {}


def _stands_in_for(name: str) -> Callable[[Callable[..., Any]], None]:
    """Decorates an overload's selector. Other users of Numba in this process are not affected."""

    def register(select: Callable[..., Any]) -> None:
        def stand_in(*args: Any, **named: Any) -> Any:
            return getattr(builtins, name)(*args, **named)

        stand_in.__name__ = stand_in.__qualname__ = name
        overload(stand_in, strict=False, jit_options={"_nrt": True})(select)
        STAND_INS[name] = stand_in

    return register


def _any(values: Any) -> bool:
    for value in values:  # noqa: SIM110 (this is `any`)
        if value:
            return True
    return False


def _all(values: Any) -> bool:
    for value in values:  # noqa: SIM110 (this is `all`)
        if not value:
            return False
    return True


def _sum(values: Any, start: Any = 0) -> Any:
    total = start
    for value in values:
        total = total + value
    return total


_stands_in_for("sum")(always(_sum))
_stands_in_for("any")(always(_any))
_stands_in_for("all")(always(_all))
_stands_in_for("reversed")(always(lambda values: values[::-1]))


@overload(float, strict=False)  # not a stand-in, since `float` is also a dtype
def _float_of_truth(value: Any) -> Any:
    return (lambda value: value * 1.0) if isinstance(value, types.Boolean) else None


@_stands_in_for("sorted")
def _sorted(values: Any, key: Any = None, reverse: Any = False) -> Any:
    """Numba's own sort moves equal items about, where Python's keeps them in order."""

    def by_key(values: Any, key: Any = None, reverse: bool = False) -> list[Any]:
        items = list(values)
        ranks = [key(item) for item in items]
        for stop in range(1, len(items)):
            item, rank, place = items[stop], ranks[stop], stop
            while place and (ranks[place - 1] < rank if reverse else rank < ranks[place - 1]):
                items[place], ranks[place] = items[place - 1], ranks[place - 1]
                place -= 1
            items[place], ranks[place] = item, rank
        return items

    def by_value(values: Any, key: Any = None, reverse: bool = False) -> list[Any]:
        return sorted(values, reverse=reverse)

    return by_value if key is None or isinstance(key, types.NoneType | types.Omitted) else by_key

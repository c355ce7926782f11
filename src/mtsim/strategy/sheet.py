"""Reading one fact from a snapshot's bytes. This is where a Python strategy's time goes."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Generic, Self, SupportsIndex, TypeVar, overload

from mtsim.engine.state import RuleValues, Table
from mtsim.rules.tiles import MAX_TILES, MEXICAN, NONE, TILE_CODES, TILES
from mtsim.strategy.move import ACTIONS, Action
from mtsim.strategy.sight.workspace import FactSheet, Snapshot

Item = TypeVar("Item")
Reader = Callable[[bytes], tuple[int, ...]]
_tuple_item = tuple.__getitem__
_BY_CODE = [TILES.get(code, NONE) for code in range(TILE_CODES)]
_RULES_START = vars(Table)["rules"].offset
RULES_BYTES = slice(_RULES_START, _RULES_START + ctypes.sizeof(RuleValues))
#: Where a name is looked for, in order.
_PARTS = ((vars(Snapshot)["sheet"].offset, FactSheet), (0, Table), (_RULES_START, RuleValues))


class ByTrain(tuple[Item, ...]):
    """A tuple by seat that also answers to `[MEXICAN]`."""

    _mexican: Item

    @overload
    def __getitem__(self, index: SupportsIndex) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._mexican if index == MEXICAN else _tuple_item(self, index)


def by_train(values: Sequence[Item]) -> ByTrain[Item]:
    """The last of the values is the Mexican train's."""
    found = ByTrain(values[:-1])
    found._mexican = values[-1]
    return found


class once(Generic[Item]):  # noqa: N801 (it reads as a decorator)
    """`functools.cached_property`, without the lock that costs Python 3.11 a microsecond."""

    def __init__(self, read: Callable[[Any], Item]) -> None:
        self._read, self._name, self.__doc__ = read, read.__name__, read.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Item: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        value = instance.__dict__[self._name] = self._read(instance)
        return value


def _field(name: str) -> tuple[int, Any]:
    """Its place in a snapshot, and its ctypes type."""
    for start, layout in _PARTS:
        for owner in layout.__mro__:
            if held := dict(vars(owner).get("_fields_", ())).get(name):
                return start + getattr(layout, name).offset, held
    raise KeyError(name)


def reader(name: str) -> Reader:
    """Gives all of a field of a snapshot."""
    return readers(name)[-1]


def readers(name: str) -> list[Reader]:
    """The one at place n gives the first n items of a field of a snapshot."""
    offset, held = _field(name)
    item, length = (held._type_, held._length_) if issubclass(held, ctypes.Array) else (held, 1)
    return [struct.Struct(f"{offset}x{n}{item._type_}").unpack_from for n in range(length + 1)]


class TileTuple(tuple[int, ...]):
    """Tiles. `in` looks among plain integers, as comparing two Tiles goes through Python."""

    _codes: Sequence[int]

    def __contains__(self, tile: Any) -> bool:
        try:
            return +tile in self._codes
        except TypeError:
            return tuple.__contains__(self, tile)


def picked(items: Any, keys: Sequence[int]) -> Any:
    """The item at each key, looked up in C. `itemgetter` gives no sequence for fewer than two."""
    return itemgetter(*keys)(items) if len(keys) > 1 else [items[key] for key in keys]


def as_tiles(codes: Sequence[int]) -> tuple[int, ...]:
    found = TileTuple(picked(_BY_CODE, codes))
    found._codes = codes
    return found


class Recall:
    """A seat's last history, of which its next is usually a continuation."""

    def __init__(self) -> None:
        self._last: tuple[bytes, tuple[Action, ...]] = (b"", ())
        #: WITH_CHAIN, once the seat has asked for a chain; it will probably ask again.
        self.extras = 0

    def history(self, events: bytes) -> tuple[Action, ...]:
        known, actions = self._last if events.startswith(self._last[0]) else (b"", ())
        actions += tuple(picked(ACTIONS, memoryview(events)[len(known) :].cast("q")))
        self._last = events, actions
        return actions


def listed_tiles(lister: Callable[..., int], *subject: Any) -> tuple[int, ...]:
    """What one of the `list_...` kernels writes, as tiles."""
    out = [0] * MAX_TILES
    return as_tiles(out[: lister(*subject, out, 0)])

"""Reading one fact from a snapshot's bytes. This is where a Python strategy's time goes."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import Any, Generic, Self, SupportsIndex, TypeVar, overload

from mtsim.engine.state import RuleValues, Table
from mtsim.rules.tiles import MAX_TILES, MEXICAN, NONE, TILE_CODES, TILES
from mtsim.strategy.move import ACTIONS, Action
from mtsim.strategy.sight.workspace import FactSheet, Snapshot

Item = TypeVar("Item")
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


def by_train(values: tuple[Item, ...]) -> ByTrain[Item]:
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


def number_reader(name: str) -> Callable[[bytes], int]:
    offset, held = _field(name)
    unpack = struct.Struct(held._type_).unpack_from
    return lambda snapshot: unpack(snapshot, offset)[0]


def list_reader(name: str) -> Callable[[bytes, int], tuple[Any, ...]]:
    """A function of a snapshot, and of how many items to read."""
    offset, held = _field(name)
    unpacks = [
        struct.Struct(f"{n}{held._type_._type_}").unpack_from for n in range(held._length_ + 1)
    ]
    return lambda snapshot, count: unpacks[count](snapshot, offset)


class TileTuple(tuple[int, ...]):
    """Tiles. `in` looks among plain integers, as comparing two Tiles goes through Python."""

    _codes: Sequence[int]

    def __contains__(self, tile: Any) -> bool:
        try:
            return +tile in self._codes
        except TypeError:
            return tuple.__contains__(self, tile)


def as_tiles(codes: Sequence[int]) -> tuple[int, ...]:
    found = TileTuple([_BY_CODE[code] for code in codes])
    found._codes = codes
    return found


class Recall:
    """A seat's last history, of which its next is usually a continuation."""

    def __init__(self) -> None:
        self._last: tuple[bytes, tuple[Action, ...]] = (b"", ())

    def history(self, events: bytes) -> tuple[Action, ...]:
        known, actions = self._last if events.startswith(self._last[0]) else (b"", ())
        actions += tuple(map(ACTIONS.__getitem__, memoryview(events)[len(known) :].cast("q")))
        self._last = events, actions
        return actions


def listed_tiles(lister: Callable[..., int], *subject: Any) -> tuple[int, ...]:
    """What one of the `list_...` kernels writes, as tiles."""
    out = [0] * MAX_TILES
    return as_tiles(out[: lister(*subject, out, 0)])

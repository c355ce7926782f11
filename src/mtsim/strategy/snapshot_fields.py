"""Reading one fact from a snapshot's bytes. This is where a Python strategy's time goes."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Generic, Self, SupportsIndex, TypeVar, overload

from mtsim.engine.state import PIPS, RuleValues, Table
from mtsim.rules.tiles import MAX_TILES, MEXICAN
from mtsim.strategy.move import PRINTED_DECODER, Action, Decoder, decoder_of
from mtsim.strategy.observation.workspace import FactSheet, Snapshot

Item = TypeVar("Item")
Reader = Callable[[bytes], tuple[int, ...]]
_RULES_START = vars(Table)["rules"].offset
RULES_BYTES = slice(_RULES_START, _RULES_START + ctypes.sizeof(RuleValues))
#: Where a name is looked for, in order.
_PARTS = ((vars(Snapshot)["sheet"].offset, FactSheet), (0, Table), (_RULES_START, RuleValues))


class ByTrain(tuple[Item, ...]):
    """A tuple by seat that also answers to `[MEXICAN]`."""

    #: The values again as a plain tuple, which is quicker to index, and the Mexican train's.
    _parts: tuple[Sequence[Item], Item]

    @overload
    def __getitem__(self, index: SupportsIndex) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: Any) -> Any:
        try:
            by_seat, mexican = self._parts
        except AttributeError:  # rebuilt from its items, as by `dataclasses.asdict`
            return tuple.__getitem__(self, index)
        return mexican if index == MEXICAN else by_seat[index]


def by_train(values: tuple[Item, ...]) -> ByTrain[Item]:
    """Make a ByTrain. The last of the values is the Mexican train's."""
    found = ByTrain(by_seat := values[:-1])
    found._parts = by_seat, values[-1]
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
        value = self._read(instance)
        setattr(instance, self._name, value)  # asking for its `__dict__` would slow every read
        return value


def _field(name: str) -> tuple[int, Any]:
    """A field's place in a snapshot, and its ctypes type."""
    for start, layout in _PARTS:
        for owner in layout.__mro__:
            if held := dict(vars(owner).get("_fields_", ())).get(name):
                return start + getattr(layout, name).offset, held
    raise KeyError(name)


def place_of(name: str) -> int:
    return _field(name)[0]


def by_pip(name: str, row: int = 0) -> tuple[int, ...]:
    """The place of each byte in a row that has one for each number."""
    start = place_of(name) + row * PIPS
    return tuple(range(start, start + PIPS))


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
        except (TypeError, AttributeError):  # no number; or this was rebuilt from its items
            return tuple.__contains__(self, tile)


def tiles_of(codes: Sequence[int], decoder: Decoder) -> tuple[int, ...]:
    if len(codes) > 1:  # for fewer, `itemgetter` gives no tuple
        tiles: tuple[int, ...] = itemgetter(*codes)(decoder.tiles)
        return tiles
    return (decoder.tiles[codes[0]],) if codes else ()


def as_tiles(codes: Sequence[int], decoder: Decoder = PRINTED_DECODER) -> tuple[int, ...]:
    found = TileTuple(tiles_of(codes, decoder))
    found._codes = codes
    return found


class HistoryCache:
    """A seat's last history, of which its next is usually a continuation."""

    def __init__(self) -> None:
        self._last: tuple[bytes, tuple[Action, ...]] = (b"", ())
        #: WITH_CHAIN, once the seat has asked for a chain; it will probably ask again.
        self.extras = 0

    def history(self, events: bytes, decoder: Decoder) -> tuple[Action, ...]:
        known, actions = self._last if events.startswith(self._last[0]) else (b"", ())
        actions += tuple(
            map(decoder.actions.__getitem__, memoryview(events[len(known) :]).cast("q"))
        )
        self._last = events, actions
        return actions


def listed_tiles(lister: Callable[..., int], table: Table, *subject: Any) -> tuple[int, ...]:
    """What one of the `list_...` kernels writes, as tiles."""
    out = [0] * MAX_TILES
    return as_tiles(out[: lister(table, *subject, out, 0)], decoder_of(table))

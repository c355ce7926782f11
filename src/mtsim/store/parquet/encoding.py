"""One row group's worth of a column, as the contents of its pages."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim.store.parquet.thrift import VARINT_BITS, VARINT_MORE, read_varint, varint

_BYTE = 8
_GROUP = 8  # bit-packed values come in eights
#: zstd finds patterns only in whole bytes, so each value keeps to its own or shares one evenly.
_ALIGNED_WIDTHS = (1, 2, 4, 8, 16)
#: For values with few patterns to find, which it then passes over quickly.
_TIGHT_WIDTHS = (1, 2, 4, 8, 10, 12, 14, 16)
#: The largest dictionary. fastparquet misreads wider places.
MOST_DISTINCT = 1 << _ALIGNED_WIDTHS[-1]
_LONGEST_VARINT = 5


def width_for(distinct: int, tight: bool = False) -> int:
    widths = _TIGHT_WIDTHS if tight else _ALIGNED_WIDTHS
    return next(width for width in widths if distinct <= 1 << width)


def _unsigned(bits: int) -> np.dtype[Any]:
    """The narrowest type that holds that many."""
    return np.min_scalar_type((1 << bits) - 1).newbyteorder("<")


def packed_run(values: NDArray[Any], width: int, lowest: int = 0) -> list[Any]:
    """The buffers of one bit-packed run of each value less `lowest`."""
    if not len(values):
        return []
    groups = -(-len(values) // _GROUP)
    header = varint(groups << 1 | 1)
    if width == 1 and not lowest:
        return [header, np.packbits(values, bitorder="little")]
    lanes = np.empty(groups * _GROUP, _unsigned(width))
    lanes[: len(values)] = values
    if lowest:  # narrowed first, as that is quicker, and it wraps to the same result
        lanes -= np.array(lowest).astype(lanes.dtype)
    lanes[len(values) :] = 0
    return [header, _packed(lanes, width)]


def _packed(lanes: NDArray[Any], width: int) -> NDArray[Any]:
    """Join neighbours in pairs until they fill whole bytes. It overwrites `lanes`."""
    while width % _BYTE:
        half = _BYTE * lanes.itemsize
        lanes = lanes.view(_unsigned(2 * half))
        upper = lanes >> half
        upper <<= width
        lanes &= (1 << half) - 1
        lanes |= upper
        width *= 2
        lanes = lanes.astype(_unsigned(width), copy=False)
    size = width // _BYTE
    if size == lanes.itemsize:
        return lanes
    return np.ndarray(len(lanes), f"V{size}", lanes, strides=lanes.strides).copy()


def unpacked_run(run: memoryview, width: int, count: int) -> NDArray[Any]:
    """The first `count` values of what `packed_run` made, at a width that is not a tight one."""
    if not count:
        return np.empty(0, np.uint8)
    header, start = read_varint(run, 0)
    if not header & 1 or header >> 1 != -(-count // _GROUP) or width not in _ALIGNED_WIDTHS:
        raise ValueError(f"a page is not one bit-packed run of {count} values")
    lanes = np.frombuffer(run[start:], _unsigned(width))
    if width == 1:
        return np.unpackbits(lanes, count=count, bitorder="little")
    held = _BYTE
    while held > width:  # split each byte into two
        held //= 2
        pairs = lanes.astype(_unsigned(2 * _BYTE))
        pairs |= pairs << _BYTE - held
        lanes = pairs.view(np.uint8)
        lanes &= (1 << held) - 1
    return lanes[:count]


def repeated_runs(values: NDArray[Any], repeats: NDArray[Any], width: int) -> NDArray[np.uint8]:
    """A run for each value, of the length that `repeats` gives it."""
    values, repeats = values[repeats > 0], repeats[repeats > 0].astype(np.int64)
    remaining = repeats[:, None] << 1 >> VARINT_BITS * np.arange(_LONGEST_VARINT)
    header = remaining % VARINT_MORE | np.where(remaining >= VARINT_MORE, VARINT_MORE, 0)
    content = values[:, None].astype(np.int64) >> np.arange(0, width, _BYTE)
    is_written = np.hstack([remaining > 0, np.ones(content.shape, bool)])
    return np.asarray(np.hstack([header, content])[is_written], np.uint8)


LENGTH_BYTES = 4
#: The definition levels of an optional list of optional items.
_EMPTY_LIST, LISTED_ITEM = 1, 3


class Dictionary(NamedTuple):
    size: int
    page: bytes


class Encoded(NamedTuple):
    #: Rows or, in a column of lists, items and empty lists.
    entries: int
    #: The buffers that make the data page.
    page: list[Any]
    dictionary: Dictionary | None = None
    nulls: int = 0
    #: The lowest and highest number. They let a reader go straight to one game.
    extent: tuple[int, int] | None = None


def _with_length(*buffers: Any) -> bytes:
    data = b"".join(buffers)
    return len(data).to_bytes(LENGTH_BYTES, "little") + data


@functools.lru_cache
def dictionary_of(texts: tuple[str, ...]) -> Dictionary:
    return Dictionary(len(texts), b"".join(_with_length(text.encode()) for text in texts))


def as_plain(values: NDArray[Any]) -> Encoded:
    """Values that already have their column's type."""
    if values.dtype == bool:
        return Encoded(len(values), [np.packbits(values, bitorder="little")])
    extent = (int(values.min()), int(values.max())) if values.dtype.kind == "i" else None
    return Encoded(len(values), [values.astype(values.dtype.newbyteorder("<"))], extent=extent)


def as_names(places: NDArray[Any], dictionary: Dictionary) -> Encoded:
    width = width_for(dictionary.size)
    return Encoded(len(places), [bytes([width]), *packed_run(places, width)], dictionary)


def as_numbers(
    values: NDArray[Any], size: int, repeats: NDArray[Any] | None = None, tight: bool = False
) -> Encoded:
    """Integers for a column of `size` bytes each. They usually span a narrow range.

    With `repeats`, each value stands for that many rows. `tight` suits values with few patterns.
    """
    if not len(values):
        return as_names(values, Dictionary(1, bytes(size)))
    lowest, highest = int(values.min()), int(values.max())
    if highest - lowest >= MOST_DISTINCT:
        return as_plain(values.astype(f"i{size}").repeat(1 if repeats is None else repeats))
    numbers = np.arange(lowest, highest + 1, dtype=f"<i{size}")
    width = width_for(len(numbers), tight)
    if repeats is None:
        entries, runs = len(values), packed_run(values, width, lowest)
    else:
        entries, runs = int(repeats.sum()), [repeated_runs(values - lowest, repeats, width)]
    dictionary = Dictionary(len(numbers), numbers.tobytes())
    return Encoded(entries, [bytes([width]), *runs], dictionary, extent=(lowest, highest))


def as_floats(values: NDArray[np.int16]) -> Encoded:
    """Short integers for a column of float32. Only their dictionary needs converting."""
    numbers = as_numbers(values, np.dtype("<i4").itemsize)
    assert numbers.dictionary is not None
    floats = np.frombuffer(numbers.dictionary.page, "<i4").astype("<f4")
    return numbers._replace(dictionary=Dictionary(len(floats), floats.tobytes()), extent=None)


def with_nulls(values: Encoded, present: NDArray[Any]) -> Encoded:
    """Add nulls. `present` has a flag for each row, and `values` a value for each set flag."""
    page = [_with_length(*packed_run(present, 1)), *values.page]
    return values._replace(entries=len(present), page=page, nulls=len(present) - values.entries)


def in_lists(items: Encoded, lengths: NDArray[Any]) -> Encoded:
    spans = np.maximum(lengths, 1)
    entries, starts = int(spans.sum()), spans.cumsum() - spans
    continues = np.ones(entries, np.uint8)
    continues[starts] = 0
    depths = np.full(entries, LISTED_ITEM, np.uint8)
    depths[starts[lengths == 0]] = _EMPTY_LIST
    levels = packed_run(continues, 1), packed_run(depths, LISTED_ITEM.bit_length())
    page = [*(_with_length(*each) for each in levels), *items.page]
    return items._replace(entries=entries, page=page, nulls=entries - items.entries)


def in_full_lists(items: Encoded, lengths: Sequence[NDArray[Any]]) -> Encoded:
    """Lists within lists, none optional or empty. `lengths` has each level's, outermost first."""
    depth, starts = len(lengths), None
    continues = np.full(items.entries, depth, np.uint8)
    for level in reversed(range(depth)):
        firsts = lengths[level].cumsum() - lengths[level]
        starts = firsts if starts is None else starts[firsts]
        continues[starts] = level
    width = depth.bit_length()
    depths = repeated_runs(np.array([depth]), np.array([items.entries]), width)
    page = [_with_length(*packed_run(continues, width)), _with_length(depths), *items.page]
    return items._replace(page=page, extent=None)

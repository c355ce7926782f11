"""One row group's worth of a column, as the contents of its pages."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim.store.parquet.packing import MOST_DISTINCT, packed_run, repeated_runs, width_for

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
    """`present` has a flag for each row, and `values` a value for each flag that is set."""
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

"""Small whole numbers as Parquet's runs: bit-packed, or one value repeated."""

from typing import Any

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

"""Small whole numbers as Parquet's runs: bit-packed, or one value repeated."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim.store.parquet.thrift import VARINT_BITS, VARINT_MORE, varint

_BYTE = 8
_GROUP = 8  # bit-packed values come in eights
#: zstd finds patterns only in whole bytes, so a small value never straddles two. It finds few in
#: larger values, which are packed as tightly as `_packed` can.
_WIDTHS = (1, 2, 4, 8, 10, 12, 14, 16, 32)
_LONGEST_VARINT = 5


def width_for(distinct: int) -> int:
    return next(width for width in _WIDTHS if distinct <= 1 << width)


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


def repeated_runs(values: NDArray[Any], repeats: NDArray[Any], width: int) -> NDArray[np.uint8]:
    """A run for each value, of the length that `repeats` gives it."""
    values, repeats = values[repeats > 0], repeats[repeats > 0].astype(np.int64)
    remaining = repeats[:, None] << 1 >> VARINT_BITS * np.arange(_LONGEST_VARINT)
    header = remaining % VARINT_MORE | np.where(remaining >= VARINT_MORE, VARINT_MORE, 0)
    content = values[:, None].astype(np.int64) >> np.arange(0, width, _BYTE)
    is_written = np.hstack([remaining > 0, np.ones(content.shape, bool)])
    return np.hstack([header, content])[is_written].astype(np.uint8)

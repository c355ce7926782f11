"""Up to eight small counts, one to a byte of an integer, so that one running sum follows them all.

The sum may wrap, and a count may borrow from the next, so long as each ends from 0 to 255.
"""

import numpy as np

from mtsim.analysis.stats.intervals import Array

_COUNTERS = np.dtype("<i8")
#: By counter: what adds one to it.
ONE_MORE = np.eye(_COUNTERS.itemsize, dtype=np.uint8).view(_COUNTERS).ravel()


def running_sum(changes: Array) -> Array:
    """The sum before each change, and last of them all."""
    sums = np.empty(len(changes) + 1, changes.dtype)
    sums[0] = 0
    np.cumsum(changes, out=sums[1:])
    return sums


def separate(counters: Array, count: int) -> Array:
    """By counter, and then as given."""
    as_bytes = counters.astype(_COUNTERS, copy=False).view(np.uint8)
    return as_bytes.reshape(-1, _COUNTERS.itemsize).T[:count].astype(np.int16, order="C")

"""From the arrays that compiled code has filled to polars' columns."""

import numpy as np
import polars as pl
import pyarrow as pa

from mtsim.datasets.log_rows import Array
from mtsim.rules.tiles import NONE


def as_optional(values: Array) -> pa.Array:
    """With a null for each NONE."""
    return pa.array(values.astype(np.int64), mask=values == NONE)


def as_lists(items: pa.Array, lengths: Array) -> pl.Series:
    return pl.Series(pa.LargeListArray.from_arrays(np.append(0, lengths.cumsum()), items))


def as_vectors(numbers: Array, size: int) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(numbers, size)

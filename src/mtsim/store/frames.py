"""The tables as polars sees them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from mtsim._util.deferred import pl, pq
from mtsim._util.errors import RunError
from mtsim.store.parquet.reading import Decoded
from mtsim.store.schemas import NAME, NUMBER, SCHEMAS

_MOST_ROWS = 2**32 - 1  # in the default build of polars


def frame_schema(table: str, wide: bool = False) -> pl.Schema:
    kinds = {
        NUMBER: pl.Int64() if wide else pl.Int32(),
        NAME: pl.String(),
        pa.list_(NAME): pl.List(pl.String),
        pa.int64(): pl.Int64(),
        pa.float64(): pl.Float64(),
        pa.bool_(): pl.Boolean(),
    }
    return pl.Schema({field.name: kinds[field.type] for field in SCHEMAS[table]})


def scan_files(table: str, files: Sequence[Path], wide: bool) -> pl.LazyFrame:
    """Scan one table's files.

    If `wide`, every integer has 64 bits. A cast after the scan would keep filters out of it.
    """
    rows = pl.scan_parquet(
        list(files),
        glob=False,
        hive_partitioning=False,
        schema=frame_schema(table, wide),
        cast_options=pl.ScanCastOptions(integer_cast="upcast"),
        missing_columns="insert" if table == "games" else "raise",
    )
    # Formats 1 and 2 have no teams.
    return rows.with_columns(pl.col("team").fill_null(pl.col("seat"))) if table == "games" else rows


def check_row_count(files: Sequence[Path]) -> None:
    """Refuse a table that is too long for this build of polars."""
    rows = sum(pq.read_metadata(file).num_rows for file in files)
    if rows > _MOST_ROWS and pl.get_index_type() == pl.UInt32:
        raise RunError(
            f"{files[0].parent} has {rows:,} rows, and this build of polars takes at most "
            f"{_MOST_ROWS:,}. Read its files one at a time or with DuckDB, or run: "
            "pip install 'polars[rt64]'"
        )


def games_between(rows: pl.LazyFrame, start: int, stop: int) -> pl.LazyFrame:
    return rows.filter(pl.col("game").is_between(start, stop, "left"))


def decoded(column: pl.Series, is_optional: bool, names: Sequence[str]) -> Decoded:
    """The column as store.parquet.reading would give it."""
    present = lengths = None
    if column.dtype == pl.List:
        lengths = column.list.len().to_numpy().astype(np.int64)
        column = column.explode().drop_nulls()
    elif is_optional:
        present, column = column.is_not_null().to_numpy(), column.drop_nulls()
    elif column.null_count():
        raise ValueError(f"{column.name} has a null")
    values = column.cast(pl.Enum(names)).to_physical() if names else column
    return Decoded(values.to_numpy(), present, lengths)

"""The tables as polars sees them."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa

from mtsim.store.schemas import NAME, NUMBER, SCHEMAS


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
    """If `wide`, every integer has 64 bits. A cast after the scan would keep filters out of it."""
    return pl.scan_parquet(
        list(files),
        glob=False,
        hive_partitioning=False,
        schema=frame_schema(table, wide),
        cast_options=pl.ScanCastOptions(integer_cast="upcast"),
    )

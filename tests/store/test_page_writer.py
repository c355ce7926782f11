"""Every way of writing a page, as other programs read it back."""

import duckdb
import fastparquet
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mtsim.store.parquet.encoding import as_numbers, with_nulls
from mtsim.store.parquet.writing import PageWriter

ROWS = 1003  # not a whole number of eights


def written(path, column, nullable):
    with path.open("wb") as file:
        writer = PageWriter(file, pa.schema([pa.field("x", pa.int32(), nullable)]))
        writer.write_group([column], column.entries)
        writer.finish({"mtsim": ""})
    return path


def assert_all_read(path, expected):
    assert pq.read_table(path)["x"].to_pylist() == expected
    assert pl.read_parquet(path)["x"].to_list() == expected
    assert duckdb.read_parquet(str(path)).pl()["x"].to_list() == expected
    with path.open("rb") as file:
        read = fastparquet.ParquetFile(file).to_pandas()["x"].astype(object)
    assert read.where(read.notna(), None).tolist() == expected


@pytest.mark.parametrize("lowest", [-1, 0, 300])
@pytest.mark.parametrize("span", [1, 2, 3, 16, 17, 256, 257, 4096, 4097, 65536, 65537])
def test_numbers_of_every_width(tmp_path, lowest, span):
    values = lowest + np.random.default_rng(span).integers(span, size=ROWS, dtype=np.int32)
    values[:2] = lowest, lowest + span - 1
    assert_all_read(written(tmp_path / "x", as_numbers(values, 4), False), values.tolist())


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_nulls(tmp_path, share):
    present = np.random.default_rng(1).random(ROWS) < share
    column = with_nulls(as_numbers(np.flatnonzero(present), 4), present)
    expected = [row if flag else None for row, flag in enumerate(present)]
    assert_all_read(written(tmp_path / "x", column, True), expected)


@pytest.mark.parametrize("highest", [8, 9, 200, 700])
def test_runs_of_one_value(tmp_path, highest):
    values, repeats = np.array([8, highest, 8, 8, highest]), np.array([1, 63, 0, 64, 8192])
    path = written(tmp_path / "x", as_numbers(values, 4, repeats), False)
    assert_all_read(path, values.repeat(repeats).tolist())

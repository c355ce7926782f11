"""Every way of writing a page, as other programs read it back."""

import duckdb
import fastparquet
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mtsim.store.checksums import read_footer
from mtsim.store.parquet.encoding import as_numbers, with_nulls
from mtsim.store.parquet.page_writer import PageWriter
from mtsim.store.parquet.reading import read_groups

ROWS = 1003  # not a whole number of eights


def schema(nullable):
    return pa.schema([pa.field("x", pa.int32(), nullable)])


def read_back(path, nullable):
    with path.open("rb") as file:
        [group] = read_groups(file, read_footer(file), schema(nullable), {"x": ()})
    return group["x"]


def written(path, column, nullable):
    with path.open("wb") as file:
        writer = PageWriter(file, schema(nullable))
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


@pytest.mark.parametrize(("lowest", "tight"), [(-1, True), (0, False), (300, False)])
@pytest.mark.parametrize("span", [1, 2, 3, 16, 17, 256, 257, 4096, 4097, 65536, 65537])
def test_numbers_of_every_width(tmp_path, lowest, tight, span):
    values = lowest + np.random.default_rng(span).integers(span, size=ROWS, dtype=np.int32)
    values[:2] = lowest, lowest + span - 1
    path = written(tmp_path / "x", as_numbers(values, 4, tight=tight), False)
    assert_all_read(path, values.tolist())
    if not tight:
        assert read_back(path, False).values.tolist() == values.tolist()


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_nulls(tmp_path, share):
    present = np.random.default_rng(1).random(ROWS) < share
    column = with_nulls(as_numbers(np.flatnonzero(present), 4), present)
    expected = [row if flag else None for row, flag in enumerate(present)]
    assert_all_read(written(tmp_path / "x", column, True), expected)
    values, flags, _ = read_back(tmp_path / "x", True)
    assert (values.tolist(), flags.tolist()) == (np.flatnonzero(present).tolist(), present.tolist())


@pytest.mark.parametrize("highest", [8, 9, 200, 700])
def test_runs_of_one_value(tmp_path, highest):
    values, repeats = np.array([8, highest, 8, 8, highest]), np.array([1, 63, 0, 64, 8192])
    path = written(tmp_path / "x", as_numbers(values, 4, repeats), False)
    assert_all_read(path, values.repeat(repeats).tolist())

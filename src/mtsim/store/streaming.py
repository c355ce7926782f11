"""Reading a table's file in little memory, a few games at a time."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from mtsim.store.frames import frame_schema

_ROWS_A_READ = 1 << 15


def in_whole_games(table: str, path: Path) -> Iterator[pl.DataFrame]:
    """The file's rows in order, as a `Run` gives them. No game is split between two frames."""
    schema = frame_schema(table, wide=True)
    held = pl.DataFrame(schema=schema)
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(_ROWS_A_READ, use_threads=False):
            rows = held.vstack(pl.DataFrame(batch).cast(schema))
            unfinished = rows["game"].search_sorted(rows["game"].item(-1), "left")
            held = rows[unfinished:]
            if unfinished:
                yield rows[:unfinished].rechunk()
    if held.height:
        yield held

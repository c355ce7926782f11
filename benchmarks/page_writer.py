"""The cost of writing the turn log with mtsim's page writer, and with pyarrow at its best.

    python benchmarks/page_writer.py

Both write the same games to memory. mtsim starts from the engine's columns. pyarrow is handed a
finished table, so its time leaves out making one.
"""

import io
import time

import pyarrow as pa
import pyarrow.parquet as pq
import typer
from measuring import Results

import mtsim
from mtsim.game.config import read_config
from mtsim.game.match import Match
from mtsim.store.chunk_files import turn_column
from mtsim.store.layout import TABLES
from mtsim.store.parquet.page_writer import PageWriter
from mtsim.store.schemas import NAME, SCHEMAS

GAMES = 400  # as many as fit in one row group
SCHEMA = SCHEMAS["turns"]
NAMES = [field.name for field in SCHEMA if field.type == NAME]
#: Only encodings that pandas, polars, DuckDB and fastparquet all read.
ARROW_SETTINGS = {
    "pyarrow, dictionaries": {"use_dictionary": True},
    "pyarrow, plain numbers": {"use_dictionary": NAMES},
}


def played_log():
    config = read_config(["greedy"], 4, 1, "deluxe", None)
    config.prepare()
    match = Match([config], TABLES)
    next(match.play(0, GAMES), None)
    return match.log, match.batch.next_game


def by_mtsim(log):
    file = io.BytesIO()
    writer = PageWriter(file, SCHEMA)
    writer.write_group(
        (turn_column(log, field, mtsim.Rules().words) for field in SCHEMA), log.turns.rows
    )
    writer.finish({"mtsim": ""})
    return file.getvalue()


def by_arrow(table, settings):
    file = pa.BufferOutputStream()
    quick = {"write_statistics": ["game"], "write_batch_size": 1 << 16, "store_schema": False}
    pq.write_table(table, file, compression="zstd", compression_level=1, **quick, **settings)
    return file.getvalue()


def main(passes: int = 9):
    log, games = played_log()
    table = pq.read_table(pa.BufferReader(by_mtsim(log)), read_dictionary=NAMES).combine_chunks()
    writers = {"mtsim": lambda: by_mtsim(log)}
    for name, settings in ARROW_SETTINGS.items():
        writers[name] = lambda settings=settings: by_arrow(table, settings)
    seconds, sizes = {name: [] for name in writers}, {}
    for _ in range(passes):
        for name, write in writers.items():
            began = time.process_time()
            sizes[name] = len(write())
            seconds[name].append(time.process_time() - began)
    results = Results("Writer", "Microseconds a game", "kB a game")
    for name, times in seconds.items():
        results.add(name, f"{min(times) / games * 1e6:.0f}", f"{sizes[name] / games / 1000:.1f}")
    results.show()


if __name__ == "__main__":
    typer.run(main)

"""Writing the engine's columns to the three tables."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from mtsim.rules.actions import ACTION_NAMES
from mtsim.rules.tiles import MEXICAN, NONE, TILE_CODES, TILES
from mtsim.store.checksums import BLANK, seal
from mtsim.store.flat_parquet import Column, FlatWriter, Names
from mtsim.store.layout import MEXICAN_IN_LOG, STAMP, Chunk, stamp
from mtsim.store.schemas import NAME, SCHEMAS

_TILE_INDEX = np.zeros(TILE_CODES, np.int32)
_TILE_INDEX[list(TILES)] = range(len(TILES))
_SHORT_TILE_INDEX = _TILE_INDEX.astype(np.int16)


def _strings(texts: Sequence[str]) -> Any:
    # pa.array would import pandas, which workers have no other use for.
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    return pa.StringArray.from_buffers(len(texts), *buffers)


_TILE_TEXTS = [str(tile) for tile in TILES.values()]
_TILE_NAMES = _strings(_TILE_TEXTS)
_TILE_DICTIONARY, _ACTION_DICTIONARY = Names(_TILE_TEXTS), Names(ACTION_NAMES)


def _numbers(column: Any, rows: int) -> NDArray[Any]:
    return np.ctypeslib.as_array(column)[:rows]


def _without_copying(values: NDArray[Any]) -> Any:
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _names(indices: NDArray[Any], dictionary: Any) -> Any:
    return pa.DictionaryArray.from_arrays(_without_copying(indices), dictionary, safe=False)


def _turn_column(turns: Any, field: Any) -> Column:
    values, present = _numbers(getattr(turns, field.name), turns.rows), None
    if field.nullable:
        present = values != NONE
        values = values.take(np.flatnonzero(present))
    if field.name == "action":
        return Column(values, present, _ACTION_DICTIONARY)
    if field.type == NAME:
        return Column(_SHORT_TILE_INDEX.take(values), present, _TILE_DICTIONARY)
    if field.name == "train":
        values += (values == MEXICAN) * np.int16(MEXICAN_IN_LOG - MEXICAN)
    return Column(values, present)


class ChunkWriter:
    """Writes one chunk's files, a row group at a time, under temporary names."""

    def __init__(self, paths: dict[str, Path], run_id: str, labels: Sequence[str]) -> None:
        self._run_id = run_id
        distinct = list(dict.fromkeys(labels))
        self._labels = _strings(distinct)
        self._label_of_entrant = np.array([distinct.index(label) for label in labels], np.int32)
        self._files = {table: path.open("w+b") for table, path in paths.items()}
        by_arrow = dict(self._files)
        turns = by_arrow.pop("turns", None)
        self._turns = FlatWriter(turns, SCHEMAS["turns"]) if turns else None
        self._writers = {table: _open(file, table) for table, file in by_arrow.items()}

    def append(self, log: Any) -> None:
        """`log` is an tournament.match.columns.Log."""
        if not log.games.rows:
            return
        for table, writer in self._writers.items():
            arrays = [self._array(getattr(log, table), field.name) for field in SCHEMAS[table]]
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=SCHEMAS[table]))
        if self._turns:
            columns = [_turn_column(log.turns, field) for field in SCHEMAS["turns"]]
            self._turns.write_group(columns, log.turns.rows)

    def finish(self, chunk: Chunk) -> None:
        for table, writer in self._writers.items():
            writer.add_key_value_metadata({STAMP: stamp(self._run_id, table, chunk) + BLANK})
            writer.close()
        if self._turns:
            self._turns.finish({STAMP: stamp(self._run_id, "turns", chunk) + BLANK})
        for file in self._files.values():
            seal(file)
            file.flush()
            os.fsync(file.fileno())

    def close(self) -> None:
        for each in (*self._writers.values(), *self._files.values()):
            with contextlib.suppress(OSError):  # the error that led here is the one to report
                each.close()
        for writer in self._writers.values():
            writer.is_open = False

    def _array(self, columns: Any, name: str) -> Any:
        rows = columns.rows
        if name == "strategy":
            return _names(self._label_of_entrant[_numbers(columns.entrant, rows)], self._labels)
        if name in ("dealt", "left"):
            offsets = _numbers(getattr(columns, name).offsets, rows + 1)
            tiles = _TILE_INDEX.take(_numbers(getattr(columns, name).tiles, offsets[-1]))
            return pa.ListArray.from_arrays(_without_copying(offsets), _names(tiles, _TILE_NAMES))
        values = _numbers(getattr(columns, name), rows)
        if name == "went_out":
            bits = pa.py_buffer(np.packbits(values, bitorder="little"))
            return pa.Array.from_buffers(pa.bool_(), rows, [None, bits])
        return _without_copying(values)


def _open(file: Any, table: str) -> Any:
    schema = SCHEMAS[table]
    # DELTA_BINARY_PACKED is a little smaller, but fastparquet silently misreads it.
    repetitive = [field.name for field in schema if field.name != "game"]
    return pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=[*repetitive, "dealt.list.element", "left.list.element"],
        data_page_version="1.0",  # fastparquet cannot read lists from later pages
        write_statistics=["game"],
        write_batch_size=1 << 16,
        store_schema=False,
    )

"""Writing the engine's columns to the three tables."""

import contextlib
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mtsim.rules.tiles import ACTION_NAMES
from mtsim.store.checksums import BLANK, seal
from mtsim.store.layout import STAMP, TABLES, Chunk, stamp
from mtsim.store.manifest import Manifest
from mtsim.store.parquet.encoding import (
    Encoded,
    as_names,
    as_numbers,
    as_plain,
    dictionary_of,
    in_lists,
    with_nulls,
)
from mtsim.store.parquet.page_writer import PageWriter
from mtsim.store.parquet.reading import Decoded
from mtsim.store.schemas import NAME, TILE_PLACES, tile_names

_ACTION_DICTIONARY = dictionary_of(ACTION_NAMES)
_SPARE_BYTES = 16 << 20


def _first(column: Any, rows: int) -> NDArray[Any]:
    return np.ctypeslib.as_array(column)[:rows]


def logged(columns: Any, name: str) -> Decoded:
    """A column of one of the log's tables, with no copy where it can."""
    column = getattr(columns, name)
    if hasattr(column, "offsets"):
        offsets = _first(column.offsets, columns.rows + 1)
        places = TILE_PLACES.take(_first(column.tiles, offsets[-1]))
        return Decoded(places, lengths=np.diff(offsets))
    if name == "far":
        return Decoded(_first(column, columns.train.count), _presence(columns.train, columns.rows))
    if hasattr(column, "values"):
        return Decoded(_first(column.values, column.count), _presence(column, columns.rows))
    return Decoded(_first(column, columns.rows))


def turn_column(log: Any, field: Any, words: Iterable[str]) -> Encoded:
    if field.name in ("game", "round"):
        opens_a_round = logged(log.rounds, "seat").values == 0
        values = logged(log.rounds, field.name).values[opens_a_round]
        steps = logged(log.rounds, "steps").values[opens_a_round]
        return as_numbers(values, field.type.byte_width, steps)
    values, present, _ = logged(log.turns, field.name)
    encoded = _turn_values(values, field, words)
    return encoded if present is None else with_nulls(encoded, present)


def _presence(column: Any, rows: int) -> NDArray[Any]:
    if hasattr(column, "present"):
        return _first(column.present, rows)
    flags = np.zeros(rows, np.uint8)
    flags[_first(column.filled, column.count)] = 1
    return flags


def _tile_dictionary(words: Iterable[str]) -> Any:
    return dictionary_of(tile_names(tuple(words)))


def _turn_values(values: NDArray[Any], field: Any, words: Iterable[str]) -> Encoded:
    if field.type == NAME:
        return as_names(
            values, _ACTION_DICTIONARY if field.name == "action" else _tile_dictionary(words)
        )
    if field.name in ("train", "target", "direction"):
        values = values.view(np.int8)
    return as_numbers(values, field.type.byte_width, tight=field.name == "hand_points")


def _start_saving(file: BinaryIO, start: int) -> None:
    """Have the disk work while play goes on, so that the last fsync has little to wait for."""
    if sys.platform == "linux":  # where this advice starts the writing, and drops no unsaved page
        with contextlib.suppress(OSError):
            os.posix_fadvise(file.fileno(), start, 0, os.POSIX_FADV_DONTNEED)


class ChunkWriter:
    """Writes one chunk's files, a row group at a time, under temporary names."""

    def __init__(self, paths: dict[str, Path], manifest: Manifest) -> None:
        # Once glibc has freed a block this large it reuses smaller ones, which saves page faults.
        np.empty(_SPARE_BYTES, np.uint8)
        self._run_id, self._schemas = manifest.run_id, manifest.schemas
        self._words, labels = manifest.rules.words, [each.label for each in manifest.entrants]
        distinct = list(dict.fromkeys(labels))
        self._labels = dictionary_of(tuple(distinct))
        self._label_of_entrant = np.array([distinct.index(label) for label in labels], np.uint16)
        self._files = {table: path.open("w+b") for table, path in paths.items()}
        self._writers = {
            table: PageWriter(self._files[table], self._schemas[table]) for table in paths
        }

    def append(self, log: Any, tables: Sequence[str] = TABLES) -> None:
        """Write the rows of a `game.log_columns.Log`, to any of `tables` that are kept."""
        for table, writer in self._writers.items():
            if table not in tables or not getattr(log, table).rows:
                continue
            start = self._files[table].tell()
            columns = (self._column(log, table, field) for field in self._schemas[table])
            writer.write_group(columns, getattr(log, table).rows)
            _start_saving(self._files[table], start)

    def attach(self, table: str, key: str, content: bytes) -> None:
        self._writers[table].attach(key, content)

    def finish(self, chunk: Chunk) -> None:
        for table, file in self._files.items():
            self._writers[table].finish({STAMP: stamp(self._run_id, table, chunk) + BLANK})
            seal(file)
            file.flush()
            os.fsync(file.fileno())

    def close(self) -> None:
        for file in self._files.values():
            with contextlib.suppress(OSError):  # the error that led here is the one to report
                file.close()

    def _column(self, log: Any, table: str, field: Any) -> Encoded:
        if table == "turns":
            return turn_column(log, field, self._words)
        columns, name = getattr(log, table), field.name
        if name == "strategy":
            entrants = logged(columns, "entrant").values
            return as_names(self._label_of_entrant.take(entrants), self._labels)
        values, _, lengths = logged(columns, name)
        if lengths is not None:
            return in_lists(as_names(values, _tile_dictionary(self._words)), lengths)
        if name == "went_out":
            return as_plain(values.astype(bool))
        if name == "win" or (table, name) == ("games", "game"):
            return as_plain(values)
        return as_numbers(values, field.type.byte_width)

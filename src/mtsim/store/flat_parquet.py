"""A Parquet writer for flat tables of small integers and names, which is what the turn log is.

Arrow's writer hashes or run-length codes every value, and on that log costs five times as much as
playing the games. Here each value is a whole byte or two that indexes its column's dictionary, so
NumPy makes a page in a few passes and zstd does the rest. Numbered fields are those of the Parquet
format's parquet.thrift.
"""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mtsim.base.version import __version__
from mtsim.store.thrift import Fields, Long, encode, varint

_MAGIC, _FORMAT_VERSION, _LENGTH_BYTES = b"PAR1", 1, 4
_INT32, _INT64, _BYTE_ARRAY = 1, 2, 6
_REQUIRED, _OPTIONAL, _UTF8 = 0, 1, 0
_PLAIN, _RLE, _RLE_DICTIONARY = 0, 3, 8
_DATA_PAGE, _DICTIONARY_PAGE = 0, 2
_ZSTD, _ZSTD_LEVEL = 6, 1
_CREATED_BY = f"mtsim version {__version__} (build {__version__})"
_GROUP = 8  # bit-packed values come in eights


class Column(NamedTuple):
    """One row group's worth of a column."""

    #: Only those that are present. With `names`, places in that dictionary.
    values: NDArray[Any]
    present: NDArray[np.bool_] | None = None
    names: "Names | None" = None


class Names:
    """A dictionary of strings."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.count = len(texts)
        self.page = b"".join(_with_length(text.encode()) for text in texts)


def _with_length(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_BYTES, "little") + data


def _run_header(values: int) -> bytes:
    """Begins one bit-packed run of that many values."""
    return varint(-(-values // _GROUP) << 1 | 1)


def _physical_type(field: Any) -> int:
    return {pa.int32(): _INT32, pa.int64(): _INT64}.get(field.type, _BYTE_ARRAY)


def _schema_element(field: Any) -> Fields:
    kind, repetition = _physical_type(field), _OPTIONAL if field.nullable else _REQUIRED
    element: dict[int, Any] = {1: kind, 3: repetition, 4: field.name.encode()}
    return element | {6: _UTF8, 10: {1: {}}} if kind == _BYTE_ARRAY else element


def _data_page(column: Column, lowest: int, distinct: int) -> bytes:
    index_type = np.min_scalar_type(distinct - 1).newbyteorder("<")
    count = len(column.values)
    indices = np.zeros(count + -count % _GROUP, index_type)
    np.subtract(column.values, lowest, out=indices[:count], casting="unsafe")
    levels = b""
    if column.present is not None:
        bits = np.packbits(column.present, bitorder="little").tobytes()
        levels = _with_length(_run_header(len(column.present)) + bits)
    width = bytes([np.iinfo(index_type).bits])
    return b"".join([levels, width, _run_header(count) if count else b"", indices.data])


class FlatWriter:
    """Integer columns must each span a narrow range within a row group."""

    def __init__(self, file: BinaryIO, schema: Any) -> None:
        self._file, self._schema = file, schema
        self._codec = pa.Codec("zstd", _ZSTD_LEVEL)
        self._groups: list[Fields] = []
        self._rows = self._raw_bytes = 0
        file.write(_MAGIC)

    def write_group(self, columns: Sequence[Column], rows: int) -> None:
        raw_before = self._raw_bytes
        chunks = [
            self._write_column(*pair, rows) for pair in zip(self._schema, columns, strict=True)
        ]
        self._groups.append({1: chunks, 2: Long(self._raw_bytes - raw_before), 3: Long(rows)})
        self._rows += rows

    def finish(self, metadata: Mapping[str, str]) -> None:
        root: Fields = {4: b"schema", 5: len(self._schema)}
        footer = encode(
            {
                1: _FORMAT_VERSION,
                2: [root, *map(_schema_element, self._schema)],
                3: Long(self._rows),
                4: self._groups,
                5: [{1: key.encode(), 2: value.encode()} for key, value in metadata.items()],
                6: _CREATED_BY.encode(),
                7: [{1: {}}] * len(self._schema),  # statistics follow each type's usual order
            }
        )
        self._file.write(footer + len(footer).to_bytes(_LENGTH_BYTES, "little") + _MAGIC)

    def _write_column(self, field: Any, column: Column, rows: int) -> Fields:
        start, raw_before = self._file.tell(), self._raw_bytes
        statistics: dict[int, Any] = {3: Long(rows - len(column.values))}
        if column.names:
            lowest, distinct, dictionary = 0, column.names.count, column.names.page
        else:
            values = column.values if len(column.values) else np.zeros(1, int)
            lowest, highest = int(values.min()), int(values.max())
            numbers = np.arange(lowest, highest + 1, dtype=f"<i{field.type.byte_width}")
            distinct, dictionary = len(numbers), numbers.tobytes()
            if len(column.values):  # they let a reader go straight to one game
                statistics |= {5: numbers[-1:].tobytes(), 6: numbers[:1].tobytes()}
        self._write_page(_DICTIONARY_PAGE, {7: {1: distinct, 2: _PLAIN}}, dictionary)
        data_start, header = self._file.tell(), {1: rows, 2: _RLE_DICTIONARY, 3: _RLE, 4: _RLE}
        self._write_page(_DATA_PAGE, {5: header}, _data_page(column, lowest, distinct))
        description: Fields = {
            1: _physical_type(field),
            2: [_PLAIN, _RLE, _RLE_DICTIONARY],
            3: [field.name.encode()],
            4: _ZSTD,
            5: Long(rows),
            6: Long(self._raw_bytes - raw_before),
            7: Long(self._file.tell() - start),
            9: Long(data_start),
            11: Long(start),
            12: statistics,
        }
        return {2: Long(0), 3: description}  # file_offset is 0 when only the footer describes it

    def _write_page(self, kind: int, details: Fields, content: bytes) -> None:
        packed = self._codec.compress(content)
        header = encode({1: kind, 2: len(content), 3: len(packed), **details})
        self._file.write(header)
        self._file.write(packed)
        self._raw_bytes += len(header) + len(content)

"""A Parquet file from encoded columns: page headers, row groups and the footer."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

import pyarrow as pa

from mtsim._util import __version__
from mtsim.store.parquet import thrift
from mtsim.store.parquet.encoding import LENGTH_BYTES, Encoded
from mtsim.store.parquet.thrift import Fields, Long, encode

_MAGIC, _FORMAT_VERSION = b"PAR1", 1
_ZSTD_LEVEL = 1
#: How the footer of each such file begins to say what made it.
WRITER = "mtsim version"
_CREATED_BY = f"{WRITER} {__version__} (build {__version__})"
_PHYSICAL_TYPES = {
    pa.bool_(): thrift.BOOLEAN,
    pa.int32(): thrift.INT32,
    pa.int64(): thrift.INT64,
    pa.float32(): thrift.FLOAT,
    pa.float64(): thrift.DOUBLE,
}
#: The two levels that the format puts inside a list.
_LIST_GROUP, _LIST_ITEM = b"list", "element"


def _item_of(field: Any) -> Any:
    """The field within a list; None for any other."""
    return field.type.value_field.with_name(_LIST_ITEM) if pa.types.is_nested(field.type) else None


def _path(field: Any) -> list[bytes]:
    item = _item_of(field)
    return [field.name.encode(), *([] if item is None else [_LIST_GROUP, *_path(item)])]


def _physical_type(field: Any) -> int:
    if (item := _item_of(field)) is not None:
        return _physical_type(item)
    return _PHYSICAL_TYPES.get(field.type, thrift.BYTE_ARRAY)


def _schema_elements(field: Any) -> list[Fields]:
    name, repetition = field.name.encode(), thrift.OPTIONAL if field.nullable else thrift.REQUIRED
    text: dict[int, Any] = {6: thrift.UTF8, 10: {1: {}}}
    if (item := _item_of(field)) is not None:
        return [
            {3: repetition, 4: name, 5: 1, 6: thrift.LIST, 10: {3: {}}},
            {3: thrift.REPEATED, 4: _LIST_GROUP, 5: 1},
            *_schema_elements(item),
        ]
    kind = _physical_type(field)
    return [{1: kind, 3: repetition, 4: name, **(text if kind == thrift.BYTE_ARRAY else {})}]


def _statistics(field: Any, column: Encoded) -> Fields:
    if not column.extent:
        return {3: Long(column.nulls)}
    size = field.type.byte_width
    lowest, highest = (end.to_bytes(size, "little", signed=True) for end in column.extent)
    return {3: Long(column.nulls), 5: highest, 6: lowest}


class PageWriter:
    """Writes a Parquet file. Each column of a row group is one page, after its dictionary."""

    def __init__(self, file: BinaryIO, schema: Any) -> None:
        self._file, self._fields = file, list(schema)
        self._codec = pa.Codec("zstd", _ZSTD_LEVEL)
        self._groups: list[Fields] = []
        self._attached: dict[str, list[tuple[int, int, int]]] = {}
        self._rows = self._raw_bytes = 0
        file.write(_MAGIC)

    def write_group(self, columns: Iterable[Encoded], rows: int) -> None:
        raw_before = self._raw_bytes
        chunks = [self._write_column(*pair) for pair in zip(self._fields, columns, strict=True)]
        self._groups.append({1: chunks, 2: Long(self._raw_bytes - raw_before), 3: Long(rows)})
        self._rows += rows

    def attach(self, key: str, content: bytes) -> None:
        """Store bytes between row groups, where other readers do not look.

        The footer's `key` lists each piece's start, its size, and its size before compression.
        """
        packed = self._codec.compress(content)
        self._attached.setdefault(key, []).append((self._file.tell(), len(packed), len(content)))
        self._file.write(packed)

    def finish(self, metadata: Mapping[str, str]) -> None:
        metadata = {key: json.dumps(each) for key, each in self._attached.items()} | {**metadata}
        root: Fields = {4: b"schema", 5: len(self._fields)}
        footer = encode(
            {
                1: _FORMAT_VERSION,
                2: [root, *(each for field in self._fields for each in _schema_elements(field))],
                3: Long(self._rows),
                4: self._groups,
                5: [{1: key.encode(), 2: value.encode()} for key, value in metadata.items()],
                6: _CREATED_BY.encode(),
                7: [{1: {}}] * len(self._fields),  # statistics follow each type's usual order
            }
        )
        self._file.write(footer + len(footer).to_bytes(LENGTH_BYTES, "little") + _MAGIC)

    def _write_column(self, field: Any, column: Encoded) -> Fields:
        start, raw_before = self._file.tell(), self._raw_bytes
        encoding, encodings = thrift.PLAIN, [thrift.PLAIN, thrift.RLE]
        if column.dictionary:
            encoding = thrift.RLE_DICTIONARY
            encodings.append(encoding)
            size, page = column.dictionary
            self._write_page(thrift.DICTIONARY_PAGE, {7: {1: size, 2: thrift.PLAIN}}, page)
        data_start = self._file.tell()
        header: Fields = {1: column.entries, 2: encoding, 3: thrift.RLE, 4: thrift.RLE}
        self._write_page(thrift.DATA_PAGE, {5: header}, b"".join(column.page))
        description: Fields = {
            1: _physical_type(field),
            2: encodings,
            3: _path(field),
            4: thrift.ZSTD,
            5: Long(column.entries),
            6: Long(self._raw_bytes - raw_before),
            7: Long(self._file.tell() - start),
            9: Long(data_start),
            **({11: Long(start)} if column.dictionary else {}),
            12: _statistics(field, column),
        }
        return {2: Long(0), 3: description}  # file_offset is 0 when only the footer describes it

    def _write_page(self, kind: int, details: Fields, content: bytes) -> None:
        packed = self._codec.compress(content)
        header = encode({1: kind, 2: len(content), 3: len(packed), **details})
        self._file.write(header)
        self._file.write(packed)
        self._raw_bytes += len(header) + len(content)

"""Columns of a file from `page_writer`, as narrow arrays. Any other file needs a full reader."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mtsim.store.parquet import thrift
from mtsim.store.parquet.encoding import LENGTH_BYTES, LISTED_ITEM, dictionary_of, unpacked_run
from mtsim.store.parquet.page_writer import WRITER
from mtsim.store.parquet.thrift import decode

_PLAIN_TYPES = {thrift.INT32: "<i4", thrift.INT64: "<i8", thrift.DOUBLE: "<f8"}


class Decoded(NamedTuple):
    #: Without the nulls. Text is a place in a list of names. Integers may be as narrow as a byte.
    values: NDArray[Any]
    #: Of an optional column: whether each row has a value.
    present: NDArray[np.bool_] | None = None
    #: Of a column of lists: how many values each row has.
    lengths: NDArray[Any] | None = None


def is_ours(footer: bytes) -> bool:
    return WRITER.encode() in footer


def read_groups(
    file: BinaryIO, footer: bytes, schema: Any, wanted: Mapping[str, Sequence[str]]
) -> Iterator[dict[str, Decoded]]:
    """Read each row group in turn. `wanted` has each column and, for text, its names."""
    for group in decode(footer)[0][4]:
        described = {chunk[3][3][0].decode(): chunk[3] for chunk in group[1]}
        yield {
            column: _read_column(file, described[column], schema.field(column), names)
            for column, names in wanted.items()
        }


def read_attached(file: BinaryIO, footer: bytes, key: str) -> Iterator[Any]:
    """Each piece that was attached under this key."""
    for pair in decode(footer)[0][5]:
        for start, size, raw_size in json.loads(pair[2]) if pair[1] == key.encode() else ():
            file.seek(start)
            yield pa.decompress(file.read(size), raw_size, "zstd")


def _pages(file: BinaryIO, description: Any) -> Iterator[memoryview]:
    file.seek(description.get(11, description[9]))
    stored, place = file.read(description[7]), 0
    while place < len(stored):
        header, start = decode(stored, place)
        place = start + header[3]
        packed = memoryview(stored)[start:place]
        yield memoryview(pa.decompress(packed, header[2], "zstd")).cast("B")


def _levels(page: memoryview, width: int, count: int) -> tuple[NDArray[Any], memoryview]:
    """The levels with which a page starts, and the rest of it."""
    end = LENGTH_BYTES + int.from_bytes(page[:LENGTH_BYTES], "little")
    return unpacked_run(page[LENGTH_BYTES:end], width, count), page[end:]


def _read_column(file: BinaryIO, description: Any, field: Any, names: Sequence[str]) -> Decoded:
    *dictionary, page = _pages(file, description)
    kind, count, present, lengths = description[1], description[5], None, None
    if pa.types.is_list(field.type):
        continues, page = _levels(page, 1, count)
        depths, page = _levels(page, LISTED_ITEM.bit_length(), count)
        starts = np.flatnonzero(continues == 0)
        lengths = np.diff(starts, append=count) - (depths[starts] != LISTED_ITEM)
        count = int(lengths.sum())
    elif field.nullable:
        flags, page = _levels(page, 1, count)
        present, count = flags.view(bool), int(np.count_nonzero(flags))
    if not dictionary:
        return Decoded(_plain(page, kind, count), present, lengths)
    places = unpacked_run(page[1:], page[0], count)
    if not names:
        return Decoded(_numbers(places, np.frombuffer(dictionary[0], _PLAIN_TYPES[kind])), present)
    if not dictionary_of(tuple(names)).page.startswith(dictionary[0]):  # later formats add names
        raise ValueError(f"{field.name} has unknown names")
    return Decoded(places, present, lengths)


def _plain(page: memoryview, kind: int, count: int) -> NDArray[Any]:
    if kind == thrift.BOOLEAN:
        return np.unpackbits(np.frombuffer(page, np.uint8), count=count, bitorder="little") > 0
    return np.frombuffer(page, _PLAIN_TYPES[kind], count)


def _numbers(places: NDArray[Any], dictionary: NDArray[Any]) -> NDArray[Any]:
    """Look the places up in a dictionary of numbers, which counts up by one from its first."""
    lowest, highest = int(dictionary[0]), int(dictionary[-1])
    if not lowest:
        return places
    narrow = np.min_scalar_type(highest) if lowest > 0 else dictionary.dtype
    return np.asarray(np.add(places, lowest, dtype=narrow, casting="unsafe"))

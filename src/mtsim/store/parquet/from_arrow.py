"""An Arrow table of numbers, labels and lists of numbers as a file, by the page writer.

It may have no null and no empty list. Stored as places in a dictionary, narrow integers take a
fraction of the time that a general writer spends on nested lists of floats.
"""

import base64
from collections.abc import Mapping
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mtsim.store.parquet.encoding import (
    Encoded,
    as_floats,
    as_names,
    as_numbers,
    as_plain,
    dictionary_of,
    in_full_lists,
)
from mtsim.store.parquet.page_writer import PageWriter

#: Under this key, readers find which lists have a fixed size.
_ARROW_SCHEMA = "ARROW:schema"


def write_arrow(file: BinaryIO, table: Any, stored_as: Any, metadata: Mapping[str, str]) -> None:
    """Write the table as a Parquet file.

    In the schema `stored_as`, an integer column may be wider, and one of int16 a float32.
    """
    schema = pa.schema(map(_required, stored_as))
    writer = PageWriter(file, schema)
    if table.num_rows:
        columns = (_encoded(_in_one_piece(table[field.name]), field.type) for field in schema)
        writer.write_group(columns, table.num_rows)
    described = base64.b64encode(schema.serialize()).decode()
    writer.finish({**metadata, _ARROW_SCHEMA: described})


def _in_one_piece(column: Any) -> Any:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _required(field: Any) -> Any:
    kind = field.type
    if pa.types.is_nested(kind):
        kind = pa.list_(_required(kind.value_field), getattr(kind, "list_size", -1))
    return pa.field(field.name, kind, nullable=False)


def _encoded(column: Any, kind: Any) -> Encoded:
    lengths: list[NDArray[Any]] = []
    while pa.types.is_nested(kind):
        lengths.append(pc.list_value_length(column).to_numpy())
        column, kind = column.flatten(), kind.value_type
    return in_full_lists(_flat(column, kind), lengths) if lengths else _flat(column, kind)


def _flat(column: Any, kind: Any) -> Encoded:
    if pa.types.is_float32(kind):
        return as_floats(column.to_numpy())
    if pa.types.is_integer(kind):
        return as_numbers(column.to_numpy(), kind.byte_width)
    if pa.types.is_float64(kind):
        return as_plain(column.to_numpy())
    labels = column.dictionary_encode()
    return as_names(labels.indices.to_numpy(), dictionary_of(tuple(labels.dictionary.to_pylist())))

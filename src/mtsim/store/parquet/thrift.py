"""The little of Thrift's compact protocol that Parquet's page headers and footer need."""

from collections.abc import Sequence
from typing import Any, TypeAlias

BOOLEAN, INT32, INT64, FLOAT, DOUBLE, BYTE_ARRAY = 0, 1, 2, 4, 5, 6
REQUIRED, OPTIONAL, REPEATED = 0, 1, 2
UTF8, LIST = 0, 3
PLAIN, RLE, RLE_DICTIONARY = 0, 3, 8
DATA_PAGE, DICTIONARY_PAGE = 0, 2
ZSTD = 6


_INT32, _INT64, _BINARY, _LIST, _STRUCT = 5, 6, 8, 9, 12
_NIBBLE, _LONG_LIST = 4, 15
VARINT_BITS, VARINT_MORE = 7, 0x80


class Long(int):
    """A 64-bit field. A plain int is a 32-bit one."""


_TYPES: dict[type, int] = {int: _INT32, Long: _INT64, bytes: _BINARY, list: _LIST, dict: _STRUCT}

#: A struct maps field numbers, ascending and under 16 apart, to values. No number is negative.
Fields: TypeAlias = dict[int, "Encodable"]
Encodable: TypeAlias = int | bytes | Fields | Sequence["Encodable"]


def varint(number: int) -> bytes:
    if number < VARINT_MORE:
        return number.to_bytes()
    encoded = bytearray()
    while number >= VARINT_MORE:
        encoded.append(number % VARINT_MORE | VARINT_MORE)
        number >>= VARINT_BITS
    encoded.append(number)
    return bytes(encoded)


def encode(value: Encodable) -> bytes:
    if isinstance(value, int):
        return varint(2 * value)  # the lowest bit is the sign
    if isinstance(value, bytes):
        return varint(len(value)) + value
    return _struct(value) if isinstance(value, dict) else _list(value)


def _struct(fields: Fields) -> bytes:
    encoded, previous = bytearray(), 0
    for number, value in fields.items():
        encoded.append((number - previous) << _NIBBLE | _TYPES[type(value)])
        encoded += encode(value)
        previous = number
    return bytes(encoded) + b"\0"


def _list(items: Sequence[Encodable]) -> bytes:
    kind = type(items[0]) if items else dict  # only a file's row groups can be none
    head = bytes([min(len(items), _LONG_LIST) << _NIBBLE | _TYPES[kind]])
    size = varint(len(items)) if len(items) >= _LONG_LIST else b""
    return head + size + b"".join(map(encode, items))


def read_varint(data: bytes | memoryview, place: int) -> tuple[int, int]:
    """The number that starts at `place`, and where it ends."""
    number = shift = 0
    while (byte := data[place]) >= VARINT_MORE:
        number |= byte - VARINT_MORE << shift
        place, shift = place + 1, shift + VARINT_BITS
    return number | byte << shift, place + 1


def decode(data: bytes, place: int = 0, kind: int = _STRUCT) -> tuple[Any, int]:
    """What `encode` made, and where it ends. ValueError for a type that it never makes."""
    if kind == _STRUCT:
        return _read_struct(data, place)
    if kind == _LIST:
        return _read_list(data, place)
    number, place = read_varint(data, place)
    if kind == _BINARY:
        return data[place : place + number], place + number
    if kind not in (_INT32, _INT64):
        raise ValueError(f"a field has Thrift's type {kind}")
    return number // 2, place


def _read_struct(data: bytes, place: int) -> tuple[dict[int, Any], int]:
    fields, number = {}, 0
    while head := data[place]:
        step, kind = divmod(head, 1 << _NIBBLE)
        number += step
        fields[number], place = decode(data, place + 1, kind)
    return fields, place + 1


def _read_list(data: bytes, place: int) -> tuple[list[Any], int]:
    size, kind = divmod(data[place], 1 << _NIBBLE)
    size, place = read_varint(data, place + 1) if size == _LONG_LIST else (size, place + 1)
    items = []
    for _ in range(size):
        item, place = decode(data, place, kind)
        items.append(item)
    return items, place

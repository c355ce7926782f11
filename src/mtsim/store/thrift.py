"""The little of Thrift's compact protocol that Parquet's page headers and footer need."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

_INT32, _INT64, _BINARY, _LIST, _STRUCT = 5, 6, 8, 9, 12
_NIBBLE, _LONG_LIST = 4, 15
_VARINT_BITS, _MORE = 7, 0x80


class Long(int):
    """A 64-bit field. A plain int is a 32-bit one."""


#: A struct maps field numbers, ascending and under 16 apart, to values. No number is negative.
Fields: TypeAlias = Mapping[int, "Encodable"]
Encodable: TypeAlias = int | bytes | Fields | Sequence["Encodable"]


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= _MORE:
        encoded.append(number % _MORE | _MORE)
        number >>= _VARINT_BITS
    encoded.append(number)
    return bytes(encoded)


def _type_of(value: Encodable) -> int:
    if isinstance(value, int):
        return _INT64 if isinstance(value, Long) else _INT32
    return _BINARY if isinstance(value, bytes) else _STRUCT if isinstance(value, dict) else _LIST


def encode(value: Encodable) -> bytes:
    if isinstance(value, int):
        return varint(2 * value)  # the lowest bit is the sign
    if isinstance(value, bytes):
        return varint(len(value)) + value
    return _struct(value) if isinstance(value, Mapping) else _list(value)


def _struct(fields: Fields) -> bytes:
    encoded, previous = bytearray(), 0
    for number, value in fields.items():
        encoded.append((number - previous) << _NIBBLE | _type_of(value))
        encoded += encode(value)
        previous = number
    return bytes(encoded) + b"\0"


def _list(items: Sequence[Encodable]) -> bytes:
    head = bytes([min(len(items), _LONG_LIST) << _NIBBLE | _type_of(items[0])])
    size = varint(len(items)) if len(items) >= _LONG_LIST else b""
    return head + size + b"".join(map(encode, items))

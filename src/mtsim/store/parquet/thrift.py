"""The little of Thrift's compact protocol that Parquet's page headers and footer need."""

from collections.abc import Sequence
from typing import TypeAlias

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
    head = bytes([min(len(items), _LONG_LIST) << _NIBBLE | _TYPES[type(items[0])]])
    size = varint(len(items)) if len(items) >= _LONG_LIST else b""
    return head + size + b"".join(map(encode, items))

"""Checksums that files carry inside themselves, so that no crash can part the two."""

import os
import zlib
from typing import BinaryIO

#: In a Parquet footer, this comes before the CRC-32 of all the file's bytes but its own digits.
MARK = " crc32="
_DIGITS = 8
#: What a writer puts in the footer, for `seal` to fill in.
BLANK = MARK + "0" * _DIGITS
MISMATCH = "does not match its checksum"

_MAGIC, _LENGTH_BYTES = b"PAR1", 4
_ENDING_BYTES = _LENGTH_BYTES + len(_MAGIC)
_BLOCK_BYTES = 1 << 20


def read_footer(file: BinaryIO) -> bytes:
    """A Parquet file from its footer on, unparsed. Empty if it does not end as one should."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - _ENDING_BYTES))
    ending = file.read()
    length = int.from_bytes(ending[:_LENGTH_BYTES], "little") + _ENDING_BYTES
    if not ending.endswith(_MAGIC) or length > size:
        return b""
    file.seek(size - length)
    return file.read()


def seal(file: BinaryIO) -> None:
    """Fill in the checksum of a finished Parquet file."""
    place, _, actual = _checksums(file)
    file.seek(place)
    file.write(actual)


def is_intact(file: BinaryIO) -> bool:
    try:
        _, stored, actual = _checksums(file)
    except ValueError:
        return False
    return stored == actual


def _checksums(file: BinaryIO) -> tuple[int, bytes, bytes]:
    """Where the digits are, what they are, and what they should be. ValueError if it has none."""
    footer = read_footer(file)
    start = footer.rindex(MARK.encode()) + len(MARK)
    place = file.tell() - len(footer) + start
    file.seek(0)
    crc = 0
    for done in range(0, place, _BLOCK_BYTES):
        crc = zlib.crc32(file.read(min(_BLOCK_BYTES, place - done)), crc)
    crc = zlib.crc32(footer[start + _DIGITS :], crc)
    return place, footer[start : start + _DIGITS], f"{crc:08x}".encode()

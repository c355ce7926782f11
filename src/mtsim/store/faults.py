"""What is wrong with one file of a table."""

from pathlib import Path

from mtsim.store.checksums import BLANK, MARK, MISMATCH, is_intact, read_footer
from mtsim.store.layout import Chunk, stamp
from mtsim.store.manifest import Manifest
from mtsim.store.parquet.thrift import encode

FOREIGN = "is not part of this run"
_UNREADABLE = "is truncated or unreadable"


def fault_of(path: Path, manifest: Manifest, chunk: Chunk, thorough: bool) -> str:
    """Empty for a sound file. Unless `thorough`, only the footer is read."""
    table = path.parent.name
    expected = stamp(manifest.run_id, table, chunk)
    # Found as bytes, each after its length: a damaged footer is not safe to parse.
    with_checksum = encode((expected + BLANK).encode()).removesuffix(BLANK.encode()) + MARK.encode()
    without_checksum = encode(expected.encode())
    try:
        with path.open("rb") as file:
            footer = read_footer(file)
            if with_checksum in footer:
                return MISMATCH if thorough and not is_intact(file) else ""
            if without_checksum in footer:
                usable = not thorough or _is_usable(path.read_bytes(), manifest, table, chunk)
                return "" if usable else _UNREADABLE
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return FOREIGN if footer else _UNREADABLE


def has_checksum(path: Path) -> bool:
    """For a file that has no fault."""
    with path.open("rb") as file:
        return MARK.encode() in read_footer(file)


def _is_usable(content: bytes, manifest: Manifest, table: str, chunk: Chunk) -> bool:
    from mtsim.store.unchecked import is_usable  # which needs polars, as workers do not

    return is_usable(content, manifest, table, chunk)

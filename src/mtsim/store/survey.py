"""Checking every file in a run's folder."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path

from mtsim.store.checksums import BLANK, MARK, MISMATCH, is_intact, read_footer
from mtsim.store.format1 import is_usable
from mtsim.store.layout import TABLES, Chunk, chunk_named, is_litter, stamp, tables_of
from mtsim.store.manifest import Manifest
from mtsim.store.parquet.thrift import encode

FOREIGN = "is not part of this run"
_UNREADABLE = "is truncated or unreadable"


def fault_of(path: Path, manifest: Manifest, chunk: Chunk, thorough: bool) -> str:
    """What is wrong with a file, or nothing. Unless `thorough`, only the footer is read."""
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
                usable = not thorough or is_usable(path.read_bytes(), manifest, table, chunk)
                return "" if usable else _UNREADABLE
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return FOREIGN if footer else _UNREADABLE


def has_checksum(path: Path) -> bool:
    """Whether a sound file has a checksum."""
    with path.open("rb") as file:
        return MARK.encode() in read_footer(file)


@dataclass
class Survey:
    #: Chunks that are whole in every table, in order.
    chunks: list[Chunk] = field(default_factory=list)
    #: What is wrong with each damaged, missing or foreign Parquet file.
    faults: dict[Path, str] = field(default_factory=dict)
    #: Sound files whose games do not count: a crash came before their commit, or a fault spoils it.
    orphans: list[Path] = field(default_factory=list)
    #: Files that are not Parquet at all.
    strays: list[Path] = field(default_factory=list)


def survey(folder: Path, manifest: Manifest, thorough: bool = False) -> Survey:
    """Sort a run's files into sound and faulty. Unless `thorough`, only footers are read."""
    found, tables = Survey(), tables_of(manifest.log)
    sound: dict[str, set[Chunk]] = {table: set() for table in TABLES}
    # Games first: a chunk that a writer commits meanwhile already has its other files.
    for table in TABLES:
        paths = sorted((folder / table).iterdir()) if (folder / table).is_dir() else []
        for path in itertools.filterfalse(is_litter, paths):
            chunk = chunk_named(path.name)
            if path.suffix != ".parquet":
                found.strays.append(path)
            elif chunk is None or chunk.stop > manifest.games or table not in tables:
                found.faults[path] = FOREIGN
            elif fault := fault_of(path, manifest, chunk, thorough):
                found.faults[path] = fault
            else:
                sound[table].add(chunk)
    known = set(manifest.chunks)
    for chunk in _without_overlaps(sound["games"] | known, known, folder, found):
        absent = [table for table in tables if chunk not in sound[table]]
        for table in absent:
            found.faults.setdefault(folder / table / chunk.filename, "is missing")
        if not absent:
            found.chunks.append(chunk)
    for table in tables:
        paths = [folder / table / chunk.filename for chunk in sound[table] - set(found.chunks)]
        found.orphans += [path for path in paths if path not in found.faults]
    return found


def _without_overlaps(
    chunks: set[Chunk], known: set[Chunk], folder: Path, found: Survey
) -> list[Chunk]:
    """A file copied in from a twin of this run could count some games twice."""
    kept: list[Chunk] = []
    for chunk in sorted(chunks):
        if kept and chunk.start < kept[-1].stop:
            extra = kept.pop() if chunk in known else chunk
            found.faults[folder / "games" / extra.filename] = "repeats games of another file"
            if extra == chunk:
                continue
        kept.append(chunk)
    return kept

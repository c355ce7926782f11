"""Names and places within a run's folder."""

import contextlib
import itertools
import json
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mtsim._util.errors import InputError, suggest
from mtsim._util.files import draft_of
from mtsim._util.messages import safe_repr
from mtsim._util.values import read_path

#: What `--out` names; None for a new folder under runs/.
Out = str | os.PathLike[str] | None
#: From coarsest to finest. A log level stores its own table and those before it.
TABLES = ("games", "rounds", "turns")
MANIFEST, PLAN = "run.json", "plan.json"
#: The label and the origin of the seat that `mtsim play` gives to a person.
PERSON = "person"
#: Files are written here and then moved, so that no reader sees half of one.
STAGING = ".staging"
SET_ASIDE = "set-aside"
LOCK = ".lock"
#: The Parquet metadata key that says which run, table and games a file holds.
STAMP = "mtsim"
#: The Mexican train, in the turn log's `train` column.
MEXICAN_IN_LOG = -1

_CHUNK_NAME = re.compile(r"(\d{12})-(\d{12})\.parquet")
_LITTER = re.compile(r"\._.*|\.DS_Store|\.directory|(eh)?thumbs\.db|desktop\.ini|Icon\r", re.I)


class Chunk(NamedTuple):
    """The games from `start` up to, but not including, `stop`."""

    start: int
    stop: int

    @property
    def games(self) -> int:
        return self.stop - self.start

    @property
    def filename(self) -> str:
        return f"{self.start:012}-{self.stop - 1:012}.parquet"


def chunk_named(filename: str) -> Chunk | None:
    match = _CHUNK_NAME.fullmatch(filename)
    return Chunk(int(match[1]), int(match[2]) + 1) if match else None


def is_litter(path: Path) -> bool:
    """Whether it is what a file manager leaves in any folder that it shows or copies."""
    return bool(_LITTER.fullmatch(path.name))


def gaps(chunks: Iterable[Chunk], games: int) -> list[Chunk]:
    """The ranges below `games` that no chunk covers."""
    edges = [Chunk(0, 0), *sorted(chunks), Chunk(games, games)]
    return [Chunk(a.stop, b.start) for a, b in itertools.pairwise(edges) if a.stop < b.start]


def stamp(run_id: str, table: str, chunk: Chunk) -> str:
    return f"{run_id} {table} {chunk.start} {chunk.stop}"


def tables_of(log: str) -> tuple[str, ...]:
    if log not in TABLES:
        given = str(safe_repr(log))
        raise InputError(f"Unknown log level '{given}'. {suggest(given, TABLES)}")
    return TABLES[: TABLES.index(log) + 1]


def choose_folder(out: str | os.PathLike[str] | None, prefix: str = "") -> Path:
    """`out` if it is free, or else a new name under runs/. Nothing is created yet."""
    if out is None:
        stem = prefix + time.strftime("%Y%m%d-%H%M%S")
        names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        return next(path for name in names if not os.path.lexists(path := Path("runs", name)))
    path = read_path(out)
    try:
        if path.exists() and (not path.is_dir() or _holds_files(path)):
            raise InputError(
                f"{path} already holds files, and mtsim never overwrites them. Choose another "
                f"--out{', or go on with `mtsim resume`' * _can_be_resumed(path)}."
            )
    except OSError as error:
        raise InputError(f"Cannot use {path}: {error.strerror}. Choose another --out.") from None
    return path


def _can_be_resumed(folder: Path) -> bool:
    """Whether it holds a long job, or a run with no person in it."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        entrants = json.loads((folder / MANIFEST).read_bytes())["entrants"]
        return all(entrant["origin"] != PERSON for entrant in entrants)
    return (folder / PLAN).is_file()


def _holds_files(folder: Path) -> bool:
    """What a command leaves when it is killed before it has stored anything does not count."""
    leftovers = (LOCK, draft_of(Path(MANIFEST)).name, draft_of(Path(PLAN)).name, STAGING)
    return any(path.name not in leftovers and not is_litter(path) for path in folder.iterdir())


def claim_folder(out: str | os.PathLike[str] | None, prefix: str = "") -> Path:
    """Choose a folder and create it. Commands that start together get different new names."""
    while True:
        path = choose_folder(out, prefix)
        try:
            make_folder(path, exist_ok=out is not None)
        except InputError:
            if not path.is_dir():
                raise
        else:
            return path


def make_folder(path: Path, exist_ok: bool = True) -> None:
    try:
        path.mkdir(parents=True, exist_ok=exist_ok)
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another --out.") from None

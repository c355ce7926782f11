"""The one process that may change a run's folder.

Workers only write drafts. Moving them into place is left to the holder of the lock, so a worker
that outlives its parent can do no harm.
"""

import contextlib
import dataclasses
import itertools
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock

from mtsim._util.errors import InputError, MtsimError, RunError
from mtsim._util.files import write_whole
from mtsim._util.terminal import notify
from mtsim.store.arrays import read_arrays
from mtsim.store.layout import LOCK, SET_ASIDE, STAGING, Chunk, gaps, tables_of
from mtsim.store.manifest import EntrantRecord, Manifest, note_edits, read_manifest
from mtsim.store.survey import Survey, survey


@contextlib.contextmanager
def locked(path: Path, leaves_file: bool = True) -> Iterator[None]:
    """Hold the lock on a folder or a file. The system frees it however this process dies."""
    file = path / LOCK if path.is_dir() else path.with_name(f".{path.name}{LOCK}")
    lock = filelock.FileLock(file, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise RunError(
            f"Another process is writing {path}. Wait for it to finish, or stop it."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write in {file.parent}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
        if not leaves_file:
            with contextlib.suppress(OSError):
                file.unlink()


def set_orphans_aside(folder: Path) -> bool:
    """Move a crash's uncommitted files out of the tables. False if it may not write just now."""
    try:
        with locked(folder):
            for path in survey(folder, read_manifest(folder)).orphans:
                notify(f"{path} has no games file, and is now {_set_aside(path)}.")
    except (OSError, MtsimError):
        return False
    return True


def _set_aside(path: Path) -> Path:
    folder = path.parents[1] / SET_ASIDE
    folder.mkdir(exist_ok=True)
    places = (folder / f"{number}-{path.parent.name}-{path.name}" for number in itertools.count(1))
    return path.rename(next(place for place in places if not place.exists()))


class RunWriter:
    """Use it as a context manager, inside `locked`."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._tables = tables_of(manifest.log)
        self._found = survey(folder, manifest, thorough=True)
        self._written = manifest
        note_edits(folder, manifest)
        self._chunks = self._found.chunks
        if not self._found.faults:  # now, as the command may yet be refused
            self._tidy(self._found)
        self.staging = (folder / STAGING).absolute()

    @property
    def game_count(self) -> int:
        return sum(chunk.games for chunk in self._chunks)

    @property
    def missing(self) -> list[Chunk]:
        return gaps(self._chunks, self.manifest.games)

    def aim_for(self, games: int) -> Manifest:
        """Change how many games the run is meant to have, without dropping any."""
        least = max((chunk.stop for chunk in (*self._chunks, *self.manifest.chunks)), default=0)
        if games < least:
            raise InputError(
                f"{self.folder} already reaches {least:,} games, and --games never removes any. "
                f"Give {least:,} or more."
            )
        self.manifest = dataclasses.replace(self.manifest, games=games)
        return self.manifest

    def first_scores(self, most_games: int) -> tuple[Chunk, list[int]]:
        """The first few games that are stored, and every seat's score in them."""
        start, stop = chunk = min(self._chunks)
        file = self.folder / "games" / chunk.filename
        scores = read_arrays([file], self.manifest, "score")["score"].values
        games = Chunk(start, min(stop, start + most_games))
        return games, scores[: games.games * self.manifest.players].tolist()

    def update_entrants(self, entrants: list[EntrantRecord]) -> None:
        """Record what has been learned of the strategies, before the games that showed it."""
        if entrants != self.manifest.entrants:
            self.manifest = dataclasses.replace(self.manifest, entrants=entrants)
            self._write_manifest()

    def __enter__(self) -> "RunWriter":
        shutil.rmtree(self.staging, ignore_errors=True)
        self._tidy(self._found)
        self._write_manifest()
        for name in (*self._tables, STAGING):
            (self.folder / name).mkdir(exist_ok=True)
        return self

    def __exit__(self, *failure: object) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        # The list of chunks only helps to name a lost file, so a full disk may leave it stale.
        with contextlib.suppress(OSError):
            self._write_manifest()

    def commit(self, chunk: Chunk, drafts: Mapping[str, Path | bytes]) -> None:
        """Put a chunk's files in place, `games` last: that file is the commit record."""
        files = {table: self._on_disk(table, drafts[table]) for table in reversed(self._tables)}
        try:
            for table, file in files.items():
                file.replace(self.folder / table / chunk.filename)
        finally:
            self._settle(chunk)

    def _on_disk(self, table: str, draft: Path | bytes) -> Path:
        if isinstance(draft, Path):
            return draft
        write_whole(self.staging / table, draft)
        return self.staging / table

    def _settle(self, chunk: Chunk) -> None:
        if (self.folder / "games" / chunk.filename).exists():
            self._chunks.append(chunk)
            return
        for table in self._tables:
            (self.folder / table / chunk.filename).unlink(missing_ok=True)

    def _write_manifest(self) -> None:
        current = dataclasses.replace(self.manifest, chunks=sorted(self._chunks))
        if self.missing or current != self._written:  # so a whole run keeps its older format
            current.write(self.folder)
            self._written = current

    def _tidy(self, found: Survey) -> None:
        for path, fault in found.faults.items():
            moved = f" It is now {_set_aside(path)}." if path.exists() else ""
            notify(f"{path} {fault}.{moved}")
        while found.orphans:
            (path := found.orphans.pop(0)).unlink()
            notify(f"{path} is removed, as its games are not in every table.")

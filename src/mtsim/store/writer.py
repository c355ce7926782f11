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

from mtsim.base.errors import InputError, RunError
from mtsim.base.terminal import notify
from mtsim.store.as_arrays import read_arrays
from mtsim.store.layout import LOCK, SET_ASIDE, STAGING, Chunk, gaps, tables_of, write_whole
from mtsim.store.manifest import EntrantRecord, Manifest, note_edits
from mtsim.store.survey import Survey, survey


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees this lock when its process dies, however it dies."""
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise RunError(
            f"Another process is writing {folder}. Wait for it to finish, or stop it."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


class RunWriter:
    """Use it as a context manager, inside `locked`."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._tables = tables_of(manifest.log)
        self._found = survey(folder, manifest, thorough=True)
        self._written = manifest
        note_edits(folder, manifest)
        self._chunks = self._found.chunks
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

    def describe(self, entrants: list[EntrantRecord]) -> None:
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
        try:
            for table in reversed(self._tables):
                draft = drafts[table]
                if isinstance(draft, bytes):
                    write_whole(self.staging / table, draft)
                    draft = self.staging / table
                draft.replace(self.folder / table / chunk.filename)
        finally:
            self._settle(chunk)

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
            moved = f" It is now {self._set_aside(path)}." if path.exists() else ""
            notify(f"{path} {fault}.{moved}")
        for path in found.orphans:
            path.unlink()
            notify(f"{path} is removed, as its games are not in every table.")

    def _set_aside(self, path: Path) -> Path:
        (self.folder / SET_ASIDE).mkdir(exist_ok=True)
        names = (f"{number}-{path.parent.name}-{path.name}" for number in itertools.count(1))
        places = (self.folder / SET_ASIDE / name for name in names)
        return path.rename(next(place for place in places if not place.exists()))

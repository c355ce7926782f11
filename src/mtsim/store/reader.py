"""Reading a stored run. Nothing here, or built on it, runs a plugin's code."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mtsim._util.deferred import pl
from mtsim._util.errors import InputError, MtsimError, RunError
from mtsim._util.messages import command_line
from mtsim._util.terminal import notify
from mtsim._util.values import read_path
from mtsim.store.forks import check_not_forked
from mtsim.store.frames import check_row_count, games_between, scan_files
from mtsim.store.layout import TABLES, Chunk, tables_of
from mtsim.store.manifest import note_edits, read_manifest, resume_command
from mtsim.store.survey import fault_of, has_checksum, survey
from mtsim.store.writer import set_orphans_aside

#: About how many games `pieces` gives at a time: a few million rows of each table.
_GAMES_A_PIECE = {"games": 200_000, "rounds": 20_000, "turns": 2_000}
_FAULTS_SHOWN = 10


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _FAULTS_SHOWN
    return [*lines[:_FAULTS_SHOWN], f"  and {more:,} more"] if more > 0 else lines


def _suspicion(folder: Path, error: BaseException, files: list[str]) -> str:
    cause = f"{type(error).__name__}: {error}".splitlines()[0]
    return "\n".join(
        [
            f"The run in {folder} could not be analysed ({cause}). It was reading these files, "
            "which have no checksum and may be damaged:",
            *_first_few(files),
            f"Restore them from a copy, or move them away and run: {resume_command(folder)}",
        ]
    )


class StoredRun:
    """The committed games of a run's folder, as they were when it was opened."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = read_path(path)
        self.manifest = read_manifest(self.path)
        self._folder = self.path.absolute()
        #: For each file that has been found sound, whether it has a checksum to prove it.
        self._verified: dict[tuple[str, Chunk], bool] = {}
        #: The files that have none, in the order in which they were last read.
        self._read_on_trust: dict[tuple[str, Chunk], None] = {}
        note_edits(self.path, self.manifest)
        found = survey(self.path, self.manifest)
        self._refuse(found.faults)
        unread = [f"{path} is not part of this run, and is not read." for path in found.strays]
        if found.orphans and not set_orphans_aside(self.path):
            unread += [f"{each} has no games file, and is not read." for each in found.orphans]
        for line in _first_few(unread):
            notify(line)
        self.chunks = found.chunks
        #: Whether it is a person's game that they left before its end.
        self.is_unfinished = self.manifest.has_person and self.scan("games").collect().is_empty()
        self.game_count = 0 if self.is_unfinished else sum(chunk.games for chunk in self.chunks)
        if self.is_partial and not self.is_unfinished:
            notify(f"{self.partial_note} To finish it: {self.resume_command}")

    @property
    def is_partial(self) -> bool:
        return self.game_count < self.manifest.games

    @property
    def partial_note(self) -> str:
        if self.is_unfinished:
            return "This game is unfinished, so it counts for nobody."
        return f"This run is partial: it has {self.game_count:,} of {self.manifest.games:,} games."

    @property
    def resume_command(self) -> str:
        return resume_command(self.path)

    def has(self, table: str) -> bool:
        return table in tables_of(self.manifest.log)

    def require(self, table: str) -> None:
        """Refuse unless the run has this table, and a finished game."""
        self.require_rows(table)
        if self.is_unfinished:
            look = command_line(["mtsim", "review", self.path, 0])
            raise RunError(f"{self.path}: {self.partial_note} To see its choices judged: {look}")

    def require_rows(self, table: str) -> None:
        """Refuse unless the run has this table, and a game that may be unfinished."""
        if not self.has(table):
            enough = table if table == TABLES[-1] else f"{table} or finer"
            raise InputError(
                f"This needs the {table} table, but {self.path} was stored with --log "
                f"{self.manifest.log}. Play it again with --log {enough}."
            )
        if not self.chunks:
            raise RunError(f"{self.path} has no finished games yet. Run: {self.resume_command}")

    def scan(self, table: str) -> pl.LazyFrame:
        """The whole table, with 64-bit integers: polars lets a sum of narrower ones wrap."""
        self.require_rows(table)
        check_row_count(self.files(table, self.chunks))
        return self._scan(table, self.chunks, wide=True)

    def pieces(self, table: str) -> Iterator[pl.LazyFrame]:
        """The table in whole games, in order, in pieces that fit in memory.

        Summing over these keeps memory flat, and is not bound by polars' limit of 2^32 rows.
        """
        for chunks in self.portions(table):
            yield self._scan(table, chunks)

    def beside(self, table: str, other: str) -> Iterator[tuple[pl.LazyFrame, pl.LazyFrame]]:
        """Each of `pieces`, with the same games of a coarser table."""
        for chunks in self.portions(table):
            yield self._scan(table, chunks), self._scan(other, chunks)

    def between(self, table: str, start: int, stop: int) -> pl.LazyFrame:
        """The games from `start` up to `stop`, of which the run must have at least one."""
        holding = [chunk for chunk in self.chunks if chunk.start < stop and start < chunk.stop]
        return games_between(self._scan(table, holding), start, stop)

    def one_game(self, table: str, game: int) -> pl.DataFrame:
        self.require_rows(table)
        holding = [chunk for chunk in self.chunks if chunk.start <= game < chunk.stop]
        if not holding:
            first, last = self.chunks[0].start, self.chunks[-1].stop - 1
            extent = f"its games run from {first:,} to {last:,}"
            if self.is_partial:
                extent += ", with gaps"
            raise InputError(f"{self.path} has no game {game}: {extent}.")
        return self._scan(table, holding).filter(game=game).collect()

    def seat_labels(self, game: int) -> list[str]:
        """The strategy in each seat of a game."""
        seats = self.one_game("games", game).sort("seat")["strategy"].to_list()
        return seats or [entrant.label for entrant in self.manifest.entrants]

    def portions(self, table: str) -> Iterator[list[Chunk]]:
        """The chunks, in order, in groups whose rows of this table fit in memory."""
        self.require(table)
        games = _GAMES_A_PIECE[table]
        group: list[Chunk] = []
        for chunk in self.chunks:
            if group and chunk.stop - group[0].start > games:
                yield group
                group = []
            group.append(chunk)
        yield group

    def files(self, table: str, chunks: Sequence[Chunk]) -> list[Path]:
        """Verify these chunks and return their paths. Raises RunError if one is damaged."""
        self._verify(table, chunks)
        for key in ((table, chunk) for chunk in chunks if not self._verified[table, chunk]):
            self._read_on_trust[key] = self._read_on_trust.pop(key, None)
        return [self._folder / table / chunk.filename for chunk in chunks]

    @contextlib.contextmanager
    def suspecting_files(self, chunks: Sequence[Chunk] | None = None) -> Iterator[None]:
        """Explain a raw error by the files with no checksum that were read, of these chunks or any.

        Such a file can hold a value that decodes, and then fails anywhere in an analysis.
        """
        if chunks is None:
            self._read_on_trust.clear()
        try:
            yield
        except (MtsimError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in polars is no Exception
            suspects = [
                f"  {self.path / table / chunk.filename}"
                for table, chunk in reversed(list(self._read_on_trust))
                if chunks is None or chunk in chunks
            ]
            if not suspects or (isinstance(error, OSError) and error.errno):
                raise
            raise RunError(_suspicion(self.path, error, suspects)) from error

    def _scan(self, table: str, chunks: Sequence[Chunk], wide: bool = False) -> pl.LazyFrame:
        check_not_forked()
        return scan_files(table, self.files(table, chunks), wide)

    def _verify(self, table: str, chunks: Sequence[Chunk]) -> None:
        """Read through each file that has not been checked yet, and refuse a damaged one."""
        faults = {}
        for chunk in chunks:
            if (table, chunk) in self._verified:
                continue
            path = self._folder / table / chunk.filename
            if fault := fault_of(path, self.manifest, chunk, thorough=True):
                faults[self.path / table / chunk.filename] = fault
            else:
                self._verified[table, chunk] = has_checksum(path)
        self._refuse(faults)

    def _refuse(self, faults: Mapping[Path, str]) -> None:
        if faults:
            lines = _first_few([f"  {file} {fault}" for file, fault in faults.items()])
            raise RunError(
                "\n".join([f"The run in {self.path} is damaged:", *lines])
                + f"\nTo set such files aside and play lost games again: {self.resume_command}"
            )

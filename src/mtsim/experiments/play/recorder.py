"""Storing a person's game as a run, after each of their choices and each round.

Until the game is over its `games` table has no rows, so that it counts for nobody.
"""

import contextlib
import dataclasses
import shutil
import uuid
from pathlib import Path

from mtsim._util.errors import RunError
from mtsim.experiments.play.interactive import InteractiveGame
from mtsim.game.config import MatchConfig
from mtsim.game.log_columns import with_round_so_far
from mtsim.runner.job import Job
from mtsim.runner.records import record_of
from mtsim.runner.trust import trust
from mtsim.store.chunk_files import ChunkWriter
from mtsim.store.layout import (
    LOCK,
    MANIFEST,
    PERSON,
    STAGING,
    TABLES,
    Chunk,
    Out,
    choose_folder,
)
from mtsim.store.manifest import EntrantRecord, Manifest

_THE_GAME = Chunk(0, 1)
_PERSON = EntrantRecord(PERSON, PERSON, {}, code="", origin=PERSON, target="", module="", name="")


class GameRecorder(Job):
    def __init__(self, config: MatchConfig) -> None:
        super().__init__()
        self.has_stored = False
        person = dataclasses.replace(_PERSON, label=config.labels[0])
        entrants = [person, *map(record_of, config.entrants[1:])]
        trust(entrants)
        described = (
            config.seed,
            config.players,
            _THE_GAME.games,
            TABLES[-1],
            entrants,
            config.rules,
        )
        run_id = uuid.uuid4().hex  # a seed does not decide this game
        self._manifest = Manifest(*described, chunks=[_THE_GAME], run_id=run_id)

    def begin(self, out: Out) -> None:
        """Take the folder now, so that a bad one costs no game. It goes if it stays empty."""
        was_there = choose_folder(out).exists()
        self.folder = self.claim(out)
        if not was_there:
            self.callback(self._remove_if_empty)

    def go_on(self, folder: Path, manifest: Manifest) -> None:
        """Take the folder of an unfinished game."""
        self.hold(folder)
        self.folder, self._manifest, self.has_stored = folder, manifest, True

    def _remove_if_empty(self) -> None:
        if not (self.folder / MANIFEST).exists():
            with contextlib.suppress(OSError):
                (self.folder / LOCK).unlink()
                self.folder.rmdir()

    def keep(self, session: InteractiveGame) -> None:
        """Store the game so far."""
        self._session = session
        self.checkpoint()

    def _write(self) -> None:
        staging, state = self.folder / STAGING, self._session.state
        try:
            drafts = self._write_drafts(self._session, staging)
            self._manifest.write(self.folder)
            for table in reversed(TABLES):
                drafts[table].replace(self.folder / table / _THE_GAME.filename)
        except OSError as error:
            raise RunError(
                f"Cannot store round {state.round} in {self.folder}: {error.strerror}."
            ) from None
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        self.has_stored = True

    def _write_drafts(self, session: InteractiveGame, staging: Path) -> dict[str, Path]:
        for name in (*TABLES, STAGING):
            (self.folder / name).mkdir(exist_ok=True)
        drafts, log = {table: staging / table for table in TABLES}, session.match.log
        with contextlib.ExitStack() as stack:
            writer = stack.enter_context(contextlib.closing(ChunkWriter(drafts, self._manifest)))
            writer.append(log, ("games", "rounds"))  # a round with no score has no rows here
            if not session.state.is_round_over:
                stack.enter_context(
                    with_round_so_far(log, session.state, session.match.batch.seating)
                )
            writer.append(log, ("turns",))
            writer.finish(_THE_GAME)
        return drafts

"""Storing a person's game as a run, after each round and when they leave.

Until the game is over its `games` table has no rows, so that it counts for nobody.
"""

import contextlib
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from mtsim.base.errors import RunError
from mtsim.base.signals import interrupts_deferred
from mtsim.experiments.play.sitting import Sitting
from mtsim.runs import PathLike
from mtsim.store.chunk_files import ChunkWriter
from mtsim.store.layout import (
    LOCK,
    MANIFEST,
    PERSON,
    STAGING,
    TABLES,
    Chunk,
    choose_folder,
    claim_folder,
)
from mtsim.store.manifest import EntrantRecord, Manifest
from mtsim.store.writer import locked
from mtsim.tournament.match.columns import log_round
from mtsim.tournament.match.setup import Setup
from mtsim.tournament.match.turn_columns import log_turns
from mtsim.tournament.records import record_of
from mtsim.tournament.trust import trust

_THE_GAME = Chunk(0, 1)
_PERSON = EntrantRecord(PERSON, PERSON, {}, code="", origin=PERSON, target="", module="", name="")


class Keeper:
    def __init__(self, setup: Setup, folder: Path) -> None:
        self.folder, self._setup = folder, setup
        #: The finished rounds that are stored, and each seat's total from them.
        self.rounds, self.totals = 0, [0] * setup.players
        self.has_stored = False
        entrants = [_PERSON, *map(record_of, setup.entrants[1:])]
        trust(entrants)
        described = (setup.seed, setup.players, _THE_GAME.games, TABLES[-1], entrants, setup.rules)
        run_id = uuid.uuid4().hex  # a seed does not decide this game
        self._manifest = Manifest(*described, chunks=[_THE_GAME], run_id=run_id)

    def keep(self, sitting: Sitting) -> None:
        """Store the game so far. If that is in the middle of a round, play cannot go on."""
        staging, state = self.folder / STAGING, sitting.state
        with interrupts_deferred():
            try:
                drafts = self._write_drafts(sitting, staging)
                self._manifest.write(self.folder)
                for table in reversed(TABLES):
                    drafts[table].replace(self.folder / table / _THE_GAME.filename)
            except OSError as error:
                raise RunError(
                    f"Cannot store round {state.round} in {self.folder}: {error.strerror}."
                ) from None
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            self.rounds = state.round - (not sitting.is_round_over)
            self.totals, self.has_stored = state.totals[: state.players], True

    def _write_drafts(self, sitting: Sitting, staging: Path) -> dict[str, Path]:
        for name in (*TABLES, STAGING):
            (self.folder / name).mkdir(exist_ok=True)
        drafts, log = {table: staging / table for table in TABLES}, sitting.host.log
        run_id = self._manifest.run_id
        with contextlib.closing(ChunkWriter(drafts, run_id, self._setup.labels)) as writer:
            writer.append(log, ("games", "rounds"))
            if not sitting.is_round_over:
                log_turns(log.turns, sitting.state)
                # Only to number those turns, as a round with no score has no rows.
                log_round(log.rounds, sitting.state, sitting.host.batch.seating)
            writer.append(log, ("turns",))
            writer.finish(_THE_GAME)
        return drafts


@contextlib.contextmanager
def keeping(setup: Setup, out: PathLike | None) -> Iterator[Keeper]:
    """The folder is taken at once, so that a bad one costs no game. It goes if it stays empty."""
    was_there = choose_folder(out).exists()
    folder = claim_folder(out)
    with locked(folder):
        if (folder / MANIFEST).exists():
            choose_folder(folder)  # another process took it meanwhile, so this refuses
        try:
            yield Keeper(setup, folder)
        finally:
            if not was_there and not (folder / MANIFEST).exists():
                with contextlib.suppress(OSError):
                    (folder / LOCK).unlink()
                    folder.rmdir()

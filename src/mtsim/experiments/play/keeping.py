"""Storing a person's game after each round, as a whole run of one game with that many rounds."""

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
from mtsim.store.layout import LOCK, MANIFEST, STAGING, TABLES, Chunk, choose_folder, claim_folder
from mtsim.store.manifest import PERSON, EntrantRecord, Manifest
from mtsim.store.writer import locked
from mtsim.tournament.match.columns import log_game
from mtsim.tournament.match.setup import Setup
from mtsim.tournament.records import record_of

_THE_GAME = Chunk(0, 1)
_PERSON = EntrantRecord(PERSON, PERSON, {}, code="", origin=PERSON, target="", module="", name="")


class Keeper:
    def __init__(self, setup: Setup, folder: Path) -> None:
        self.folder, self._setup = folder, setup
        #: The rounds that are stored, and each seat's total from them.
        self.rounds, self.totals = 0, [0] * setup.players
        self._entrants = [_PERSON, *map(record_of, setup.entrants[1:])]
        self._run_id = uuid.uuid4().hex  # a seed does not decide this game

    def keep(self, sitting: Sitting) -> None:
        """Call it when a round has ended."""
        staging, state = self.folder / STAGING, sitting.state
        with interrupts_deferred():
            try:
                drafts = self._write_drafts(sitting, staging)
                self._manifest(sitting).write(self.folder)
                for table in reversed(TABLES):
                    drafts[table].replace(self.folder / table / _THE_GAME.filename)
            except OSError as error:
                raise RunError(
                    f"Cannot store round {state.round} in {self.folder}: {error.strerror}."
                ) from None
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            self.rounds, self.totals = state.round, state.totals[: state.players]

    def _write_drafts(self, sitting: Sitting, staging: Path) -> dict[str, Path]:
        for name in (*TABLES, STAGING):
            (self.folder / name).mkdir(exist_ok=True)
        drafts, log = {table: staging / table for table in TABLES}, sitting.host.log
        log.games.rows = 0  # the standings so far take the place of any earlier ones
        log_game(log.games, sitting.state, sitting.host.batch.seating)
        with contextlib.closing(ChunkWriter(drafts, self._run_id, self._setup.labels)) as writer:
            writer.append(log)
            writer.finish(_THE_GAME)
        return drafts

    def _manifest(self, sitting: Sitting) -> Manifest:
        setup, state = self._setup, sitting.state
        rules = setup.rules if state.over else setup.rules.changed({"rounds": state.round})
        described = (setup.seed, setup.players, _THE_GAME.games, TABLES[-1], self._entrants, rules)
        return Manifest(*described, chunks=[_THE_GAME], run_id=self._run_id)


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

"""Playing a run into its folder, from the start or from where it stopped."""

import contextlib
import dataclasses
import shutil
from pathlib import Path

from rich.filesize import decimal as in_units

from mtsim._util.errors import InputError
from mtsim._util.messages import counted
from mtsim._util.terminal import notify, progress
from mtsim.game.config import MatchConfig
from mtsim.rules.ruleset import tile_set, tiles_each, turn_limit
from mtsim.runner.job import Job
from mtsim.runner.pool import Pool
from mtsim.runner.rechecking import recheck
from mtsim.runner.records import check_trust, record_of, restore_config, updated_records
from mtsim.runner.trust import trust
from mtsim.runner.work import Storing
from mtsim.store.layout import MANIFEST, tables_of
from mtsim.store.manifest import Manifest, read_manifest
from mtsim.store.writer import RunWriter

# Measured on both presets at 2, 4 and 8 players, and rounded up.
_BYTES_A_GAME_ROW, _BYTES_A_ROUND_ROW, _BYTES_A_LISTED_TILE, _BYTES_A_TURN_ROW = 3, 4, 1.7, 5.5
_TURN_ROWS_A_TILE, _TURNS_A_TILE, _POINTS_A_ROUND = 1.6, 0.7, 25

_STORE_LESS = "Free some space, play fewer games, or start a run that stores less:"
_WAYS_TO_FIT = {
    "games": "Free some space, or play fewer games.",
    "rounds": f"{_STORE_LESS} --log games takes about a hundredth as much.",
    "turns": f"{_STORE_LESS} --log rounds takes about a tenth as much, --log games a thousandth.",
}


def estimated_bytes(manifest: Manifest, games: int) -> float:
    rules, players, tiles = manifest.rules, manifest.players, len(tile_set(manifest.rules))
    rounds: float = rules.rounds
    if turn_limit(rules):
        rounds = min(rounds, 1 + turn_limit(rules) / (_TURNS_A_TILE * tiles))
    if rules.target_score:
        rounds = min(rounds, 1 + rules.target_score / _POINTS_A_ROUND)
    round_row = _BYTES_A_ROUND_ROW + _BYTES_A_LISTED_TILE * tiles_each(rules, players)
    a_game = {
        "games": players * _BYTES_A_GAME_ROW,
        "rounds": rounds * players * round_row,
        "turns": rounds * tiles * _TURN_ROWS_A_TILE * _BYTES_A_TURN_ROW,
    }
    return games * sum(a_game[table] for table in tables_of(manifest.log))


def check_space(folder: Path, needed: float, log: str) -> None:
    existing = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise InputError(
            f"These games would take about {in_units(int(needed))}, but only {in_units(free)} is "
            f"free for {folder}. {_WAYS_TO_FIT[log]}"
        )


def new_manifest(config: MatchConfig, games: int, log: str) -> Manifest:
    entrants = [record_of(entrant) for entrant in config.entrants]
    trust(entrants)
    return Manifest(config.seed, config.players, games, tables_of(log)[-1], entrants, config.rules)


class RunJob(Job):
    """Plays the games that a run's folder lacks. Each chunk that it commits is a checkpoint."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.pool, self.resume_options = pool, pool.options

    def open(self, manifest: Manifest | None = None, games: int | None = None) -> RunWriter:
        """Take up the run in the job's folder, or else this new one, and aim it at `games`."""
        assert self.path
        if manifest is None or (self.path / MANIFEST).exists():
            manifest = read_manifest(self.path)
        self.writer = RunWriter(self.path, manifest)
        self.writer.aim_for(games or manifest.games)
        return self.writer

    def restored_config(self) -> MatchConfig:
        """Load the run's strategies. Refuses if one has changed."""
        return restore_config(self.writer.manifest, files_are_here=self.pool.shares_disk)

    def fill(self, config: MatchConfig, title: str = "Playing") -> None:
        """Play the missing games. The configuration must be prepared. With no title, no bar."""
        writer, manifest, pool = self.writer, self.writer.manifest, self.pool
        staging = writer.staging if pool.shares_disk else None
        work = Storing([config], dataclasses.replace(manifest, chunks=[]), staging)
        work.prepare()
        with (
            writer,
            progress(title, manifest.games, writer.game_count, not title) as advance,
            contextlib.closing(pool.play(work, writer.missing)) as pieces,
        ):
            for chunk, drafts in pieces:
                writer.update_entrants(
                    updated_records(writer.manifest.entrants, config, pool.files_of)
                )
                writer.commit(chunk, drafts)
                advance(chunk.games)

    def save_and_summarize(self) -> str:
        stored, wanted = self.writer.game_count, self.writer.manifest.games
        return f"{stored:,} of {wanted:,} games are stored in {self.path}."


def resume_run(folder: Path, games: int | None, pool: Pool, rerun: bool) -> None:
    """Finish the run in `folder`, or extend it to `games`."""
    with RunJob(pool) as job:
        job.hold(folder)
        writer = job.open(games=games)
        manifest, missing = writer.manifest, sum(chunk.games for chunk in writer.missing)
        if not missing:
            with writer:
                notify(f"{folder} already has its {counted(manifest.games, 'game')}.")
            return
        check_trust(manifest.entrants, folder, rerun)
        config = job.restored_config()
        check_space(folder, estimated_bytes(manifest, missing), manifest.log)
        with pool.ready_for(config):
            recheck(config, writer, pool)
            notify(f"Playing {counted(missing, 'more game')} into {folder}.")
            with job.explaining_stops():
                job.fill(config)

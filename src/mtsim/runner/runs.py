"""Playing a run into its folder, from the start or from where it stopped."""

import contextlib
import errno
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from rich.filesize import decimal as in_units

from mtsim._util.errors import InputError, RunError, StrategyError
from mtsim._util.messages import counted
from mtsim._util.terminal import notify, progress
from mtsim.game.config import MatchConfig
from mtsim.rules.ruleset import tile_set, tiles_each, turn_limit
from mtsim.runner.pool import Pool
from mtsim.runner.rechecking import recheck
from mtsim.runner.records import check_trust, record_of, restore_config, updated_records
from mtsim.runner.trust import trust
from mtsim.runner.work import Storing
from mtsim.store.layout import MANIFEST, choose_folder, make_folder, tables_of
from mtsim.store.manifest import Manifest, read_manifest, resume_command
from mtsim.store.writer import RunWriter, locked

# Measured on both presets at 2, 4 and 8 players, and rounded up.
_BYTES_A_GAME_ROW, _BYTES_A_ROUND_ROW, _BYTES_A_LISTED_TILE, _BYTES_A_TURN_ROW = 3, 4, 1.7, 5.2
_TURN_ROWS_A_TILE, _TURNS_A_TILE = 1.6, 0.7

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


def start_run(
    config: MatchConfig, manifest: Manifest, folder: Path, pool: Pool, label: str
) -> None:
    """`folder` must be free, and the setup prepared."""
    make_folder(folder)
    with locked(folder):
        if (folder / MANIFEST).exists():
            choose_folder(folder)  # another process took it meanwhile, so this refuses
        _play(config, RunWriter(folder, manifest), pool, label)


def resume_run(folder: Path, games: int | None, pool: Pool, rerun: bool) -> None:
    if read_manifest(folder).has_person:  # read first, so that a stray folder gets no lock file
        raise InputError(
            "A person played in this run, and mtsim cannot play their seat. For another game, "
            "use `mtsim play` with a new --out."
        )
    with locked(folder):
        manifest = read_manifest(folder)
        writer = RunWriter(folder, manifest)
        manifest = writer.aim_for(games or manifest.games)
        missing = sum(chunk.games for chunk in writer.missing)
        if not missing:
            with writer:
                notify(f"{folder} already has its {counted(manifest.games, 'game')}.")
            return
        check_trust(manifest.entrants, folder, rerun)
        config = restore_config(manifest, files_are_here=pool.shares_disk)
        check_space(folder, estimated_bytes(manifest, missing), manifest.log)
        with pool.ready_for(config):
            recheck(config, writer, pool)
            notify(f"Playing {counted(missing, 'more game')} into {folder}.")
            _play(config, writer, pool, "Playing")


@contextlib.contextmanager
def opened_run(manifest: Manifest, folder: Path) -> Iterator[RunWriter]:
    """The run that is in `folder`, aimed at this many games, or else this new one."""
    make_folder(folder)
    with locked(folder):
        writer = RunWriter(
            folder, read_manifest(folder) if (folder / MANIFEST).exists() else manifest
        )
        writer.aim_for(manifest.games)
        yield writer


def checked_config(writer: RunWriter, pool: Pool, again: bool) -> MatchConfig:
    """The run's strategies, if they are unchanged. `again` also plays its first games again."""
    config = restore_config(writer.manifest, files_are_here=pool.shares_disk)
    if again:
        recheck(config, writer, pool)
    return config


def fill(config: MatchConfig, writer: RunWriter, pool: Pool, label: str) -> None:
    """Play the games that the run lacks."""
    manifest = writer.manifest
    staging = writer.staging if pool.shares_disk else None
    work = Storing([config], tables_of(manifest.log), manifest.run_id, staging)
    with (
        writer,
        progress(label, manifest.games, writer.game_count) as advance,
        contextlib.closing(pool.play(work, writer.missing)) as pieces,
    ):
        for chunk, drafts in pieces:
            writer.describe(updated_records(writer.manifest.entrants, config, pool.files_of))
            writer.commit(chunk, drafts)
            advance(chunk.games)


@contextlib.contextmanager
def explaining_stops(kept: Callable[[], str], how_to_resume: Callable[[], str]) -> Iterator[None]:
    """Whatever breaks off the block, say what is kept and how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        notify(f"Interrupted. {kept()} {how_to_resume()}".rstrip())
        raise
    except StrategyError as error:
        raise StrategyError(f"{error}\n{kept()}".rstrip()) from None
    except (OSError, RunError) as error:
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause = "The disk is full. Free some space." if is_full else str(error)
        raise RunError(f"{cause}\n{kept()} {how_to_resume()}".rstrip()) from None


def _play(config: MatchConfig, writer: RunWriter, pool: Pool, label: str) -> None:
    with explaining_stops(lambda: _kept(writer), lambda: _how_to_resume(writer, pool)):
        fill(config, writer, pool, label)


def _kept(writer: RunWriter) -> str:
    return (
        f"{writer.game_count:,} of {writer.manifest.games:,} games are stored in {writer.folder}."
    )


def _how_to_resume(writer: RunWriter, pool: Pool) -> str:
    return f"To go on: {resume_command(writer.folder, *pool.options)}"

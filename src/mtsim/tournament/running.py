"""Playing a run into its folder, from the start or from where it stopped."""

import contextlib
import errno
from collections.abc import Callable, Iterator
from pathlib import Path

from mtsim.base.errors import InputError, RunError, StrategyError
from mtsim.base.messages import counted
from mtsim.base.terminal import notify, progress
from mtsim.store.layout import MANIFEST, choose_folder, make_folder, tables_of
from mtsim.store.manifest import Manifest, read_manifest, resume_command
from mtsim.store.writer import RunWriter, locked
from mtsim.tournament.match.setup import Setup
from mtsim.tournament.match.work import Storing
from mtsim.tournament.rechecking import recheck
from mtsim.tournament.records import check_trust, record_of, restore_setup, updated_records
from mtsim.tournament.space import check_space, estimated_bytes
from mtsim.tournament.trust import trust
from mtsim.tournament.workers.pool import Pool


def new_manifest(setup: Setup, games: int, log: str) -> Manifest:
    entrants = [record_of(entrant) for entrant in setup.entrants]
    trust(entrants)
    return Manifest(setup.seed, setup.players, games, tables_of(log)[-1], entrants, setup.rules)


def start_run(setup: Setup, manifest: Manifest, folder: Path, pool: Pool, label: str) -> None:
    """`folder` must be free, and the setup prepared."""
    make_folder(folder)
    with locked(folder):
        if (folder / MANIFEST).exists():
            choose_folder(folder)  # another process took it meanwhile, so this refuses
        _play(setup, RunWriter(folder, manifest), pool, label)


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
        setup = restore_setup(manifest, files_are_here=pool.shares_disk)
        check_space(folder, estimated_bytes(manifest, missing), manifest.log)
        with pool.ready_for(setup):
            recheck(setup, writer, pool)
            notify(f"Playing {counted(missing, 'more game')} into {folder}.")
            _play(setup, writer, pool, "Playing")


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


def checked_setup(writer: RunWriter, pool: Pool, again: bool) -> Setup:
    """The run's strategies, if they are unchanged. `again` also plays its first games again."""
    check_trust(writer.manifest.entrants, writer.folder, rerun=False)
    setup = restore_setup(writer.manifest, files_are_here=pool.shares_disk)
    if again:
        recheck(setup, writer, pool)
    return setup


def fill(setup: Setup, writer: RunWriter, pool: Pool, label: str) -> None:
    """Play the games that the run lacks."""
    manifest = writer.manifest
    staging = writer.staging if pool.shares_disk else None
    work = Storing([setup], tables_of(manifest.log), manifest.run_id, staging)
    with (
        writer,
        progress(label, manifest.games, writer.game_count) as advance,
        contextlib.closing(pool.play(work, writer.missing)) as pieces,
    ):
        for chunk, drafts in pieces:
            writer.describe(updated_records(writer.manifest.entrants, setup, pool.files_of))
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


def _play(setup: Setup, writer: RunWriter, pool: Pool, label: str) -> None:
    with explaining_stops(lambda: _kept(writer), lambda: _how_to_resume(writer, pool)):
        fill(setup, writer, pool, label)


def _kept(writer: RunWriter) -> str:
    return (
        f"{writer.game_count:,} of {writer.manifest.games:,} games are stored in {writer.folder}."
    )


def _how_to_resume(writer: RunWriter, pool: Pool) -> str:
    return f"To go on: {resume_command(writer.folder, *pool.options)}"

"""A study, such as a sweep or a ranking, as a job that can be resumed.

A command makes a `StudyJob.new` and hands it to a function of its own, to which `resume` hands a
reopened one. That function must therefore read everything from the job. Inside `running` it
either adds up `play` and calls `keep`, or stores whole runs with `run`. It ends with `finish`.
"""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from mtsim._util.errors import InputError, RunError
from mtsim._util.terminal import notify
from mtsim.game.config import MatchConfig
from mtsim.rules.files import rule_options
from mtsim.runner.job import Job
from mtsim.runner.pool import Piece, Pool
from mtsim.runner.rechecking import WorkOf, first_checksum, recheck, recheck_checksum
from mtsim.runner.records import check_trust, record_of, restore_config, updated_records
from mtsim.runner.runs import RunJob, new_manifest
from mtsim.runner.trust import trust
from mtsim.store.layout import MANIFEST, PLAN, Chunk, Out, choose_folder, make_folder
from mtsim.store.manifest import read_manifest, resume_command
from mtsim.store.plans import Plan, Progress, has_plan, read_plan, read_progress
from mtsim.store.studies import Study, load_study, save_study
from mtsim.store.writer import RunWriter, locked

_SECONDS_BETWEEN_SAVES, _SECONDS_WORTH_KEEPING = 1.0, 5.0


class StudyJob(Job):
    def __init__(
        self,
        plan: Plan,
        table: MatchConfig,
        pool: Pool,
        progress: Progress,
        folder: Path | None = None,
    ) -> None:
        super().__init__()
        #: `table` has every entrant once loaded, whether or not they sit down together.
        self.plan, self.config, self.pool, self.progress = plan, table, pool, progress
        self.path, self.resume_options = folder, pool.options
        self._is_resumed = folder is not None
        self._out: Out = None
        self._lineups: Sequence[MatchConfig] = ()
        self._written: Plan | None = None
        self._first_save_delay = self._next_save = 0.0
        self._write_error: Exception | None = None
        self._is_rechecked = not self._is_resumed

    @classmethod
    def new(
        cls,
        kind: str,
        table: MatchConfig,
        games: int,
        pool: Pool,
        out: Out,
        *,
        options: dict[str, Any] | None = None,
        arguments: Sequence[str] | None = None,
        flags: Sequence[object] | None = None,
        only_if_long: bool = False,
    ) -> Self:
        """Plan a study. By default its command has the entrants, and the flags of `table`.

        With `only_if_long` and no `out`, a job that is soon over leaves no folder.
        """
        choose_folder(out)
        records = [record_of(each) for each in table.entrants]
        trust(records)
        words = [each.spec for each in records] if arguments is None else list(arguments)
        texts = [str(each) for each in (table_flags(table) if flags is None else flags)]
        played = (games, table.seed, table.players, table.rules, records)
        job = cls(Plan(kind, *played, options or {}, words, texts), table, pool, Progress())
        job._out, job._first_save_delay = (
            out,
            _SECONDS_WORTH_KEEPING if only_if_long and out is None else 0.0,
        )
        return job

    @contextlib.contextmanager
    def running(self, *lineups: MatchConfig) -> Iterator[None]:
        """Compile, take the folder, and say how to go on if the block is broken off."""
        self._lineups = lineups
        with self.pool.ready_for(*lineups), self:
            if self._out is not None:
                self._claim()  # so that a bad one is refused now, and not after playing
            self._next_save = time.monotonic() + self._first_save_delay
            if not (self._first_save_delay or self._is_resumed):
                self._save()
            with self.explaining_stops():
                yield

    def play(
        self, work_of: WorkOf, games: Chunk, lineups: Sequence[int]
    ) -> Generator[Piece, None, None]:
        """The results of those lineups, in the order of the games. Close it to stop early."""
        self.recheck(work_of)
        work = work_of([self._lineups[each] for each in lineups])
        with contextlib.closing(self.pool.play_in_order(work, games)) as pieces:
            for piece in pieces:
                known = self.progress.witnesses
                if first := first_checksum(piece, lineups, self._lineups, known):
                    self.progress = dataclasses.replace(self.progress, witnesses=[*known, first])
                yield piece

    def recheck(self, work_of: WorkOf) -> None:
        """Refuse to go on if a plugin's first games no longer end as they did."""
        if not self._is_rechecked:
            for witness in self.progress.witnesses:
                recheck_checksum(witness, work_of, self._lineups, self.pool)
            self._is_rechecked = True
        self._begin()

    def keep(self, totals: Any, reached: int) -> None:
        """Note the progress, and save it if that is due. `totals` must not change afterwards."""
        self.progress = dataclasses.replace(self.progress, totals=totals, reached=reached)
        if time.monotonic() >= self._next_save:
            self._save()

    def run(self, name: str, config: MatchConfig, log: str, title: str, games: int = 0) -> Path:
        """Make the run in the subfolder `name` whole, with these games or else the job's."""
        if self.path is None:
            raise InputError(str(self._write_error))
        manifest, folder = new_manifest(config, games or self.plan.games, log), self.path / name
        make_folder(folder)
        with RunJob(self.pool) as job:
            job.hold(folder)
            writer = job.open(manifest, manifest.games)
            if writer.game_count:
                planned = {each.target for each in self.plan.entrants}
                others = [each for each in writer.manifest.entrants if each.target not in planned]
                check_trust(others, self.path, rerun=False)
                config = job.restored_config()
                if not self._is_rechecked:
                    recheck(config, writer, self.pool)
                self._is_rechecked = True
            self._begin()
            job.fill(config, title)
        self._save()
        return folder

    def store(self, results: pd.DataFrame, **fields: Any) -> None:
        """Store a table, whole or not. `fields` are those of `Study` that differ from the plan."""
        if self.path:
            plan = self.plan
            table = (plan.rules, plan.players, plan.games, plan.seed, plan.command, plan.versions)
            study = Study(plan.kind, results, [each.spec for each in plan.entrants], *table)
            save_study(self.path, dataclasses.replace(study, **fields))

    def finish(self, results: pd.DataFrame, **fields: Any) -> pd.DataFrame:
        """Store the whole table. Its `attrs["path"]` says where, or is None if it is nowhere."""
        results.attrs["path"] = None
        try:
            self.store(results, **fields)
        except RunError as error:  # raising would lose what was played
            notify(f"The result is not stored. {error}")
            return results
        if self.path:
            self.progress = dataclasses.replace(self.progress, finished=self.plan.games)
            self._save()
            results.attrs["path"] = str(self.path)
        return results

    def _begin(self) -> None:
        """A resumed job changes nothing in its folder until its strategies have passed."""
        if self._is_resumed and not self._written:
            self.progress = dataclasses.replace(self.progress, finished=0)
            self._save()

    def _claim(self) -> Path:
        return self.claim(self._out, f"{self.plan.kind}-")

    def _save(self) -> None:
        """Checkpoint, or say once that it failed.

        A job that cannot write plays on, as its result can still be returned.
        """
        try:
            self.checkpoint()
        except (OSError, InputError) as error:
            if not self._write_error:
                notify(f"What is played cannot be kept. {error}")
            self._write_error = error
        self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def _write(self) -> None:
        folder = self.path or self._claim()
        records = updated_records(self.plan.entrants, self.config, self.pool.files_of)
        self.plan = dataclasses.replace(self.plan, entrants=records)
        if self.plan != self._written:
            self.plan.write(folder)
        self.progress.write(folder, self.plan)
        if not (self._written or self._is_resumed):
            command = resume_command(folder, *self.resume_options)
            notify(f"Storing it in {folder}. If it is stopped: {command}")
        self._written = self.plan

    def save_and_summarize(self) -> str:
        if self._written or (self.progress.totals and not self._is_resumed):
            self._save()
        return f"What was played is kept in {self.path}." if self._is_kept else ""

    @property
    def _is_kept(self) -> bool:
        return bool(self._written or self._is_resumed)

    def how_to_resume(self) -> str:
        return super().how_to_resume() if self._is_kept else ""


def table_flags(table: MatchConfig) -> list[object]:
    return ["--players", table.players, "--seed", table.seed, *rule_options(table.rules)]


class ResumeHandler(NamedTuple):
    """How to play one kind of job to its end, and how to print its table in a given format."""

    play: Callable[[StudyJob], pd.DataFrame]
    show: Callable[[pd.DataFrame, Any], None]


def resume_study(
    folder: Path, games: int | None, pool: Pool, handlers: Mapping[str, ResumeHandler], rerun: bool
) -> pd.DataFrame:
    """The job's table, with its kind in `attrs["kind"]`."""
    if not has_plan(folder):
        raise InputError(
            f"{folder} has no {PLAN}, so it cannot be resumed. To play it afresh: "
            f"{load_study(folder).command}"
        )
    with locked(folder):
        plan = read_plan(folder)
        if plan.kind not in handlers:
            raise InputError(f"This mtsim cannot resume a '{plan.kind}'. Upgrade mtsim.")
        plan = dataclasses.replace(plan, games=games or plan.games)
        progress = read_progress(folder, plan)
        if plan.games < progress.reached:
            raise InputError(
                f"{folder} already reaches {progress.reached:,} games, and --games never removes "
                f"any. Give {progress.reached:,} or more."
            )
        is_whole = _has_whole_runs(folder, plan) and progress.finished == plan.games
        results = _stored_table(folder) if is_whole else None
        if results is None:
            check_trust(plan.entrants, folder, rerun)
            table = restore_config(plan, files_are_here=pool.shares_disk)
            results = handlers[plan.kind].play(StudyJob(plan, table, pool, progress, folder))
    results.attrs["kind"] = plan.kind
    return results


def _has_whole_runs(folder: Path, plan: Plan) -> bool:
    """Whether the study's runs lack no game. Refuses if one has more than the plan."""
    places = [path.parent for path in sorted(folder.glob(f"*/{MANIFEST}"))]
    missing = []
    for place in places:
        with locked(place):  # a writer removes stray files, which another's commit also looks like
            writer = RunWriter(place, read_manifest(place))
            writer.aim_for(plan.games)
            missing += writer.missing
    return not missing


def _stored_table(folder: Path) -> pd.DataFrame | None:
    try:
        results = load_study(folder).results
    except RunError as error:
        notify(f"{str(error).partition('. Restore')[0]}. The table is made again.")
        return None
    notify(f"{folder} is already finished.")
    results.attrs["path"] = str(folder)
    return results

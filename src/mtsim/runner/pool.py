"""Spreading work over workers through joblib, and stopping cleanly when it goes wrong."""

import bisect
import contextlib
import functools
import math
import os
import tempfile
import threading
import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtsim._util.deferred import Deferred
from mtsim._util.errors import RunError
from mtsim._util.limits import DEFAULT_TIMEOUT, MAX_TIMEOUT
from mtsim._util.values import read_number
from mtsim.engine.loop import advance
from mtsim.game.config import MatchConfig
from mtsim.game.match import Failure
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.origins import Builtin, InMemory
from mtsim.plugins.reads import merged
from mtsim.runner.cluster import Cluster
from mtsim.runner.cores import may_start_processes, read_jobs
from mtsim.runner.task import Outcome, Task, last_state, overrun, run_task, was_stuck
from mtsim.runner.work import Work
from mtsim.store.layout import Chunk, gaps
from mtsim.strategy.classes import Strategy
from mtsim.strategy.observation.workspace import Workspace
from mtsim.strategy.weights import Weights

if TYPE_CHECKING:
    from mtsim.runner import parallel, processes
else:  # they import joblib, which a short run never needs
    parallel, processes = Deferred("mtsim.runner.parallel"), Deferred("mtsim.runner.processes")

_FIRST_GAMES = 100
# Chunks grow with the run: short ones keep the bar moving, long ones keep the files few.
_SHORTEST_SECONDS, _LONGEST_SECONDS, _SHARE_OF_ELAPSED = 1.5, 20.0, 0.1
_SMALLEST_SECONDS = 0.25


class ChunkQueue:
    """Chunk sizes follow the clock. They shape the files, and never a game's result."""

    def __init__(self, ranges: Iterable[Chunk], most_games: int) -> None:
        self._ranges = sorted(ranges)
        #: How many are taking chunks.
        self.workers = 1
        self._most_games = most_games
        self._rate = 0.0
        self._began = time.monotonic()
        self._lock = threading.Lock()  # joblib takes chunks in a thread of its own

    def __bool__(self) -> bool:
        return bool(self._ranges)

    @property
    def games(self) -> int:
        return sum(chunk.games for chunk in self._ranges)

    @property
    def left_out(self) -> list[Chunk]:
        """The games before its last that it does not hold."""
        return gaps(self._ranges, self._ranges[-1].stop if self._ranges else 0)

    @property
    def seconds(self) -> float:
        """How long a chunk should take."""
        share = _SHARE_OF_ELAPSED * (time.monotonic() - self._began)
        return min(max(share, _SHORTEST_SECONDS), _LONGEST_SECONDS)

    def take(self) -> Chunk:
        with self._lock:
            size = self._size()
            start, stop = self._ranges.pop(0)
            if start + size < stop:
                self._ranges.insert(0, Chunk(start + size, stop))
            return Chunk(start, min(start + size, stop))

    def report(self, planned: Chunk, done: Chunk, seconds: float) -> None:
        """Learn the pace, and take back the games that a worker did not get to."""
        with self._lock:
            self._rate = done.games / max(seconds, 1e-6)
            if done.stop < planned.stop:
                bisect.insort(self._ranges, Chunk(done.stop, planned.stop))

    def _size(self) -> int:
        # Smaller chunks at the end let the workers finish together.
        fair_share = self.games / (2 * self.workers) if self.workers > 1 else self.games
        if not self._rate:
            return max(1, min(_FIRST_GAMES, self._most_games, round(4 * fair_share)))
        size = min(self._rate * self.seconds, max(fair_share, self._rate * _SMALLEST_SECONDS))
        return max(1, min(round(size), self._most_games))


#: Chunks out or waiting to be read, for each worker. joblib itself sets no such limit.
_BACKLOG = 4
_SHORTEST_TIMEOUT = 0.01
#: Built-ins play this long in this process before any worker starts, as starting takes as long.
_SECONDS_IN_PROCESS = 1.0
Piece = tuple[Chunk, Any]


class Pool:
    """Workers for one command. Use it as a context manager."""

    def __init__(
        self, jobs: object = None, scheduler: str | None = None, timeout: object = DEFAULT_TIMEOUT
    ) -> None:
        self._jobs_given = None if jobs is None else read_jobs(jobs)
        self._timeout = read_number("timeout", timeout, _SHORTEST_TIMEOUT, MAX_TIMEOUT)
        self._scheduler = scheduler
        self._cluster: Cluster | None = None
        self._processes: processes.Processes | None = None
        self._cleanup = contextlib.ExitStack()
        self._in_flight: dict[Chunk, Task] = {}
        self._files: dict[str, dict[str, str]] = {}
        #: How much more play may stay in this process. A number of jobs that was given is obeyed.
        self._seconds_here = _SECONDS_IN_PROCESS if jobs is None and not scheduler else 0.0

    def __enter__(self) -> "Pool":
        if self._scheduler:
            self._cluster = self._cleanup.enter_context(
                contextlib.closing(Cluster(self._scheduler))
            )
        return self

    def __exit__(self, *failure: object) -> None:
        with self._cleanup:
            self._stop_processes()

    def _stop_processes(self) -> None:
        if self._processes:
            self._processes.abort()

    @functools.cached_property
    def _jobs(self) -> int:
        return (self._jobs_given or read_jobs(None)) if may_start_processes() else 1

    @functools.cached_property
    def _state_files(self) -> Path:
        """Made when first needed, as Ctrl-C during a compile leaves no time to remove it."""
        folder = tempfile.TemporaryDirectory(prefix="mtsim-", ignore_cleanup_errors=True)
        return Path(self._cleanup.enter_context(folder))

    @contextlib.contextmanager
    def ready_for(self, *lineups: MatchConfig) -> Iterator[None]:
        """Check that the strategies can travel, reach any cluster, and compile, in that order."""
        self._check_sendable(lineups)
        with self:
            for lineup in {_machine_code_of(each): each for each in lineups}.values():
                # In this order, as counting the cores imports joblib.
                lineup.prepare(with_help=advance.needs_compiling and self._jobs > 1)
            yield

    @property
    def shares_disk(self) -> bool:
        return not self._scheduler

    @property
    def options(self) -> list[object]:
        """What a command needs in order to play in the same place, under the same limit."""
        cluster = ["--scheduler", self._scheduler] if self._scheduler else []
        limit = ["--timeout", f"{self._timeout:g}"] if self._timeout != DEFAULT_TIMEOUT else []
        return [*cluster, *limit]

    @property
    def _workers(self) -> int:
        return self._cluster.threads if self._cluster else self._jobs

    def _check_sendable(self, lineups: Sequence[MatchConfig]) -> None:
        """Pickle classes here, where a failure can be explained, and not in a worker's feeder."""
        if not _are_default_builtins(lineups) and not self._stays_in_process(lineups):
            for lineup in lineups:
                for entrant in lineup.entrants:
                    entrant.origin.__reduce_ex__(2)

    def play(self, work: Work, ranges: Iterable[Chunk]) -> Generator[Piece, None, None]:
        """Play these games, and yield each chunk's result in any order. Close it to stop early."""
        queue = ChunkQueue(ranges, work.most_games)
        failed, played = None, queue.left_out
        try:
            while queue and not failed:
                with contextlib.closing(self._dispatch_batch(work, queue)) as batch:
                    for outcome in batch:
                        if outcome.failure:
                            failed = outcome
                            break
                        self._note_files(work, outcome)
                        if self._processes:
                            self._processes.note_growth(outcome.grown_bytes)
                        del self._in_flight[outcome.planned]
                        queue.report(outcome.planned, outcome.done, outcome.seconds)
                        played.append(outcome.done)
                        yield outcome.done, outcome.result
        except BrokenExecutor:
            failed = self._find_killer(work)
        if failed and failed.failure:
            yield from self._games_before(work, played, failed.failure)
            raise failed.failure.as_error(work.lineups[failed.failure.lineup])

    def play_in_order(self, work: Work, games: Chunk) -> Generator[Piece, None, None]:
        """Yield what `play` does with no gap, so that a stop does not depend on timing."""
        waiting: dict[int, Piece] = {}
        next_game = games.start
        with contextlib.closing(self.play(work, [games] if games.games else [])) as pieces:
            for piece in pieces:
                waiting[piece[0].start] = piece
                while next_game in waiting:
                    chunk, result = waiting.pop(next_game)
                    next_game = chunk.stop
                    yield chunk, result

    def play_once(self, work: Work, games: Chunk) -> Any:
        """The result of these games, on one worker."""
        try:
            outcome = self._alone(work, games)
        except BrokenExecutor:
            outcome = self._find_killer(work)
        if outcome.failure:
            raise outcome.failure.as_error(work.lineups[outcome.failure.lineup])
        self._note_files(work, outcome)
        return outcome.result

    def files_of(self, entrant: Entrant) -> dict[str, str]:
        """Each file that it is known to read, on loading or in the games so far."""
        return merged(entrant.files, self._files.get(entrant.label, {}))

    def _note_files(self, work: Work, outcome: Outcome) -> None:
        for entrant in (each for lineup in work.lineups for each in lineup.entrants):
            if seen := outcome.files.get(entrant.label):
                merged(entrant.files, seen)  # raises if a file has changed since loading
                self._files[entrant.label] = merged(self._files.get(entrant.label, {}), seen)

    def _dispatch_batch(self, work: Work, queue: ChunkQueue) -> Generator[Outcome, None, None]:
        """Hand out a batch of chunks: to this process while that is safe and short, or workers."""
        if self._seconds_here > 0 and _are_default_builtins(work.lineups):
            task = Task(work, queue.take(), self._seconds_here, self._timeout)
            self._in_flight = {task.chunk: task}
            outcome = _run_here(task)
            self._seconds_here -= outcome.seconds
            yield outcome
        else:
            self._seconds_here, queue.workers = 0.0, self._workers
            yield from self._run(work, self._tasks(work, queue), min(self._workers, queue.games))

    def _tasks(self, work: Work, queue: ChunkQueue) -> Iterator[Task]:
        """One batch. It also ends when a cluster grows, as joblib cannot widen a call midway."""
        self._in_flight.clear()
        workers = self._workers
        while queue and len(self._in_flight) < _BACKLOG * workers and self._workers <= workers:
            task = self._task(work, queue.take(), 2 * queue.seconds)
            self._in_flight[task.chunk] = task
            yield task
            if self._processes and self._processes.are_bloated:  # the next batch starts new ones
                return

    def _task(self, work: Work, chunk: Chunk, seconds: float = math.inf) -> Task:
        is_local_worker = not self._cluster and not self._stays_in_process(work.lineups)
        state_file = self._state_files / uuid.uuid4().hex if is_local_worker else None
        return Task(work, chunk, seconds, self._timeout, state_file, on_cluster=bool(self._cluster))

    def _stays_in_process(self, lineups: Sequence[MatchConfig]) -> bool:
        """Whether these play in this process.

        With one job, built-ins need no guard, and a Python class is its caller's own code.
        """
        if self._scheduler or self._jobs > 1:
            return False
        origins = [each.origin for lineup in lineups for each in lineup.entrants]
        return not may_start_processes() or all(
            isinstance(origin, Builtin)
            or (
                isinstance(origin, InMemory)
                and origin.is_callers
                and issubclass(origin.load(), Strategy)
            )
            for origin in origins
        )

    def _run(
        self, work: Work, tasks: Iterable[Task], at_once: int
    ) -> Generator[Outcome, None, None]:
        if self._stays_in_process(work.lineups):
            yield from map(_run_here, tasks)
            return

        if self._cluster:
            with self._cluster.watched():
                yield from parallel.in_parallel(tasks, self._cluster, at_once + 1)
        else:
            self._processes = self._processes or processes.Processes()
            self._processes.start(at_once)
            yield from parallel.in_parallel(tasks, self._processes, at_once)

    def _alone(self, work: Work, chunk: Chunk) -> Outcome:
        self._in_flight = {chunk: self._task(work, chunk)}
        [outcome] = self._run(work, self._in_flight.values(), 1)
        return outcome

    def _games_before(self, work: Work, played: list[Chunk], failure: Failure) -> Iterator[Piece]:
        """Play the unfinished games before a failure, so that the first failure is the one told."""
        if failure.is_hung:
            self._stop_processes()
        earlier = [chunk for chunk in played if chunk.start < failure.game]
        yield from self.play(work, gaps(earlier, failure.game))

    def _find_killer(self, work: Work) -> Outcome:
        """A dead worker's error names no task, so play each unfinished game again, alone."""
        self._stop_processes()
        suspects = [
            (task, state) for task in self._in_flight.values() if (state := last_state(task))
        ]
        for task, state in suspects:
            try:
                failure = self._alone(work, Chunk(state.game, state.game + 1)).failure
            except BrokenExecutor:
                self._stop_processes()
                [again] = self._in_flight.values()
                what = overrun(self._timeout) if was_stuck(again) else "killed its worker process"
                failure = Failure.at(last_state(again) or state, what)
            if failure:
                return Outcome(task.chunk, task.chunk, 0.0, failure=failure)
        raise _unexplained_death(work, [state for _, state in suspects])


def _machine_code_of(lineup: MatchConfig) -> tuple[object, ...]:
    """Lineups that differ only in the values of plain parameters run the same compiled code."""

    def shape(entrant: Entrant) -> tuple[object, ...]:
        given = entrant.parameters.items()
        names = tuple((name, id(each) if isinstance(each, Weights) else 0) for name, each in given)
        return entrant.origin.load(), entrant.may_compile, entrant.must_compile, names

    return tuple(map(shape, lineup.entrants))


def _are_default_builtins(lineups: Sequence[MatchConfig]) -> bool:
    """Whether every entrant is a built-in with its own parameters.

    Built-ins with no parameter changed neither crash nor hang, so they need no guard.
    """
    entrants = (each for lineup in lineups for each in lineup.entrants)
    return all(isinstance(each.origin, Builtin) and not each.parameters for each in entrants)


def _run_here(task: Task) -> Outcome:
    """Run a task in this process, and undo any change of working folder by a plugin."""
    origins = [each.origin for lineup in task.work.lineups for each in lineup.entrants]
    if all(isinstance(origin, Builtin) for origin in origins):
        return run_task(task)  # any change is the caller's own, from another thread
    with contextlib.chdir(os.curdir):
        return run_task(task)


def _unexplained_death(work: Work, states: list[Workspace]) -> RunError:
    labels = ", ".join(dict.fromkeys(label for lineup in work.lineups for label in lineup.labels))
    games = " or ".join(f"game {state.game}, round {state.round}" for state in states[:4])
    return RunError(
        f"A worker process died while playing {labels}{f' ({games})' if games else ''}. It did not "
        "happen again, so it was probably killed from outside or ran out of memory."
    )

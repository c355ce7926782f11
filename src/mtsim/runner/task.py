"""One chunk of work, as a worker does it: in a thread, watched for a game that runs too long."""

import contextlib
import ctypes
import dataclasses
import faulthandler
import functools
import mmap
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import psutil

from mtsim._jit.entries import compiler_undisturbed
from mtsim._util.deferred import Deferred
from mtsim._util.errors import RunError
from mtsim.game.leaks import LeakTest
from mtsim.game.match import Failure, Match, StrategyFailed
from mtsim.game.state import GameState
from mtsim.plugins.blame import own_line, what_and_where
from mtsim.plugins.origins import Builtin
from mtsim.rules.ruleset import RULES_VERSION
from mtsim.runner.work import Work
from mtsim.store.layout import Chunk
from mtsim.strategy.observation.workspace import Workspace

_dask = Deferred("mtsim.runner.dask_worker")
_WATCH_SECONDS = 0.1
_STEP_SECONDS = 0.2
#: How long past the timeout a worker whose watcher cannot run is left alive.
_GRACE_SECONDS = 2.0


@dataclass(frozen=True)
class Task:
    work: Work
    chunk: Chunk
    #: After this long the task returns what it has, so that little is lost to an interruption.
    seconds: float
    timeout: float
    #: A file to keep the game's state in, which the parent can read if the worker dies.
    state_file: Path | None = None
    on_cluster: bool = False
    rules_version: int = RULES_VERSION


class Outcome(NamedTuple):
    planned: Chunk
    done: Chunk
    seconds: float
    result: Any = None
    failure: Failure | None = None
    #: See Match.files_read.
    files: Mapping[str, Mapping[str, str]] = {}
    #: How far a local worker has grown since its first task.
    grown_bytes: int = 0


def run_task(task: Task) -> Outcome:
    attempt = _Attempt(task)
    thread = threading.Thread(target=attempt.run, daemon=True)
    with _open_alarm(task.state_file) if task.state_file else contextlib.nullcontext() as alarm:
        try:
            thread.start()
            attempt.watch(thread, alarm)
        finally:
            attempt.is_cancelled = True
            if alarm:
                faulthandler.cancel_dump_traceback_later()
            if thread.is_alive():
                if task.on_cluster:
                    _dask.restart_if_stuck(thread)
                attempt.interrupt(thread)
    if attempt.error:
        raise attempt.error
    if task.state_file:
        with contextlib.suppress(OSError):
            task.state_file.unlink()
            _alarm_file(task.state_file).unlink()
        return attempt.outcome._replace(grown_bytes=_size() - _size_after_first_task())
    return attempt.outcome


def _size() -> int:
    return int(psutil.Process().memory_info().rss)


_size_after_first_task = functools.cache(_size)


def last_state(task: Task) -> Workspace | None:
    """Where a task whose worker died had got to, if it had begun a game."""
    with contextlib.suppress(OSError, ValueError):
        state = Workspace.from_buffer_copy(task.state_file.read_bytes() if task.state_file else b"")
        return state if state.round else None
    return None


def was_stuck(task: Task) -> bool:
    """Whether it was the timeout that ended the task's worker."""
    with contextlib.suppress(OSError):
        return bool(task.state_file and _alarm_file(task.state_file).stat().st_size)
    return False


def _alarm_file(state_file: Path) -> Path:
    """The file in which a worker that is ended for being stuck writes its stack."""
    return state_file.with_suffix(".stuck")


def _open_alarm(state_file: Path) -> BinaryIO:
    try:
        return _alarm_file(state_file).open("wb")
    except OSError:  # a full disk only costs detail in one message
        return Path(os.devnull).open("wb")


def _state_in(state_file: Path | None) -> GameState:
    if state_file:
        with contextlib.suppress(OSError):  # a full disk only costs detail in one message
            state_file.write_bytes(bytes(ctypes.sizeof(Workspace)))
            with state_file.open("r+b") as file:
                return GameState.from_buffer(mmap.mmap(file.fileno(), 0))
    return GameState()


class _Attempt:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.outcome = Outcome(task.chunk, Chunk(task.chunk.start, task.chunk.start), 0.0)
        self.error: BaseException | None = None
        self.is_cancelled = False
        self._match: Match | None = None
        self._next_game = task.chunk.start

    def run(self) -> None:
        try:
            match = self._match = self._load()
            leak_test = LeakTest(self.task.work.lineups, self.task.chunk)
            began = time.monotonic()
            result = self.task.work.perform(match, self._steps(began))
            done = Chunk(self.task.chunk.start, self._next_game)
            seconds, files = time.monotonic() - began, match.files_read()
            leak_test.run(self._new_match)
            self.outcome = Outcome(self.task.chunk, done, seconds, result, files=files)
        except StrategyFailed as failed:
            with contextlib.suppress(KeyboardInterrupt):
                self._explain(failed.__cause__ or failed)
        except BaseException as error:
            self.error = None if self.is_cancelled else error

    def _load(self) -> Match:
        work = self.task.work
        entrants = [each for lineup in work.lineups for each in lineup.entrants]
        with compiler_undisturbed():
            builtins = {
                (each.origin, each.code) for each in entrants if type(each.origin) is Builtin
            }
            same_bots = all(origin.digest == code for origin, code in builtins)
            if self.task.rules_version != RULES_VERSION or not same_bots:
                raise RunError("A worker has another version of mtsim. Install the same on all.")
            return Match(work.lineups, work.tables, _state_in(self.task.state_file))

    def _new_match(self) -> Match:
        with compiler_undisturbed():
            self._match = Match(self.task.work.lineups)
        return self._match

    def _steps(self, began: float) -> Iterator[Chunk]:
        """Ranges that each take a moment, for as long as the task's time lasts."""
        size = 1
        while self._next_game < self.task.chunk.stop and not self.is_cancelled:
            step_began = time.monotonic()
            step = Chunk(self._next_game, min(self._next_game + size, self.task.chunk.stop))
            yield step
            self._next_game, now = step.stop, time.monotonic()
            if now - began > self.task.seconds:
                return
            size *= 2 if now - step_began < _STEP_SECONDS else 1

    def _fail(self, failure: Failure) -> None:
        if not self.is_cancelled:
            self.outcome = self.outcome._replace(failure=failure)

    def _explain(self, error: BaseException) -> None:
        assert self._match is not None
        failure = Failure.at(self._match.state, "failed")
        config = self.task.work.lineups[failure.lineup]
        culprit = failure.culprit(config)
        loaded = culprit.loaded()
        if loaded.is_compiled:
            # Compiled tracebacks have no lines, so meet the same error again in Python.
            self._match = Match([config], uncompiled=[culprit.label])
            try:
                list(self._match.play(failure.game, failure.game + 1))
            except StrategyFailed as again:
                error = again.__cause__ or error
        self._fail(dataclasses.replace(failure, detail=what_and_where(error, loaded.cls)))

    def interrupt(self, thread: threading.Thread) -> None:
        """Break off a game in Python. Compiled code and a sleep go on.

        Loading and writing are left to end, as a library that is broken off may never work again.
        """
        with compiler_undisturbed():
            if self._match and self._match.is_playing:
                stop = ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), stop)
        thread.join(_STEP_SECONDS * 2)

    def watch(self, thread: threading.Thread, alarm: BinaryIO | None) -> None:
        current, spent, before = None, 0.0, _clocks()
        while thread.is_alive() and not (self.task.on_cluster and _dask.is_abandoned()):
            if alarm:
                # This needs no GIL, so it ends even a hang that keeps this thread from running.
                seconds = self.task.timeout + _GRACE_SECONDS
                faulthandler.dump_traceback_later(seconds, exit=True, file=alarm)
            thread.join(_WATCH_SECONDS)
            match = self._match
            game = (match.state.lineup, match.state.game) if match and match.is_playing else None
            now = _clocks()
            spent, before = spent + _time_awake(before, now), now
            if game is None or game != current:
                current, spent = game, 0.0
            elif match and spent > self.task.timeout:
                self._fail(Failure.at(match.state, *_overrun(thread, self.task.timeout), True))
                return


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.process_time()


def _time_awake(before: tuple[float, float], now: tuple[float, float]) -> float:
    """A long gap in which the process did nothing was a pause, such as Ctrl-Z, and not a game's."""
    return min(now[0] - before[0], now[1] - before[1] + 2 * _WATCH_SECONDS)


def _overrun(thread: threading.Thread, timeout: float) -> tuple[str, str]:
    frame = sys._current_frames().get(thread.ident or 0)
    place = own_line(reversed(list(traceback.walk_stack(frame)))) if frame else ""
    advice = "  If it is only slow, raise --timeout."
    return overrun(timeout), f"  {place}\n{advice}" if place else advice


def overrun(timeout: float) -> str:
    return f"was still thinking when the timeout of {timeout:g} s a game ran out"

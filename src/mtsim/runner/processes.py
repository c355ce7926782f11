"""Handing tasks to joblib, and its back end of local worker processes.

joblib's public interface can neither kill a hung worker nor start fresh ones. Its copy of loky can
do both, but has no setting for how its trackers start, or for when it replaces a worker.

joblib's own would reuse workers that still hold a plugin's old imports, and with one job would
run a plugin inside this process, where a crash or a hang could not be reported.
"""

import contextlib
import ctypes
import faulthandler
import functools
import multiprocessing.resource_tracker
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any

import joblib
import psutil
from joblib import ParallelBackendBase
from joblib.externals.loky import process_executor
from joblib.externals.loky.backend import resource_tracker

from mtsim._jit.cache import cache_folder
from mtsim._util.signals import interrupts_deferred
from mtsim._util.terminal import claim_stdout
from mtsim.runner.task import Outcome, Task, run_task

#: Without it a new Python looks in the working folder first, where a random.py would hide its own.
_SAFE_PATH = "PYTHONSAFEPATH"
_starting_trackers = threading.Lock()


def new_executor(count: int, initializer: Callable[[], None], settings: Mapping[str, str]) -> Any:
    """`settings` are added to each worker's environment."""
    _start_trackers()
    return process_executor.ProcessPoolExecutor(
        count,
        initializer=_configure_loky_worker,
        initargs=(initializer, os.environ.get(_SAFE_PATH, "")),
        env={**settings, _SAFE_PATH: "1"},
    )


def _start_trackers() -> None:
    """These helper processes take no environment but the one that they inherit."""
    with _starting_trackers:
        os.putenv(_SAFE_PATH, "1")
        try:
            resource_tracker.ensure_running()
            if os.name == "posix":
                multiprocessing.resource_tracker.ensure_running()
        finally:
            if _SAFE_PATH in os.environ:
                os.putenv(_SAFE_PATH, os.environ[_SAFE_PATH])
            else:
                os.unsetenv(_SAFE_PATH)


def _configure_loky_worker(initializer: Callable[[], None], callers_safe_path: str) -> None:
    os.environ[_SAFE_PATH] = callers_safe_path  # for any script that a plugin runs
    # loky warns as it replaces a worker that has grown, and hangs if warnings are errors.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    initializer()


_PARENT_CHECK_SECONDS = 0.5
_PR_SET_PDEATHSIG = 1
#: Workers are replaced when one has grown by this much, in case a plugin leaks.
_MOST_GROWTH_BYTES = 300_000_000
_ENVIRONMENT = {
    # The workers already fill the cores.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Present but empty keeps loky from printing a traceback for a crash that mtsim explains.
    "PYTHONFAULTHANDLER": "",
}


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    if hasattr(signal, "SIGTSTP"):
        signal.signal(signal.SIGTSTP, _pause)
    if sys.platform == "linux":  # this also ends a hang that lets no other thread run
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    claim_stdout()
    threading.Thread(target=_follow_parent, args=(parent,), daemon=True).start()


def _pause(*signal_and_frame: object) -> None:
    """Ctrl-Z. The timer that ends a hung worker would count the pause; the watcher restarts it."""
    faulthandler.cancel_dump_traceback_later()
    os.kill(os.getpid(), signal.SIGSTOP)


def _follow_parent(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)


@functools.cache
def _size_after_first_task() -> int:
    return psutil.Process().memory_info().rss


def _with_growth(task: Callable[[], Any]) -> tuple[Any, int]:
    """The task's result, and the bytes by which this worker has grown."""
    result = task()
    return result, psutil.Process().memory_info().rss - _size_after_first_task()


@contextlib.contextmanager
def _shielded_from_ctrl_c() -> Iterator[None]:
    """Processes started here inherit the mask, so Ctrl-C cannot catch them half started."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Processes(ParallelBackendBase):  # type: ignore[misc]
    """Workers start with the first task, and last until `stop` or a failure.

    Ctrl-C waits while they start and stop. Left half way, they would print tracebacks, or linger.
    """

    supports_retrieve_callback = True

    def __init__(self) -> None:
        super().__init__()
        self._count = 0
        self._executor: Any = None
        #: Whether a worker has grown so much that `start` will replace them all.
        self.are_bloated = False

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)  # told 1, joblib would not use this back end

    def start(self, count: int) -> None:
        """Have at least this many workers."""
        if self._executor is None or self._count < count or self.are_bloated:
            self.stop()
            with interrupts_deferred():
                self._count, self.are_bloated = count, False
                initializer = functools.partial(_start_worker, os.getpid())
                settings = _ENVIRONMENT | {"MTSIM_CACHE": str(cache_folder().parent)}
                self._executor = new_executor(count, initializer, settings)

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Future[Any]:
        future: Future[Any]
        try:
            with interrupts_deferred(), _shielded_from_ctrl_c():
                future = self._executor.submit(_with_growth, func)
        except Exception as error:  # a worker has died, or all have been stopped
            future = Future()
            future.set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        result, growth = future.result()
        self.are_bloated |= growth > _MOST_GROWTH_BYTES
        return result

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self.stop()

    def stop(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            with interrupts_deferred():
                executor.shutdown(kill_workers=True)


class _Enough(Exception):
    """Stops joblib's generator, which would warn if it were simply closed."""


def in_parallel(tasks: Iterable[Task], backend: Any, at_once: int) -> Iterator[Outcome]:
    parallel = joblib.Parallel(
        max(2, at_once),
        backend,
        "generator_unordered",
        batch_size=1,
        pre_dispatch=at_once,
        # Left out, these would come from a `joblib.parallel_config` of the caller's.
        verbose=0,
        prefer=None,
        require=None,
    )
    outcomes = parallel(joblib.delayed(run_task)(task) for task in tasks)
    try:
        for outcome in outcomes:  # noqa: UP028 (`yield from` would close it)
            yield outcome
    finally:
        with contextlib.suppress(_Enough):
            outcomes.throw(_Enough())

"""An executor of local worker processes, from joblib's copy of loky.

joblib's usual pool reuses workers that still hold a plugin's old imports, and with one job runs a
plugin inside this process, where a crash or a hang could not be reported.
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
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any

import psutil
from joblib.externals.loky import process_executor
from joblib.externals.loky.backend import resource_tracker

from mtsim._jit.cache import cache_folder
from mtsim._util.signals import interrupts_deferred
from mtsim._util.terminal import claim_stdout

#: Without it a new Python looks in the working folder first, where a random.py would hide its own.
_SAFE_PATH = "PYTHONSAFEPATH"
_starting_trackers = threading.Lock()


def new_executor(count: int, initializer: Callable[[], None], settings: Mapping[str, str]) -> Any:
    """A pool of `count` workers. `settings` are added to each one's environment."""
    _start_trackers()
    return process_executor.ProcessPoolExecutor(
        count,
        initializer=_configure_loky_worker,
        initargs=(initializer, os.environ.get(_SAFE_PATH, "")),
        env={**settings, _SAFE_PATH: "1"},
    )


def _start_trackers() -> None:
    """Start loky's helper processes, with a safe path.

    These helper processes take no environment but the one that they inherit.
    """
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
    """Stop for Ctrl-Z, without the timer that ends a hung worker. The watcher restarts that."""
    faulthandler.cancel_dump_traceback_later()
    os.kill(os.getpid(), signal.SIGSTOP)


def _follow_parent(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)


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


class Processes:
    """Workers start with the first task, and last until `abort` or a failure.

    Ctrl-C waits while they start and stop. Left half way, they would print tracebacks, or linger.
    """

    def __init__(self) -> None:
        self._count = 0
        self._executor: Any = None
        #: Whether a worker has grown so much that `start` will replace them all.
        self.are_bloated = False

    def start(self, count: int) -> None:
        """Have at least this many workers."""
        if self._executor is None or self._count < count or self.are_bloated:
            self.abort()
            with interrupts_deferred():
                self._count, self.are_bloated = count, False
                initializer = functools.partial(_start_worker, os.getpid())
                settings = _ENVIRONMENT | {"MTSIM_CACHE": str(cache_folder().parent)}
                self._executor = new_executor(count, initializer, settings)

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        with interrupts_deferred(), _shielded_from_ctrl_c():
            future: Future[Any] = self._executor.submit(function)
        return future

    def note_growth(self, grown_bytes: int) -> None:
        self.are_bloated |= grown_bytes > _MOST_GROWTH_BYTES

    def abort(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            with interrupts_deferred():
                # loky forgets the tasks that it has yet to send, and then looks them up.
                with executor._work_ids.mutex:
                    executor._work_ids.queue.clear()
                executor.shutdown(kill_workers=True)

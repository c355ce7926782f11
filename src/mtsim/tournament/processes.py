"""Local worker processes, as a joblib back end.

joblib's own would reuse workers that still hold a plugin's old imports, and with one job would
run a plugin inside this process, where a crash or a hang could not be reported.
"""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

import psutil
from joblib import ParallelBackendBase
from joblib.externals.loky import ProcessPoolExecutor

from mtsim.messages import claim_stdout

_PARENT_CHECK_SECONDS = 0.5
_WORKER_ENVIRONMENT = {
    # The workers already fill the cores.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Present but empty keeps loky from printing a traceback for a crash that mtsim explains.
    "PYTHONFAULTHANDLER": "",
}


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    claim_stdout()
    threading.Thread(target=_follow_parent, args=(parent,), daemon=True).start()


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


class Processes(ParallelBackendBase):  # type: ignore[misc]
    """Workers start with the first task, and last until `stop` or a failure."""

    supports_retrieve_callback = True

    def __init__(self, count: int) -> None:
        super().__init__()
        self._count = count
        self._executor: Any = None

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)  # told 1, joblib would not use this back end

    def start(self) -> None:
        if self._executor is None:
            self._executor = ProcessPoolExecutor(
                self._count,
                initializer=_start_worker,
                initargs=(os.getpid(),),
                env=_WORKER_ENVIRONMENT,
            )

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Future[Any]:
        future: Future[Any]
        try:
            with _shielded_from_ctrl_c():
                future = self._executor.submit(func)
        except Exception as error:  # a worker has died, or all have been stopped
            future = Future()
            future.set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self.stop()

    def stop(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown(kill_workers=True)

"""What needs Dask itself, on the parent's side and on a worker's. Import it only for a cluster."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any

import distributed
from joblib._dask import DaskDistributedBackend

_STUCK_SECONDS = 5


class Backend(DaskDistributedBackend):  # type: ignore[misc]
    """joblib's own waits for ever on a task that Dask gives up on, and cancels nothing."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)  # told 1, joblib would play in the parent

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Future[Any]:
        def report_failure(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future: Future[Any] = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, BaseException):
            raise out
        return super().retrieve_result_callback(out)

    def abort_everything(self, ensure_ready: bool = True) -> None:
        super().abort_everything(ensure_ready)
        if self.client.status == "running":
            self.client.cancel(list(self._results))

    def give_up(self) -> None:
        """Fail the tasks that are out, without the scheduler's help."""
        for report in list(self._callbacks.values()):
            report(CancelledError())


def is_abandoned() -> bool:
    """Whether the task in this thread has been cancelled. Dask lets such a task run on."""
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def restart_if_stuck(thread: threading.Thread) -> None:
    """Compiled code cannot be interrupted, and would hold one of the cluster's cores for ever."""

    def wait_then_exit() -> None:
        thread.join(_STUCK_SECONDS)
        if thread.is_alive():
            os._exit(1)

    if distributed.get_worker().nanny:  # which starts a new process
        threading.Thread(target=wait_then_exit, daemon=True).start()

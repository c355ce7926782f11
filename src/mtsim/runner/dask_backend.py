"""What needs Dask itself, on the parent's side and on a worker's. Import it only for a cluster."""

import os
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import distributed
from joblib import ParallelBackendBase

_STUCK_SECONDS = 5


class Backend(ParallelBackendBase):  # type: ignore[misc]
    """joblib's own waits for ever on a task that Dask gives up on, and cancels nothing."""

    supports_retrieve_callback = True

    def __init__(self, client: distributed.Client) -> None:
        super().__init__()
        self._client = client
        #: Each task that is out, and whom to tell of its end.
        self._callbacks: dict[Any, Callable[[Any], None]] = {}

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)  # told 1, joblib would play in the parent

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Any:
        try:
            future = self._client.submit(func, key=f"mtsim-{uuid.uuid4().hex}")
        except Exception:  # of many kinds, when the scheduler is gone
            callback(None)
            return None
        self._callbacks[future] = callback
        future.add_done_callback(self._report)
        return future

    def _report(self, future: Any) -> None:
        if callback := self._callbacks.pop(future, None):
            callback(future)

    def retrieve_result_callback(self, future: Any) -> Any:
        if future is None:
            raise CancelledError
        try:
            return future.result()
        finally:
            future.release()  # or the worker keeps the result for as long as joblib keeps this

    def abort_everything(self, ensure_ready: bool = True) -> None:
        abandoned, self._callbacks = self._callbacks, {}
        if self._client.status == "running":
            self._client.cancel(list(abandoned))

    def give_up(self) -> None:
        """Fail the tasks that are out, without the scheduler's help."""
        for callback in list(self._callbacks.values()):
            callback(None)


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

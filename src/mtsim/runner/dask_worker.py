"""What a task asks of the Dask worker that runs it."""

import os
import threading

import distributed

_STUCK_SECONDS = 5


def is_abandoned() -> bool:
    """Whether the task in this thread has been cancelled. Dask lets such a task run on."""
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def restart_if_stuck(thread: threading.Thread) -> None:
    """End this worker if the thread does not stop soon.

    Compiled code cannot be interrupted, and would hold one of the cluster's cores for ever.
    """

    def wait_then_exit() -> None:
        thread.join(_STUCK_SECONDS)
        if thread.is_alive():
            os._exit(1)

    if distributed.get_worker().nanny:  # which starts a new process
        threading.Thread(target=wait_then_exit, daemon=True).start()

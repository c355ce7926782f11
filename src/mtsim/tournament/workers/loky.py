"""The only file that reaches into joblib's private modules.

joblib's public interface can neither kill a hung worker nor start fresh ones. Its copy of loky can
do both, but has no setting for how its trackers start, or for when it replaces a worker.
"""

import multiprocessing.resource_tracker
import os
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any

from joblib.externals.loky import process_executor
from joblib.externals.loky.backend import resource_tracker

#: Without it a new Python looks in the working folder first, where a random.py would hide its own.
_SAFE_PATH = "PYTHONSAFEPATH"
_starting_trackers = threading.Lock()


def new_executor(count: int, initializer: Callable[[], None], settings: Mapping[str, str]) -> Any:
    """`settings` are added to each worker's environment."""
    _start_trackers()
    return process_executor.ProcessPoolExecutor(
        count,
        initializer=_start_worker,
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


def _start_worker(initializer: Callable[[], None], callers_safe_path: str) -> None:
    os.environ[_SAFE_PATH] = callers_safe_path  # for any script that a plugin runs
    # loky warns as it replaces a worker that has grown, and hangs if warnings are errors.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    initializer()

"""Refusing to use polars in a forked process, where it would wait for its parent's threads."""

import contextlib
import os
import sys
from pathlib import Path

from mtsim._util.errors import RunError

#: The first process to fork while polars had threads at work.
_forked_from: list[int] = []


def check_not_forked() -> None:
    if _forked_from and _forked_from[0] != os.getpid():
        raise RunError(
            "This process was forked from one that had used polars, which would hang here. Start "
            'it with multiprocessing.get_context("spawn") instead.'
        )


def _note_fork() -> None:
    if "polars" in sys.modules and not _forked_from:
        with contextlib.suppress(OSError):  # a thread has just ended
            names = (path.read_text() for path in Path("/proc/self/task").glob("*/comm"))
            if "polars-0\n" in names:
                _forked_from.append(os.getpid())


if sys.platform == "linux":  # the one system where Python forks by default
    os.register_at_fork(before=_note_fork)

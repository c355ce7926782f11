"""How many workers the machine's cores and memory allow."""

from __future__ import annotations

import contextlib
import multiprocessing
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

from mtsim._util.deferred import joblib
from mtsim._util.errors import InputError
from mtsim._util.limits import MAX_JOBS
from mtsim._util.values import read_whole

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_memory() -> int:
    """The machine's memory in bytes, or less under a container's or a batch job's limit."""
    limits = [psutil.virtual_memory().total]
    for path in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # no such group here, or "max"
            limits.append(int(path.read_bytes()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    """The memory limits of this process's control group, and of every group above it."""
    try:
        lines = _OWN_GROUPS.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, place = line.split(":", 2)
        group = PurePosixPath(place.lstrip("/"))
        for each in (group, *group.parents):
            if not controllers:  # cgroup v2
                yield _GROUPS / each / "memory.max"
            elif "memory" in controllers.split(","):
                yield _GROUPS / controllers / each / "memory.limit_in_bytes"


_BYTES_A_WORKER = 200_000_000


def read_jobs(jobs: object) -> int:
    """The number given or, for None, every core that there is memory for."""
    most = max(1, usable_memory() // _BYTES_A_WORKER)
    if jobs is None or jobs == -1:
        return int(min(joblib.cpu_count(), most))
    count = read_whole("jobs", jobs, 1, MAX_JOBS)
    if count > most:
        raise InputError(f"There is memory here for {most} jobs, not {count:,}. Lower --jobs.")
    return count


def may_start_processes() -> bool:
    """Whether this process may start others. A `multiprocessing.Pool` worker may not."""
    return not multiprocessing.current_process().daemon

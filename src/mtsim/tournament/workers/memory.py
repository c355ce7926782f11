"""How much memory this process and its workers may use."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_memory() -> int:
    """In bytes: the machine's, or less if a container or a batch system has set a limit."""
    limits = [psutil.virtual_memory().total]
    for path in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # no such group here, or "max"
            limits.append(int(path.read_bytes()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    """Those of this process's control group, and of every group above it."""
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

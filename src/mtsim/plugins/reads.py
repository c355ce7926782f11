"""The files that a plugin reads, which are as much a part of it as its code.

Python announces each file that it opens to an audit hook. One that C code opens goes unseen.
"""

import contextlib
import functools
import importlib.util
import os
import stat
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mtsim._util.errors import RunError
from mtsim.strategy.introspection import file_digest, is_installed

#: In place of a digest: the plugin writes this file while it plays, so it is no input.
OUTPUT = "output"
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_IMPORTERS = ("importlib._bootstrap_external", "_frozen_importlib_external", "zipimport")
#: These read on mtsim's behalf, or for a traceback.
_BYSTANDERS = ("mtsim.", "tokenize", "linecache", "numba.")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/")
_PACKAGE = Path(__file__).parents[1]
_current = threading.local()


class Reads:
    """Each file opened, by the path that the plugin gave, so a relative one stays relative."""

    def __init__(self) -> None:
        self._home = Path.cwd()
        self._digests: dict[str, str] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._written: set[str] = set()
        self._changed: set[str] = set()

    def digests(self, known: Mapping[str, str] | None = None) -> dict[str, str]:
        """Given what is `known` of a plugin in play, those files that it writes are OUTPUT."""
        if known is None:
            return dict(self._digests)
        if unsteady := self._changed - self._written:
            raise changed_during_run(min(unsteady))
        outputs = self._written & {*self._digests, *known}
        return self._digests | dict.fromkeys(outputs, OUTPUT)

    def note(self, path: str, is_writing: bool = False) -> None:
        name = path if Path.cwd() == self._home else str(Path(path).absolute())
        if is_writing:
            self._written.add(name)
            return
        found = Path(path).stat()
        stamp = (found.st_mtime_ns, found.st_size)
        if stat.S_ISREG(found.st_mode) and self._stamps.get(name) != stamp:
            self._stamps[name], digest = stamp, file_digest(path)
            if self._digests.get(name, digest) != digest:
                self._changed.add(name)
            self._digests[name] = digest


def changed_during_run(path: str) -> RunError:
    return RunError(
        f"{path}, which a strategy reads, is not what it was when these games began, or differs "
        "between workers. Put it back, or start a new run."
    )


def merged(known: Mapping[str, str], seen: Mapping[str, str]) -> dict[str, str]:
    """Merge two records of files. It is an error for one input to have had two contents."""
    both = {**seen, **known}
    for path, digest in seen.items():
        if digest == OUTPUT:
            both[path] = OUTPUT
        elif both[path] not in (digest, OUTPUT):
            raise changed_during_run(path)
    return both


def listen(reads: Reads | None) -> None:
    """Note what this thread opens from now on in `reads`."""
    if reads:
        _add_hook()
    _current.reads = reads


@contextlib.contextmanager
def listening(reads: Reads | None) -> Iterator[None]:
    before = getattr(_current, "reads", None)
    listen(reads)
    try:
        yield
    finally:
        listen(before)


@functools.cache
def _add_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and (reads := getattr(_current, "reads", None)):
        # The plugin's own call reports a file that is not there. A descriptor is no path.
        with listening(None), contextlib.suppress(OSError, ValueError, TypeError):
            if path := _input_path(os.fsdecode(details[0]), sys._getframe(1)):
                reads.note(path, bool(details[2] & _WRITING))


def _input_path(path: str, frame: Any) -> str:
    """The file's path; empty for one that is not the plugin's business."""
    while (opener := frame.f_globals.get("__name__", "")).startswith("pathlib"):
        frame = frame.f_back
    if opener in _IMPORTERS:
        path = importlib.util.source_from_cache(path) if path.endswith(".pyc") else path
        return "" if is_installed(path) or Path(path).is_relative_to(_PACKAGE) else path
    return "" if opener.startswith(_BYSTANDERS) or path.startswith(_SYSTEM_FOLDERS) else path


def note_read(path: str) -> None:
    """Count a file that mtsim opens for the plugin."""
    if reads := getattr(_current, "reads", None):
        reads.note(path)

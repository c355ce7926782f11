"""Keeping whatever a plugin prints, from Python or from C, out of a command's results."""

import contextlib
import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any, TextIO

from mtsim.terminal import STDERR, STDOUT

#: Streams that plugins put in `sys.stdout`. Freed, a wrapper would close the stream beneath it.
_displaced: list[object] = []


class _SharedStdout:
    """Standard output to a command, and standard error to whatever the command calls.

    A plugin may print at any time: on import, in a game, from a thread of its own or at exit.
    """

    def __init__(self, results: TextIO, original: TextIO) -> None:
        self.results, self.original = results, original

    def __getattr__(self, name: str) -> Any:
        return getattr(self.results if _is_command_printing() else sys.stderr, name)


def _is_command_printing() -> bool:
    """Whether the nearest caller in mtsim is part of the command line."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("mtsim.") and module != __name__:
            return module.startswith("mtsim.cli.")
    return False


def _set_stdout(stream: Any) -> None:
    _displaced.append(sys.stdout)
    vars(sys).update(stdout=stream, __stdout__=stream)


@contextlib.contextmanager
def results_kept_apart() -> Iterator[None]:
    """Descriptor 1 leads to standard error from now on, as C flushes its buffers only at exit."""
    original = sys.__stdout__
    if original is None or sys.stdout is not original or sys.stderr is None:
        yield  # closed, or captured by a program that has called `main`
        return
    original.reconfigure(errors="backslashreplace", line_buffering=True)
    results = os.fdopen(os.dup(STDOUT), "w", 1, original.encoding, original.errors)
    os.dup2(STDERR, STDOUT)
    _set_stdout(_SharedStdout(results, original))
    try:
        yield
    finally:
        _set_stdout(original)
        with contextlib.suppress(OSError):  # each line was flushed, so the command has met it
            results.close()


def reclaim_stdout() -> None:
    """Before results are printed, in case a plugin has replaced `sys.stdout`."""
    stream: object = sys.__stdout__
    if isinstance(stream, _SharedStdout):
        _set_stdout(stream)


def let_plugins_print() -> None:
    """Give standard output back to everyone, for a debugger."""
    stream: object = sys.__stdout__
    if isinstance(stream, _SharedStdout):
        os.dup2(stream.results.fileno(), STDOUT)
        _set_stdout(stream.original)

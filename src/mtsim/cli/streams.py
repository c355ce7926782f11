"""Keeping whatever a plugin prints, from Python or from C, out of a command's results."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from mtsim.base.terminal import STDERR, STDOUT

_USUAL_WIDTH = 80
_kept_apart: list[TextIO] = []


def results() -> TextIO:
    """What standard output was when the command began."""
    return _kept_apart[-1] if _kept_apart else sys.stdout


def say(text: object = "", end: str = "\n") -> None:
    print(text, end=end, file=results(), flush=True)


def terminal_width() -> int:
    """0 if the results do not go to a terminal."""
    if not results().isatty():
        return 0
    chosen = os.environ.get("COLUMNS", "")
    actual = os.get_terminal_size(results().fileno()).columns
    return (int(chosen) if chosen.isdecimal() else 0) or actual or _USUAL_WIDTH


@contextlib.contextmanager
def results_kept_apart() -> Iterator[None]:
    """Descriptor 1 leads to standard error from now on, as C flushes its buffers only at exit."""
    original = sys.__stdout__
    if original is None or sys.stdout is not original or sys.stderr is None:
        yield  # closed, or captured by a program that has called `main`
        return
    original.reconfigure(errors="backslashreplace", line_buffering=True)
    _kept_apart.append(os.fdopen(os.dup(STDOUT), "w", 1, original.encoding, original.errors))
    os.dup2(STDERR, STDOUT)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # each line was flushed, so the command has met it
            _kept_apart.pop().close()

"""Keeping whatever a plugin prints, from Python or from C, out of a command's results."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from mtsim.base.terminal import STDERR, STDOUT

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
    from rich.console import Console

    return Console(file=results()).width


@contextlib.contextmanager
def _python_prints_kept_apart() -> Iterator[None]:
    _kept_apart.append(results())
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        _kept_apart.pop()


@contextlib.contextmanager
def results_kept_apart() -> Iterator[None]:
    """Descriptor 1 leads to standard error from now on, as C flushes its buffers only at exit."""
    original = sys.__stdout__
    if sys.stdout is None or sys.stderr is None:  # closed
        yield
        return
    if original is None or sys.stdout is not original:  # captured by a program that called `main`
        with _python_prints_kept_apart():
            yield
        return
    original.reconfigure(errors="backslashreplace", line_buffering=True)
    _kept_apart.append(os.fdopen(os.dup(STDOUT), "w", 1, original.encoding, original.errors))
    os.dup2(STDERR, STDOUT)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # each line was flushed, so the command has met it
            _kept_apart.pop().close()

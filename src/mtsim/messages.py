"""Putting things in words for a person, and telling them on standard error."""

import contextlib
import math
import os
import re
import shlex
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator

_STDOUT, _STDERR = 1, 2
_SPARE_DECIMALS = 2


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") and char != "\n" else char
        for char in text
    )


def notify(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def in_words(items: Iterable[str], joint: str = "and") -> str:
    """`a, b and c`."""
    *most, last = items
    return f"{', '.join(most)} {joint} {last}" if most else last


def interval(value: float | None, low: float | None, high: float | None, form: str) -> str:
    """`12.3 (11.9 to 12.7)`, in a format such as `.1f` or `+.2%`."""
    if value is None:
        return "-"
    if low is None or high is None or math.isnan(high - low):
        return f"{value:{form}} (too few games)"
    for _ in range(_SPARE_DECIMALS):  # after a million games, both ends may round to one figure
        if low != high and f"{low:{form}}" == f"{high:{form}}":
            form = re.sub(r"(?<=\.)\d+", lambda places: str(int(places[0]) + 1), form)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def as_text(value: object) -> str:
    """As a person would type it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def command_line(words: Iterable[object]) -> str:
    """A command, quoted for this system's shell."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


@contextlib.contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """A bar that counts games, on a terminal only. Yields the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda games: None
        return
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.completed:,.0f}/{task.total:,.0f} games {task.fields[rate]}"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=120,
    )
    task = bar.add_task(printable(label), total=total, completed=done, rate="")

    def advance(games: int) -> None:
        bar.advance(task, games)
        if speed := bar.tasks[0].speed:
            bar.update(task, rate=f"{speed:,.{0 if speed >= 10 else 1}f}/s")

    with bar:
        yield advance


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep whatever a plugin prints, from Python or from C, out of the results."""
    sys.stdout.flush()
    saved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)


def claim_stdout() -> None:
    """Send a worker's standard output to standard error for good."""
    os.dup2(_STDERR, _STDOUT)
    sys.stdout = sys.stderr

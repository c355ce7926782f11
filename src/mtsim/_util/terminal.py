"""The standard streams: messages and progress go to standard error, and results alone to output."""

import contextlib
import os
import sys
import unicodedata
from collections.abc import Callable, Iterator

from mtsim._util.deferred import console
from mtsim._util.deferred import progress as bars

STDOUT, STDERR = 1, 2


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") and char != "\n" else char
        for char in text
    )


def notify(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(
    label: str, total: int, done: int = 0, is_hidden: bool = False
) -> Iterator[Callable[[int], None]]:
    """A bar that counts games, on a terminal only. Yields the function that advances it."""
    if is_hidden or not (sys.stderr and sys.stderr.isatty()):
        yield lambda games: None
        return
    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.completed:,.0f}/{task.total:,.0f} games {task.fields[rate]}"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        speed_estimate_period=120,
    )
    task = bar.add_task(printable(label), total=total, completed=done, rate="")

    def advance(games: int) -> None:
        bar.advance(task, games)
        if speed := bar.tasks[0].speed:
            bar.update(task, rate=f"{speed:,.{0 if speed >= 10 else 1}f}/s")

    with bar:
        yield advance


def claim_stdout() -> None:
    """Send a worker's standard output to standard error for good."""
    os.dup2(STDERR, STDOUT)
    sys.stdout = sys.stderr

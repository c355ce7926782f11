"""Printing results as a table, as JSON or as CSV, apart from whatever a plugin prints."""

from __future__ import annotations

import contextlib
import json
import math
import os
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TextIO, TypeAlias

from mtsim._util.deferred import box, pd
from mtsim._util.deferred import console as rich_console
from mtsim._util.deferred import table as rich_table
from mtsim._util.deferred import text as rich_text
from mtsim._util.messages import interval
from mtsim._util.terminal import STDERR, STDOUT, printable
from mtsim.cli.options import Format
from mtsim.store.spreadsheets import to_csv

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
    return rich_console.Console(file=results()).width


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


#: A frame, or its rows where a command has no other need of pandas, which is slow to import.
Result: TypeAlias = "pd.DataFrame | list[dict[Any, Any]]"
Row = Mapping[str, Any]
#: Each heading, and how to get its cell from a row.
Columns = Mapping[str, Callable[[Row], object]]

_WIDTH = 100
_GAP = 3  # between two columns


def rows_of(frame: Result) -> list[dict[str, Any]]:
    """The rows, with None for whatever is missing or infinite."""
    if not isinstance(frame, list):
        return rows_of(frame.astype(object).where(frame.notna(), None).to_dict("records"))

    def plain(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return [{str(key): plain(value) for key, value in row.items()} for row in frame]


def print_data(frame: Result, output: Format) -> bool:
    """Print JSON or CSV if that is what was asked for, and say whether it was."""
    if output == Format.JSON:
        say(json.dumps(rows_of(frame), indent=2))
    elif output == Format.CSV:
        say(to_csv(frame), end="")
    return output != Format.TABLE


def print_table(frame: Result, columns: Columns, left: Sequence[int] = (0,)) -> None:
    """Print a table. `left` lists the columns that hold words. Text is never read as markup.

    A table of figures that is too wide for the terminal is printed in parts, each with the words.
    """
    console = rich_console.Console(
        file=results(), width=min(terminal_width() or _WIDTH, _WIDTH), highlight=False
    )
    rows = rows_of(frame)
    texts = [
        [rich_text.Text(printable(str(text))) for text in (heading, *map(cell, rows))]
        for heading, cell in columns.items()
    ]
    widths = [max(text.cell_len for text in column) + _GAP for column in texts]
    for number, part in enumerate(_parts(widths, left, console.width + _GAP)):
        table = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index in part:
            side: Literal["left", "right"] = "left" if index in left else "right"
            table.add_column(texts[index][0], justify=side, overflow="fold")
        for cells in zip(*(texts[index][1:] for index in part), strict=True):
            table.add_row(*cells)
        if number:
            console.line()
        console.print(table)


def _parts(widths: Sequence[int], left: Sequence[int], room: int) -> list[list[int]]:
    """Which columns go together. Words wrap well, so a table with later ones stays whole."""
    if list(left) != list(range(len(left))):
        return [list(range(len(widths)))]
    parts = [list(left)]
    for index in range(len(left), len(widths)):
        if len(parts[-1]) > len(left) and sum(widths[i] for i in (*parts[-1], index)) > room:
            parts.append(list(left))
        parts[-1].append(index)
    return parts


def paragraph(text: str, indent: str = "") -> str:
    """A paragraph that fits the terminal, with every line indented."""
    room = max(min(terminal_width() or _WIDTH, _WIDTH) - len(indent), 1)
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    return "\n".join(indent + printable(line) for line in lines)


def print_notes(notes: Iterable[str]) -> None:
    """Paragraphs. A command that ends one gets a line of its own, unbroken, to be pasted."""
    for note in notes:
        prose, found, arguments = note.partition(": mtsim ")
        say(f"\n{paragraph(f'{prose}:' if found else prose)}")
        if found:
            say(printable(f"  mtsim {arguments}"))


def with_interval(name: str, form: str, prefix: str | None = None) -> Callable[[Row], str]:
    """A cell from the fields `name`, `name_low` and `name_high`, or those of another prefix."""
    start = f"{name}_" if prefix is None else prefix
    return lambda row: interval(row[name], row[f"{start}low"], row[f"{start}high"], form)

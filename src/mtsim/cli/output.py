"""Printing results as a table, as JSON or as CSV."""

from __future__ import annotations

import json
import math
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mtsim.cli.options import Format
from mtsim.messages import interval, printable

if TYPE_CHECKING:
    import pandas as pd

Row = Mapping[str, Any]
#: Each heading, and how to get its cell from a row.
Columns = Mapping[str, Callable[[Row], object]]

_PIPED_WIDTH, _NOTE_WIDTH = 1000, 100


def rows_of(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows, with None for whatever is missing or infinite."""
    import pandas as pd

    def plain(value: Any) -> Any:
        return None if pd.isna(value) or value in (math.inf, -math.inf) else value

    return [
        {str(key): plain(value) for key, value in row.items()} for row in frame.to_dict("records")
    ]


def print_data(frame: pd.DataFrame, output: Format) -> bool:
    """Print JSON or CSV if that is what was asked for, and say whether it was."""
    if output == Format.JSON:
        print(json.dumps(rows_of(frame), indent=2))
    elif output == Format.CSV:
        from mtsim.store.spreadsheets import to_csv

        print(to_csv(frame), end="")
    return output != Format.TABLE


def print_table(frame: pd.DataFrame, columns: Columns, left: Sequence[int] = (0,)) -> None:
    """`left` lists the columns that hold words. Text is never read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(columns):
        table.add_column(
            Text(heading), justify="left" if index in left else "right", overflow="fold"
        )
    for row in rows_of(frame):
        table.add_row(*(Text(printable(str(cell(row)))) for cell in columns.values()))
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH, highlight=False).print(table)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        lines = textwrap.wrap(note, _NOTE_WIDTH, break_long_words=False, break_on_hyphens=False)
        print("", *map(printable, lines), sep="\n")


def with_interval(name: str, form: str, prefix: str | None = None) -> Callable[[Row], str]:
    """A cell from the fields `name`, `name_low` and `name_high`, or those of another prefix."""
    start = f"{name}_" if prefix is None else prefix
    return lambda row: interval(row[name], row[f"{start}low"], row[f"{start}high"], form)

"""`mtsim export`."""

from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim.base.terminal import printable
from mtsim.cli import options as opt
from mtsim.cli.streams import say


def export(
    run: opt.RunFolder,
    table: Annotated[
        str,
        typer.Argument(
            metavar="states|decisions",
            help="states: the table after each action. decisions: each real choice, as arrays.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the files.")],
) -> None:
    """Write a run's states or decisions as Parquet, to learn from."""
    say(printable(str(mtsim.export(run, table, out))))

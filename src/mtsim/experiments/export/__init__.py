"""The command `mtsim export`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim._util.terminal import printable
from mtsim.cli import options as opt
from mtsim.cli.output import say


def command(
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
    from mtsim.experiments.export.export import export

    say(printable(str(export(run, table, out))))

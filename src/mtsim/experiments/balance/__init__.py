"""The command `mtsim balance`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim.cli import options as opt


def command(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="The folder of a run, sweep or design.")
    ],
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Print a game's scorecard: its length, skill, comebacks and more."""
    from mtsim.experiments.balance.balance import balance, print_balance

    print_balance(balance(run), output)

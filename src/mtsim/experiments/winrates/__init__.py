"""The command `mtsim winrates`."""

from __future__ import annotations

from typing import Annotated

import typer

import mtsim
from mtsim.cli import options as opt


def command(
    run: opt.RunFolder,
    by: Annotated[
        str | None, typer.Option(metavar="seat", help="Split each strategy's row by seat.")
    ] = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Print a run's win rates, with intervals."""
    from mtsim.experiments.winrates.table import print_win_rates

    print_win_rates(mtsim.load(run), output, by)

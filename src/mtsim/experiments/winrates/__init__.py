"""The command `mtsim winrates`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim.cli import options as opt


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run or a sweep.")],
    by: Annotated[
        str | None, typer.Option(metavar="seat", help="Split each strategy's row by seat.")
    ] = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Print a run's win rates, with intervals."""
    from mtsim.experiments.winrates.table import print_rates, print_win_rates
    from mtsim.store.studies import is_study

    if is_study(run):
        from mtsim.experiments.report.study_subject import runs_in

        print_rates(runs_in(run), output, by)
    else:
        print_win_rates(mtsim.load(run), output, by)

"""`mtsim resume`."""

from typing import Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_TIMEOUT
from mtsim.cli import options as opt
from mtsim.cli.commands.winrates import print_win_rates


def resume(
    run: opt.RunFolder,
    games: Annotated[
        str | None, typer.Option(metavar="N", help="Extend the run to this many games in all.")
    ] = None,
    jobs: opt.Jobs = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Finish an interrupted run, or extend one."""
    print_win_rates(
        mtsim.resume(run, games, jobs=jobs, timeout=timeout, scheduler=scheduler), output
    )

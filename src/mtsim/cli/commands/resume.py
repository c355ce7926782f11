"""`mtsim resume`."""

import importlib
from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_TIMEOUT
from mtsim.cli import options as opt
from mtsim.cli.commands.winrates import print_win_rates


def resume(
    run: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", help="The folder of a run, sweep, compare, rank, timing or tune."
        ),
    ],
    games: Annotated[
        str | None,
        typer.Option(metavar="N", help="Extend it, as if it had been started with this --games."),
    ] = None,
    jobs: opt.Jobs = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    rerun: opt.Rerun = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Finish an interrupted run or other long job, or extend one."""
    result = mtsim.resume(run, games, jobs=jobs, timeout=timeout, scheduler=scheduler, rerun=rerun)
    if isinstance(result, mtsim.Run):
        print_win_rates(result, output)
    else:
        kind = result.attrs["kind"]
        command = importlib.import_module(f"mtsim.cli.commands.{kind}")
        getattr(command, f"print_{kind}")(result, output)

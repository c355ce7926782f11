"""The command `mtsim resume`."""

from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim._util.limits import DEFAULT_TIMEOUT
from mtsim.cli import options as opt


def command(
    run: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER",
            help="The folder of a run, sweep, design, compare, rank, timing or tune.",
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
    from mtsim.experiments.resume.resume import resume
    from mtsim.experiments.winrates.table import print_win_rates

    result = resume(run, games, jobs=jobs, timeout=timeout, scheduler=scheduler, rerun=rerun)
    if isinstance(result, mtsim.Run):
        print_win_rates(result, output)
    else:
        from mtsim.experiments.resume.handlers import RESUME_HANDLERS

        RESUME_HANDLERS[result.attrs["kind"]].show(result, output)

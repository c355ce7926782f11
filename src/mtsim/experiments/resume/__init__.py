"""The command `mtsim resume`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim._util.limits import DEFAULT_TIMEOUT
from mtsim.cli import options as opt
from mtsim.cli.output import print_data
from mtsim.experiments.play import at_the_terminal


def command(
    run: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER",
            help="The folder of a run, sweep, design, compare, rank, timing, tune or play.",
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
    from mtsim.store.manifest import read_manifest
    from mtsim.store.studies import is_study

    is_a_game = not is_study(run) and read_manifest(run).has_person
    with at_the_terminal(output) if is_a_game else contextlib.nullcontext():
        result = resume(run, games, jobs=jobs, timeout=timeout, scheduler=scheduler, rerun=rerun)
    if is_a_game:
        print_data(result.games.collect().to_dicts(), output)
    elif isinstance(result, mtsim.Run):
        print_win_rates(result, output)
    else:
        from mtsim.experiments.resume.handlers import RESUME_HANDLERS

        RESUME_HANDLERS[result.attrs["kind"]].show(result, output)

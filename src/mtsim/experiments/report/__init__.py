"""The command `mtsim report`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim._util.values import read_path
from mtsim.cli.output import say


def command(
    run: Annotated[
        Path,
        typer.Argument(metavar="RUN", help="The folder of a run, sweep, design, rank or timing."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write it; by default, reports/<run's name>."),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
) -> None:
    """Write figures and index.html, and print the page's path."""
    from mtsim.experiments.report.report import write_report, write_study_report
    from mtsim.store.reader import StoredRun
    from mtsim.store.studies import is_study

    run = read_path(run)
    if is_study(run):
        say(write_study_report(run, out, title))
    else:
        say(write_report(StoredRun(run), out, title))

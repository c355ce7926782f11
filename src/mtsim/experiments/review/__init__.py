"""The command `mtsim review`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim._util.errors import RunError
from mtsim._util.limits import DEFAULT_JUDGE, DEFAULT_TIMEOUT
from mtsim._util.terminal import notify
from mtsim.cli import options as opt
from mtsim.cli.output import print_data


def command(
    run: opt.RunFolder,
    game: Annotated[
        int | None, typer.Argument(metavar="GAME", help="Only this game; they count from 0.")
    ] = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Only this strategy, from more games.")
    ] = None,
    judge: Annotated[
        str, typer.Option(metavar="STRATEGY", help="Whose choices to measure against.")
    ] = DEFAULT_JUDGE,
    games: Annotated[
        str | None,
        typer.Option(metavar="N", help="Games to sample; by default, about a minute's worth."),
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the table, as .png or .svg.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="S", help="With GAME: only this seat, from 0.")
    ] = None,
    round: Annotated[
        int | None, typer.Option(metavar="R", help="With GAME: only this round, from 1.")
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With GAME: also write a page with the costly moves."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="By default, the run's.")] = None,
    jobs: opt.Jobs = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    rerun: opt.Rerun = False,
    details: opt.Details = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Find where a strategy loses points, or judge each choice of one game."""
    from mtsim.experiments.review.review import print_choices, print_kinds, review
    from mtsim.store.manifest import read_manifest

    if game is None and output == opt.Format.TABLE and not (strategy or games or figure):
        game = 0 if read_manifest(run).games == 1 else None  # its habits would be mere luck
    table = review(
        run,
        game,
        judge=judge,
        seed=seed,
        strategy=strategy,
        games=games,
        figure=figure,
        jobs=jobs,
        timeout=timeout,
        seat=seat,
        round=round,
        html=html,
        rerun=rerun,
    )
    if not print_data(table, output):
        (print_kinds if game is None else print_choices)(table, details)
    if figure and not table.attrs["figure"]:
        raise RunError("The table was printed, but its figure could not be written.")
    if html or figure:
        notify(f"Wrote {html or figure}.")

"""The command `mtsim replay`."""

from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim._util.terminal import notify
from mtsim.cli import options as opt
from mtsim.cli.output import say, terminal_width


def command(
    run: opt.RunFolder,
    game: Annotated[int, typer.Argument(metavar="GAME", help="The game's number, from 0.")],
    round: Annotated[int | None, typer.Option(metavar="R", help="Only this round, from 1.")] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="S", help="Only what this seat saw; seats count from 0.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page that draws the table.")
    ] = None,
    rerun: opt.Rerun = False,
) -> None:
    """Tell one game, turn by turn."""
    from mtsim.experiments.replay.replay import fitted

    story = mtsim.load(run).replay(game, round, seat=seat, html=html, rerun=rerun)
    say("\n".join(map(fitted, story.splitlines())) if terminal_width() else story)
    if html:
        notify(f"Wrote {html}.")

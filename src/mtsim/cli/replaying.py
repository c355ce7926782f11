"""The command that tells one stored game."""

import re
import shutil
import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim.cli import options as opt
from mtsim.terminal import notify

commands = typer.Typer()

_MARGIN = re.compile(r"\S+(?: \d+)? {2,}| *")  # "Turn 12   ", or a line's indent


@commands.command()
def replay(
    run: opt.RunFolder,
    game: Annotated[int, typer.Argument(metavar="GAME", help="The game's number, from 0.")],
    round: Annotated[int | None, typer.Option(metavar="R", help="Only this round, from 1.")] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="S", help="Only what this seat saw; seats count from 0.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page that draws the table.")
    ] = None,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="With no turn log, allow the run's plugins to run.")
    ] = False,
) -> None:
    """Tell one game, turn by turn."""
    story = mtsim.load(run).replay(game, round, seat=seat, html=html, rerun=rerun)
    print("\n".join(map(_fitted, story.splitlines())) if sys.stdout.isatty() else story)
    if html:
        notify(f"Wrote {html}.")


def _fitted(line: str) -> str:
    """The line, broken to fit the terminal and kept clear of the turn numbers."""
    hang = " " * (len(_MARGIN.findall(line)[0]) + 2)
    width = shutil.get_terminal_size().columns
    return textwrap.fill(line, width, subsequent_indent=hang, break_on_hyphens=False)

"""`mtsim replay`."""

import re
import textwrap
from pathlib import Path
from typing import Annotated

import typer

import mtsim
from mtsim.base.terminal import notify
from mtsim.cli import options as opt
from mtsim.cli.streams import say, terminal_width

_MARGIN = re.compile(r"\S+(?: \d+)? {2,}| *")  # "Turn 12   ", or a line's indent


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
    rerun: opt.Rerun = False,
) -> None:
    """Tell one game, turn by turn."""
    story = mtsim.load(run).replay(game, round, seat=seat, html=html, rerun=rerun)
    say("\n".join(map(_fitted, story.splitlines())) if terminal_width() else story)
    if html:
        notify(f"Wrote {html}.")


def _fitted(line: str) -> str:
    """The line, broken to fit the terminal and kept clear of the turn numbers."""
    hang = " " * (len(_MARGIN.findall(line)[0]) + 2)
    return textwrap.fill(line, terminal_width(), subsequent_indent=hang, break_on_hyphens=False)

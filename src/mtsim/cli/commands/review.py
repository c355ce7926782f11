"""`mtsim review`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_JUDGE
from mtsim.base.messages import counted, interval
from mtsim.base.terminal import notify
from mtsim.cli import options as opt
from mtsim.cli.output import Columns, Row, print_data, print_notes, print_table, rows_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_LISTED, _MOST_TOLD = 10, 3


def _cost(row: Row) -> str:
    if row["low"] is None:
        return f"{row['cost']:.1f}"
    return interval(row["cost"], row["low"], row["high"], ".1f")


_CHOICE_COLUMNS: Columns = {
    "Round": lambda row: row["round"],
    "Step": lambda row: row["step"],
    "Seat": lambda row: row["seat"],
    "Played": lambda row: row["played"],
    "Judge's move": lambda row: row["best"] if row["kind"] else "the same",
    "Cost": _cost,
}
_GAME_NOTE = (
    "A cost is the margin that a move gave up, in points, judged by {judge} from what that seat "
    "could see. Opponents count from the player's left."
)


def review(
    run: opt.RunFolder,
    game: Annotated[int, typer.Argument(metavar="GAME", help="The game's number, from 0.")],
    judge: Annotated[
        str, typer.Option(metavar="STRATEGY", help="Whose choices to measure against.")
    ] = DEFAULT_JUDGE,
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
    details: opt.Details = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Judge each choice of one game."""
    table = mtsim.review(run, game, judge=judge, seat=seat, round=round, html=html, seed=seed)
    if not print_data(table, output):
        print_choices(table, details)
    if html:
        notify(f"Wrote {html}.")


def print_choices(table: pd.DataFrame, details: bool = False) -> None:
    """The review of one game: its costliest choices or, with `details`, all of them in order."""
    costliest = table[table["cost"] > 0].sort_values("cost", ascending=False, kind="stable")
    shown = table if details else costliest.head(_MOST_LISTED)
    if len(shown):
        print_table(shown, _CHOICE_COLUMNS, left=(3, 4))
    told = [
        f"Round {row['round']}, step {row['step']}: seat {row['seat']} {row['kind']}. "
        f"{row['position']}."
        for row in rows_of(costliest.head(_MOST_TOLD))
    ]
    totals = [
        f"{label} (seat {seat}) made the judge's move in {(rows['kind'] == '').sum():,} of "
        f"{counted(len(rows), 'choice')}."
        for (seat, label), rows in table.groupby(["seat", "strategy"])
    ]
    note = _GAME_NOTE.format(judge=table.attrs["judge"])
    print_notes([*told, " ".join(totals) or "No move was a choice.", note])

"""`mtsim review`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.errors import RunError
from mtsim.base.limits import DEFAULT_JUDGE, DEFAULT_TIMEOUT
from mtsim.base.messages import counted, interval
from mtsim.base.terminal import notify
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    Row,
    print_data,
    print_notes,
    print_table,
    rows_of,
    with_interval,
)
from mtsim.cli.streams import say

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
    "A cost is the margin that a move gave up, in points, judged from what that seat could see. "
    "{method}"
)
_KIND_COLUMNS: Columns = {
    "Kind of choice": lambda row: row["kind"],
    "Choices": lambda row: f"{row['choices']:,}",
    "Points a round": with_interval("cost", ".2f", ""),
    "Worst positions": lambda row: row["worst"],
}
_RUN_NOTE = (
    "These are the choices where {judge} would have played otherwise. Their cost is the margin "
    "given up, found by finishing the round both ways with {judge} in that seat. Brackets hold 95% "
    "intervals; four times the --games halves them. A position is game/round/step."
)


def review(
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
    table = mtsim.review(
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
        (_print_kinds if game is None else _print_choices)(table, details)
    if figure and not table.attrs["figure"]:
        raise RunError("The table was printed, but its figure could not be written.")
    if html or figure:
        notify(f"Wrote {html or figure}.")


def _print_kinds(table: pd.DataFrame, details: bool) -> None:
    judge = table.attrs["judge"]
    for _, rows in table.groupby("strategy", sort=False):
        *kinds, total = rows_of(rows)
        print_notes([_headline(total, kinds, judge)])
        if kinds:
            say("")
            print_table(rows, _KIND_COLUMNS, left=(0, 3))
        shown = [row for row in kinds if row["command"]][: None if details else 1]
        print_notes(f"To see where it {row['kind']}: {row['command']}" for row in shown)
    print_notes([_RUN_NOTE.format(judge=judge)])


def _headline(total: Row, kinds: Sequence[Row], judge: str) -> str:
    strategy, games = total["strategy"], counted(total["games"], "game")
    if not total["games"]:
        return f"{strategy} played in none of these games. Sample more with --games."
    if not kinds:
        return f"{strategy} made {judge}'s move at every choice in {games}."
    if total["low"] is None:
        return f"Over {games}, these costs of {strategy} are mostly luck. Add GAME to judge one."
    cost = interval(total["cost"], total["low"], total["high"], ".1f")
    sentence = f"{strategy} gives up {cost} points a round to {judge}, over {games}."
    if total["low"] <= 0:
        sentence += f" That does not show {judge} to be the better."
    first, *others = kinds
    if all(first["low"] > bar for bar in (0, *(row["high"] for row in others))):
        sentence += f" Its costliest habit is clear: it {first['kind']}."
    return sentence


def _print_choices(table: pd.DataFrame, details: bool) -> None:
    """The review of one game: its costliest choices or, with `details`, all of them in order."""
    from mtsim.replay.wording import by_seat_number

    table = table.copy()
    for column in ("played", "best"):
        moves = zip(table[column], table["seat"], strict=True)
        table[column] = [by_seat_number(*each, table.attrs["players"]) for each in moves]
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
    note = _GAME_NOTE.format(method=table.attrs["method"])
    print_notes([*told, " ".join(totals) or "No move was a choice.", note])

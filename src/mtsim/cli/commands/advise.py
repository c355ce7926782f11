"""`mtsim advise`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_JUDGE, DEFAULT_ROLLOUTS
from mtsim.base.messages import in_words
from mtsim.base.terminal import notify
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    print_data,
    print_notes,
    print_table,
    with_interval,
)

if TYPE_CHECKING:
    import pandas as pd

_behind = with_interval("behind", ".1f")
_MOVE_COLUMNS: Columns = {
    "Move": lambda row: row["move"],
    "Verdict": lambda row: row["verdict"],
    "Expected points": with_interval("value", "+.1f", ""),
}
_MOVE_DETAILS: Columns = {
    "Behind the best": lambda row: "" if row["verdict"] == "best" else _behind(row),
    "Your own score": with_interval("score", ".1f"),
}
_MOST_NAMED = 3
_ADVICE_NOTE = (
    "Expected points are the mean of your opponents' scores for this round{weighed} less your own, "
    "so more is better. They come from {source}, in which {players}. Intervals are 95%, and the "
    "verdicts allow for the number of moves."
)
_WEIGHED = ", counting for more the lower their totals are,"
_DETAILS_NOTE = "So do the intervals behind the best."


def advise(
    position: Annotated[
        Path, typer.Argument(metavar="POSITION", help="A TOML file of what you can see.")
    ],
    rollouts: Annotated[
        str, typer.Option(metavar="N", help="Rounds to play out, over all the moves.")
    ] = str(DEFAULT_ROLLOUTS),
    judge: Annotated[
        str, typer.Option(metavar="STRATEGY", help="Who plays your later moves.")
    ] = DEFAULT_JUDGE,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STRATEGY",
            help="An opponent, from your left; by default the judge. Repeatable.",
        ),
    ] = None,
    seed: opt.Seed = None,
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="In place of the position's own, or deluxe."),
    ] = None,
    set_: opt.Set = None,
    details: opt.Details = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Rank the legal moves in a position by expected points.

    \b
    The shortest position file:
        hand = "12-5 5-3 9-1 wild"
        [me]
        end = 5
        [opponent1]
        hand_size = 4
        end = 9
    """
    ranking = mtsim.advise(
        position,
        seed,
        rollouts=rollouts,
        rules=rules,
        set=opt.switches(set_),
        judge=judge,
        against=against or (),
    )
    assumed = [" ".join(["Assumed:", *notes])] if (notes := ranking.attrs["assumed"]) else []
    source = f"{ranking.rollouts.sum():,} rollouts with seed {ranking.attrs['seed']}"
    if print_data(ranking, output):
        notify("\n".join([f"From {source}.", *assumed]))
        return
    print_table(ranking, {**_MOVE_COLUMNS, **(_MOVE_DETAILS if details else {})}, left=(0, 1))
    weighed = _WEIGHED if ranking.attrs["minds_totals"] else ""
    note = _ADVICE_NOTE.format(source=source, weighed=weighed, players=_who_plays(ranking))
    if details:
        note += f" {_DETAILS_NOTE}"
    print_notes([_recommendation(ranking), *_plan(ranking), note, *assumed])


def _who_plays(ranking: pd.DataFrame) -> str:
    me, *others = ranking.attrs["players"]
    if set(others) == {me}:
        return f"everyone goes on to play like {me}"
    return f"you go on to play like {me}, against {in_words(dict.fromkeys(others))}"


def _plan(ranking: pd.DataFrame) -> list[str]:
    return [f"Your longest chain after it: {ranking.chain[0]}."] if ranking.chain[0] else []


def _recommendation(ranking: pd.DataFrame) -> str:
    best, *others = ranking.move
    close = list(ranking.move[ranking.verdict == "close"])
    if not others:
        return f"Your only legal move: {best}."
    best += f". It {ranking.why[0]}"
    if not close:
        return f"Best: {best}. It is clearly ahead of every other move."
    if len(close) > _MOST_NAMED:
        close = [f"the {len(close)} moves marked close"]
    return f"Best guess: {best}. It cannot be told apart from {'; or '.join(close)}."

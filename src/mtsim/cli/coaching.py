"""Commands that give advice for the table."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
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
from mtsim.errors import RunError
from mtsim.messages import interval
from mtsim.rules.limits import DEFAULT_GAMES, DEFAULT_ROLLOUTS, DEFAULT_TIMEOUT
from mtsim.rules.stages import ANY_STAGE, STAGES, TARGETS
from mtsim.terminal import notify

if TYPE_CHECKING:
    import pandas as pd

commands = typer.Typer()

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
    "Expected points are the mean of your opponents' scores for this round less your own, so more "
    "is better. They come from {source}, in which everyone goes on to play like planner. Intervals "
    "are 95%, and the verdicts allow for the number of moves."
)
_DETAILS_NOTE = "So do the intervals behind the best."


@commands.command()
def timing(
    strategies: opt.Strategies,
    games: opt.Games = str(DEFAULT_GAMES),
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.Rules = "deluxe",
    set_: opt.Set = None,
    out: opt.Out = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Find when, and on whom, each word is best played."""
    results = mtsim.timing(
        strategies,
        games,
        players,
        seed,
        jobs=jobs,
        rules=rules,
        set=opt.switches(set_),
        out=out,
        timeout=timeout,
        scheduler=scheduler,
    )
    if not print_data(results, output):
        _print_timing(results)
    if results.attrs["path"] is None:
        raise RunError("The table was printed, but could not be stored. Keep it from there.")


def _print_timing(results: pd.DataFrame) -> None:
    from mtsim.analysis.timing_advice import TIMING_NOTES, timing_advice

    for strategy, paragraphs in timing_advice(results).items():
        print_notes([f"If you play like {strategy}:", *paragraphs])
        rows = results[results.strategy == strategy]
        print_notes(["Gain from playing it now, by stage of the round:"])
        _print_gains(rows[rows.target == TARGETS[0]], "stage", (ANY_STAGE, *STAGES))
        aimed = rows[(rows.stage == ANY_STAGE) & (rows.target != TARGETS[0])]
        if len(aimed):
            print_notes(["Gain by target, at any stage:"])
            _print_gains(aimed, "target", TARGETS[1:])
    print_notes(TIMING_NOTES)


def _print_gains(rows: pd.DataFrame, across: str, names: Sequence[str]) -> None:
    """A line for each word, and a column for each value of `across`."""
    cells = {
        (row["word"], row[across]): interval(row["gain"], row["low"], row["high"], "+.1f")
        for row in rows_of(rows)
    }

    def column(name: str) -> Columns:
        return {name.title(): lambda row: cells[row["word"], name]}

    def word(row: Row) -> str:
        return str(row["word"]).title()

    columns = {heading: cell for name in names for heading, cell in column(name).items()}
    print_table(rows.drop_duplicates("word"), {"Word": word, **columns})


@commands.command()
def advise(
    position: Annotated[
        Path, typer.Argument(metavar="POSITION", help="A TOML file of what you can see.")
    ],
    rollouts: Annotated[
        str, typer.Option(metavar="N", help="Rounds to play out, over all the moves.")
    ] = str(DEFAULT_ROLLOUTS),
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
    ranking = mtsim.advise(position, seed, rollouts=rollouts, rules=rules, set=opt.switches(set_))
    assumed = [" ".join(["Assumed:", *notes])] if (notes := ranking.attrs["assumed"]) else []
    source = f"{ranking.rollouts.sum():,} rollouts with seed {ranking.attrs['seed']}"
    if print_data(ranking, output):
        notify("\n".join([f"From {source}.", *assumed]))
        return
    print_table(ranking, {**_MOVE_COLUMNS, **(_MOVE_DETAILS if details else {})}, left=(0, 1))
    note = _ADVICE_NOTE.format(source=source)
    if details:
        note += f" {_DETAILS_NOTE}"
    print_notes([_recommendation(ranking), note, *assumed])


def _recommendation(ranking: pd.DataFrame) -> str:
    best, *others = ranking.move
    close = list(ranking.move[ranking.verdict == "close"])
    if not others:
        return f"Your only legal move: {best}."
    if not close:
        return f"Best: {best}. It is clearly ahead of every other move."
    if len(close) > _MOST_NAMED:
        close = [f"the {len(close)} moves marked close"]
    return f"Best guess: {best}. It cannot be told apart from {'; or '.join(close)}."

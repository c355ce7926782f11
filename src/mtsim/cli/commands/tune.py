"""`mtsim tune`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.errors import InputError
from mtsim.base.limits import DEFAULT_TIMEOUT, DEFAULT_TUNING_GAMES
from mtsim.base.messages import command_line, interval
from mtsim.base.terminal import printable
from mtsim.cli import options as opt
from mtsim.cli.output import Row, print_data, print_notes, rows_of
from mtsim.cli.streams import say

if TYPE_CHECKING:
    import pandas as pd


def _verdict(row: Row) -> str:
    if row["verdict"] == "worse":
        return "The tuned values are worse, so the line above keeps the starting ones."
    if row["verdict"] == "better":
        return "The tuned values are better."
    if row["score_high"] is not None and row["score_high"] < 0:
        return "That shows a better score, but not more wins. A larger --games may find them."
    return "That does not show a gain. A larger --games may find one."


def _ranges(texts: list[str]) -> dict[str, tuple[str, str] | None]:
    ranges: dict[str, tuple[str, str] | None] = {}
    for text in texts:
        name, equals, span = text.partition("=")
        low, colon, high = span.partition(":")
        if equals and not colon:
            raise InputError(f"Cannot read --vary {text}. Give a range as in --vary {name}=0:20.")
        ranges[name.strip()] = (low, high) if equals else None
    return ranges


def tune(
    strategy: opt.StrategyName,
    against: opt.Against = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=LOW:HIGH]",
            help="A parameter to search; by default, every number. Repeatable.",
        ),
    ] = None,
    games: opt.Games = str(DEFAULT_TUNING_GAMES),
    players: opt.Seats = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    out: opt.OutFolderIfLong = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Search a strategy's parameters, and test the result afresh."""
    result = mtsim.tune(
        strategy,
        against or (),
        games,
        players,
        seed,
        vary=_ranges(vary or []),
        jobs=jobs,
        rules=rules,
        set=opt.switches(set_),
        out=out,
        timeout=timeout,
        scheduler=scheduler,
    )
    print_tune(result, output)


def print_tune(result: pd.DataFrame, output: opt.Format) -> None:
    if print_data(result, output):
        return
    [row] = rows_of(result)
    wins = interval(row["difference"], row["low"], row["high"], "+.1%")
    points = interval(row["score_difference"], row["score_low"], row["score_high"], "+.1f")
    margin = interval(row["margin_difference"], row["margin_low"], row["margin_high"], "+.2f")
    say(printable(command_line([row["start" if row["verdict"] == "worse" else "tuned"]])))
    measured = (
        f"On {row['games']:,} fresh pairs of games, tuning changed the win rate by {wins}, the "
        f"margin by {margin} points a round and the score by {points} points a game, with 95% "
        "intervals. A high margin and a low score are good."
    )
    print_notes([f"{measured} {_verdict(row)}"])

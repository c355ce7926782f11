"""`mtsim sweep`."""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.base.messages import as_text, command_line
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


def _change(name: str, form: str) -> Callable[[Row], str]:
    cell = with_interval(f"{name}_change", form)
    return lambda row: (
        "none" if row[f"{name}_change_low"] == row[f"{name}_change_high"] == 0 else cell(row)
    )


_SWEPT_STRATEGIES: Columns = {
    "Strategy": itemgetter("strategy"),
    "Win rate": with_interval("win_rate", ".1%", ""),
    "Win rate change": _change("win_rate", "+.1%"),
    "Mean score": with_interval("mean_score", ".1f", "score_"),
    "Score change": _change("score", "+.1f"),
}
_SWEPT_GAMES: Columns = {
    "Turns a game": with_interval("turns", ",.1f"),
    "Turns change": _change("turns", "+,.1f"),
    "Blocked rounds": with_interval("blocked", ".1%"),
    "Blocked change": _change("blocked", "+.1%"),
}


def sweep(
    setting: Annotated[
        str,
        typer.Argument(
            metavar="KEY=V1,V2,...", help="A rule, players, or LABEL.PARAMETER, with its values."
        ),
    ],
    strategies: opt.StrategyNames,
    games: opt.Games = str(DEFAULT_GAMES),
    log: opt.LogLevel = "rounds",
    out: opt.OutFolder = None,
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Vary a rule, the player count or a parameter; show the effect."""
    opt.split_setting(setting, "mtsim sweep count.wild=0,2,4 greedy")  # a strategy put first
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    results = mtsim.sweep(setting, strategies, games, players, seed, log=log, out=out, **shared)
    if not print_data(results, output):
        _print_sweep(results)


def _print_sweep(results: pd.DataFrame) -> None:
    first, folder = rows_of(results)[0], Path(results.attrs["path"])
    value: Columns = {first["key"]: lambda row: as_text(row["value"])}
    print_table(results, {**value, **_SWEPT_STRATEGIES}, left=(0, 1))
    notes = [
        f"Changes are from {first['key']}={as_text(first['value'])}, paired game by game. Brackets "
        "hold 95% intervals. Win rates are per seat, and a low score is good.",
        f"To plot it: {command_line(['mtsim', 'report', folder])}",
    ]
    if first["turns"] is not None:
        say()
        print_table(results.drop_duplicates("run"), {**value, **_SWEPT_GAMES})
        last = folder / results["run"].iloc[-1]
        notes.append(
            f"Each value is a run of its own, as in: {command_line(['mtsim', 'words', last])}"
        )
    print_notes(notes)

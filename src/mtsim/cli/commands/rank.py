"""`mtsim rank`."""

from __future__ import annotations

from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.base.messages import command_line
from mtsim.cli import options as opt
from mtsim.cli.output import Columns, print_data, print_notes, print_table, with_interval

if TYPE_CHECKING:
    import pandas as pd

_RANKING: Columns = {
    "Tier": itemgetter("tier"),
    "Strategy": itemgetter("strategy"),
    "Games": lambda row: f"{row['games']:,}",
    "Margin": with_interval("margin", "+.2f", ""),
    "Win rate": with_interval("win_rate", ".1%"),
}


def rank(
    strategies: opt.StrategyNames,
    against: opt.Against = None,
    games: Annotated[
        str, typer.Option(metavar="N", help="Games in all, shared among them: 5000, 50k or 1M.")
    ] = str(DEFAULT_GAMES),
    players: opt.Seats = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    out: opt.OutFolder = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Order many strategies within a budget, best first."""
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    results = mtsim.rank(strategies, against or [], games, players, seed, out=out, **shared)
    print_rank(results, output)


def print_rank(results: pd.DataFrame, output: opt.Format) -> None:
    from mtsim.analysis.tiers import RANKING_NOTES, first_place
    from mtsim.store.plans import read_plan

    if print_data(results, output):
        return
    print_table(results, _RANKING, left=(0, 1))
    notes = [first_place(results), " ".join(RANKING_NOTES)]
    if folder := results.attrs["path"]:
        if results["tier"].duplicated().any():
            more = ["--games", opt.MORE_GAMES * read_plan(Path(folder)).games]
            resume = command_line(["mtsim", "resume", folder, *more])
            notes.append(f"More games may split a tier: {resume}")
        notes.append(f"To plot it: {command_line(['mtsim', 'report', folder])}")
    print_notes(notes)

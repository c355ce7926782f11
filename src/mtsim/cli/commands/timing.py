"""`mtsim timing`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import mtsim
from mtsim.analysis.timing.stages import ANY_STAGE, STAGES, TARGETS
from mtsim.base.errors import RunError
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.base.messages import interval
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    Row,
    print_data,
    print_notes,
    print_table,
    rows_of,
)

if TYPE_CHECKING:
    import pandas as pd


def timing(
    strategies: opt.StrategyNames,
    games: opt.Games = str(DEFAULT_GAMES),
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    out: opt.OutFolder = None,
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
    print_timing(results, output)


def print_timing(results: pd.DataFrame, output: opt.Format) -> None:
    if not print_data(results, output):
        _print_advice(results)
    if results.attrs["path"] is None:
        raise RunError("The table was printed, but could not be stored. Keep it from there.")


def _print_advice(results: pd.DataFrame) -> None:
    from mtsim.analysis.timing.advice import TIMING_NOTES, timing_advice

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

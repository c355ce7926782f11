"""`mtsim debug`."""

import contextlib
from typing import TYPE_CHECKING, Annotated

import typer

from mtsim.cli import options as opt
from mtsim.cli.output import print_data, print_table
from mtsim.cli.streams import results_kept_apart

if TYPE_CHECKING:
    import pandas as pd


def debug(
    strategies: opt.StrategyNames,
    game: Annotated[int, typer.Option(metavar="N", help="The game's number, from 0.")] = 0,
    players: opt.Players = None,
    seed: opt.Seed = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    pdb: Annotated[bool, typer.Option("--pdb", help="Open the debugger at a failure.")] = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Play one game with every plugin uncompiled.

    breakpoint() and print() work there, even in a CompiledStrategy.
    """
    from mtsim.experiments.debug import play_alone
    from mtsim.tournament.match.setup import read_setup

    # A debugger needs standard output, and a table leaves room for what a plugin prints.
    with contextlib.nullcontext() if output == opt.Format.TABLE else results_kept_apart():
        setup = read_setup(strategies, players, seed, rules, opt.switches(set_))
        _print_seats(play_alone(setup, game, pdb), output)


def _print_seats(seats: "pd.DataFrame", output: opt.Format) -> None:
    if not print_data(seats, output):
        columns = {
            "Seat": lambda row: row["seat"],
            "Strategy": lambda row: row["strategy"],
            "Score": lambda row: row["score"],
            "": lambda row: "won" if row["win"] else "",
        }
        print_table(seats, columns, left=(1, 3))

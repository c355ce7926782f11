"""The command `mtsim debug`."""

import contextlib
from typing import Annotated

import typer

from mtsim.cli import options as opt
from mtsim.cli.output import results_kept_apart


def command(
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
    from mtsim.experiments.debug.debug import play_alone, print_seats
    from mtsim.game.config import read_config

    # A debugger needs standard output, and a table leaves room for what a plugin prints.
    with contextlib.nullcontext() if output == opt.Format.TABLE else results_kept_apart():
        config = read_config(strategies, players, seed, rules, opt.switches(set_))
        print_seats(play_alone(config, game, pdb), output)

"""Commands for writing strategies."""

import contextlib
import sys
from typing import Annotated

import typer

import mtsim
from mtsim.cli import options as opt
from mtsim.cli.output import print_data, print_table, wrapped
from mtsim.cli.streams import let_plugins_print
from mtsim.messages import command_line
from mtsim.rules.limits import CHECK_TIMEOUT
from mtsim.terminal import notify, printable

commands = typer.Typer()

_INDENT = " " * 4


@commands.command()
def strategies(output: opt.Output = opt.Format.TABLE) -> None:
    """List the strategies that can be named, without running any."""
    import pandas as pd

    from mtsim.plugins.catalog import list_strategies

    listings = list_strategies()
    if print_data(pd.DataFrame(listings), output):
        return
    for each in listings:
        print(printable(f"{each.name} ({', '.join(filter(None, (each.kind, each.source)))})"))
        for text in filter(None, (each.description, each.parameters)):
            print(wrapped(text, _INDENT))


@commands.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Writes strategies/NAME.py.")],
    compiled: Annotated[
        bool,
        typer.Option(
            "--compiled/--python", help="A fast CompiledStrategy, or a Strategy in any Python."
        ),
    ] = True,
) -> None:
    """Write a working, commented strategy to start from."""
    from mtsim.plugins.scaffold import write_plugin

    path = write_plugin(name, compiled)
    print(path)
    notify(f"Edit it, then try: {command_line(['mtsim', 'compare', path.stem, 'greedy'])}")


@commands.command()
def check(
    strategy: opt.Strategy,
    games: Annotated[
        str | None,
        typer.Option(metavar="N", help="Games in all; by default, what fits in a few seconds."),
    ] = None,
    seed: opt.Seed = None,
    jobs: Annotated[int, typer.Option(metavar="J", help="Worker processes.")] = 1,
    timeout: opt.Timeout = CHECK_TIMEOUT,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Vet a strategy under many rule sets and player counts."""
    from mtsim.experiments.checking import FAILED

    found = mtsim.check(strategy, games, seed, jobs=jobs, timeout=timeout)
    failures = found[found["status"] == FAILED]
    if not print_data(found, output):
        columns = {
            "Check": lambda row: row["check"],
            "Result": lambda row: row["status"],
            "Games": lambda row: f"{row['games']:,}" if row["games"] else "",
            "": lambda row: "See below." if row["status"] == FAILED else row["detail"],
        }
        print_table(found, columns, left=(0, 1, 3))
        for detail in failures["detail"]:
            print(f"\n{printable(detail)}")
    if len(failures):
        notify(f"Failed: {', '.join(failures['check'])}.")
        raise typer.Exit(1)


@commands.command()
def debug(
    strategies: opt.Strategies,
    game: Annotated[int, typer.Option(metavar="N", help="The game's number, from 0.")] = 0,
    players: opt.Players = None,
    seed: opt.Seed = None,
    rules: opt.Rules = "deluxe",
    set_: opt.Set = None,
    pdb: Annotated[bool, typer.Option("--pdb", help="Open the debugger at a failure.")] = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Play one game with every plugin uncompiled.

    breakpoint() and print() work there, even in a CompiledStrategy.
    """
    from mtsim.experiments.debugging import play_alone
    from mtsim.tournament.setup import read_setup

    setup = read_setup(strategies, players, seed, rules, opt.switches(set_))
    if output == opt.Format.TABLE:
        let_plugins_print()
    with contextlib.redirect_stdout(sys.stdout if output == opt.Format.TABLE else sys.stderr):
        seats = play_alone(setup, game, pdb)
    if not print_data(seats, output):
        columns = {
            "Seat": lambda row: row["seat"],
            "Strategy": lambda row: row["strategy"],
            "Score": lambda row: row["score"],
            "": lambda row: "won" if row["win"] else "",
        }
        print_table(seats, columns, left=(1, 3))

"""Commands that play a run."""

from typing import Annotated

import typer

import mtsim
from mtsim.cli import options as opt
from mtsim.cli.reading import print_win_rates
from mtsim.rules.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT

commands = typer.Typer()


@commands.command()
def run(
    strategies: opt.Strategies,
    games: opt.Games = str(DEFAULT_GAMES),
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.Rules = "deluxe",
    set_: opt.Set = None,
    log: opt.Log = "turns",
    out: opt.Out = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Play a tournament, store it, and print the win rates."""
    played = mtsim.run(
        strategies,
        games,
        players,
        seed,
        jobs=jobs,
        rules=rules,
        set=opt.switches(set_),
        log=log,
        out=out,
        timeout=timeout,
        scheduler=scheduler,
    )
    print_win_rates(played, output)


@commands.command()
def resume(
    run: opt.RunFolder,
    games: Annotated[
        str | None, typer.Option(metavar="N", help="Extend the run to this many games in all.")
    ] = None,
    jobs: opt.Jobs = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Finish an interrupted run, or extend one."""
    print_win_rates(
        mtsim.resume(run, games, jobs=jobs, timeout=timeout, scheduler=scheduler), output
    )


@commands.command()
def rules(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A preset or a TOML file.")
    ] = "deluxe",
    set_: opt.Set = None,
) -> None:
    """Print a rule set as commented TOML that --rules reads back."""
    from mtsim.rules.files import load_rules, to_toml

    print(to_toml(load_rules(name, opt.switches(set_))), end="")

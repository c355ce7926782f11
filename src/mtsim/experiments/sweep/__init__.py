"""The command `mtsim sweep`."""

from typing import Annotated

import typer

from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.cli import options as opt


def command(
    setting: Annotated[
        str,
        typer.Argument(
            metavar="KEY=V1,V2,...",
            help="A rule, rules, players or LABEL.PARAMETER, with its values or FROM:TO:STEP.",
        ),
    ],
    strategies: opt.StrategyNames,
    and_: Annotated[
        list[str] | None,
        typer.Option("--and", metavar="KEY=VALUES", help="Cross it with this too. Repeatable."),
    ] = None,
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
    from mtsim.experiments.sweep.sweep import print_sweep, sweep

    opt.split_setting(setting, "mtsim sweep count.wild=0,2,4 greedy")  # a strategy put first
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    results = sweep(
        setting, strategies, games, players, seed, and_=and_ or (), log=log, out=out, **shared
    )
    print_sweep(results, output)

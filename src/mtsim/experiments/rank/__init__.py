"""The command `mtsim rank`."""

from typing import Annotated

import typer

from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.cli import options as opt


def command(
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
    from mtsim.experiments.rank.rank import print_rank, rank

    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    results = rank(strategies, against or [], games, players, seed, out=out, **shared)
    print_rank(results, output)

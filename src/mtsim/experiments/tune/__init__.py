"""The command `mtsim tune`."""

from typing import Annotated

import typer

from mtsim._util.limits import DEFAULT_TIMEOUT, DEFAULT_TUNING_GAMES
from mtsim.cli import options as opt


def command(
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
    from mtsim.experiments.tune.tune import print_tune, ranges, tune

    result = tune(
        strategy,
        against or (),
        games,
        players,
        seed,
        vary=ranges(vary or []),
        jobs=jobs,
        rules=rules,
        set=opt.switches(set_),
        out=out,
        timeout=timeout,
        scheduler=scheduler,
    )
    print_tune(result, output)

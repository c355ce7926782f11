"""The command `mtsim run`."""

from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.cli import options as opt


def command(
    strategies: opt.StrategyNames,
    games: opt.Games = str(DEFAULT_GAMES),
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    log: opt.LogLevel = "turns",
    out: opt.OutFolder = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Play a tournament, store it, and print the win rates."""
    from mtsim.experiments.run.run import run
    from mtsim.experiments.winrates.table import print_win_rates

    played = run(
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

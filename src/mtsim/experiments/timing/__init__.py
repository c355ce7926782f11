"""The command `mtsim timing`."""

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
    out: opt.OutFolder = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Find when, and on whom, each word is best played."""
    from mtsim.experiments.timing.timing import print_timing, timing

    results = timing(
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

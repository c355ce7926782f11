"""`mtsim run`: a tournament, played and stored."""

from mtsim._util.docstrings import shared_parameters
from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim._util.messages import counted
from mtsim._util.terminal import notify
from mtsim.experiments.runs import PathLike, Run
from mtsim.game.config import Strategies, read_config
from mtsim.rules.files import RulesLike, Switches
from mtsim.runner.pool import Pool
from mtsim.runner.runs import RunJob, check_space, estimated_bytes, new_manifest
from mtsim.store.layout import choose_folder


@shared_parameters
def run(
    strategies: Strategies,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    log: str = "turns",
    out: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> Run:
    """Play a tournament and store it.

    Parameters
    ----------
    {strategies, games, players, seed, jobs, rules, set, log, out, timeout, scheduler}

    Returns
    -------
    Run
        The stored games.

    Raises
    ------
    StrategyError
        If a strategy fails. The games before that are kept.

    Examples
    --------
    >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
    >>> run
    <Run first: 20 games of planner, greedy>
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    config = read_config(strategies, players, seed, rules, set)
    manifest, folder = new_manifest(config, count, log), choose_folder(out)
    check_space(folder, estimated_bytes(manifest, count), log)
    with pool.ready_for(config), RunJob(pool) as job:
        folder = job.claim(out)
        job.open(manifest)
        notify(f"Playing {counted(count, 'game')} with seed {config.seed} into {folder}.")
        with job.explaining_stops():
            job.fill(config)
    return Run(folder)

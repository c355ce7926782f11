"""`mtsim run`: a tournament, played and stored."""

from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim._util.messages import counted
from mtsim._util.terminal import notify
from mtsim.experiments.runs import PathLike, Run
from mtsim.game.config import Strategies, read_config
from mtsim.rules.files import RulesLike, Switches
from mtsim.runner import runs
from mtsim.runner.pool import Pool
from mtsim.runner.runs import check_space, estimated_bytes
from mtsim.store.layout import choose_folder, claim_folder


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

    Each strategy is a class, an instance that carries parameters, or a STRATEGY string. The other
    arguments mean what the options of `mtsim run` do; `set` maps rule switches to values.
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    config = read_config(strategies, players, seed, rules, set)
    manifest, folder = runs.new_manifest(config, count, log), choose_folder(out)
    check_space(folder, estimated_bytes(manifest, count), log)
    with pool.ready_for(config):
        folder = claim_folder(out)
        notify(f"Playing {counted(count, 'game')} with seed {config.seed} into {folder}.")
        runs.start_run(config, manifest, folder, pool, "Playing")
    return Run(folder)

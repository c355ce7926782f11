"""`mtsim.run`: a tournament, played and stored."""

from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim.base.messages import counted
from mtsim.base.terminal import notify
from mtsim.rules.files import RulesLike, Switches
from mtsim.runs import PathLike, Run
from mtsim.store.layout import choose_folder, claim_folder
from mtsim.tournament import running
from mtsim.tournament.match.setup import Strategies, read_setup
from mtsim.tournament.space import check_space, estimated_bytes
from mtsim.tournament.workers.pool import Pool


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
    setup = read_setup(strategies, players, seed, rules, set)
    manifest, folder = running.new_manifest(setup, count, log), choose_folder(out)
    check_space(folder, estimated_bytes(manifest, count), log)
    with pool.ready_for(setup):
        folder = claim_folder(out)
        notify(f"Playing {counted(count, 'game')} with seed {setup.seed} into {folder}.")
        running.start_run(setup, manifest, folder, pool, "Playing")
    return Run(folder)

"""`mtsim.resume`: the games that a stored run lacks."""

from mtsim.base.limits import DEFAULT_TIMEOUT, read_games
from mtsim.base.values import read_path
from mtsim.runs import PathLike, Run
from mtsim.tournament.running import resume_run
from mtsim.tournament.workers.pool import Pool


def resume(
    run: Run | PathLike,
    games: int | float | str | None = None,
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> Run:
    """Finish an interrupted run, play its lost games again, or extend it to `games`."""
    folder = run.path if isinstance(run, Run) else read_path(run)
    resume_run(folder, None if games is None else read_games(games), Pool(jobs, scheduler, timeout))
    return Run(folder)

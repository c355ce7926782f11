"""`mtsim resume`: the games that a stored run, or a long job, lacks."""

from __future__ import annotations

from typing import Any

from mtsim._util.deferred import Deferred, pd
from mtsim._util.docstrings import shared_parameters
from mtsim._util.limits import DEFAULT_TIMEOUT, read_games
from mtsim.experiments.runs import PathLike, Run, folder_of
from mtsim.runner.pool import Pool
from mtsim.runner.runs import resume_run
from mtsim.runner.studies import resume_study
from mtsim.store.manifest import read_manifest
from mtsim.store.studies import is_study

#: A run needs neither, and they import much.
_handlers = Deferred("mtsim.experiments.resume.handlers")
_play = Deferred("mtsim.experiments.play.play")


@shared_parameters
def resume(
    run: Run | pd.DataFrame | PathLike,
    games: int | float | str | None = None,
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
    rerun: bool = False,
) -> Any:
    """Finish an interrupted run, study or game, play its lost games again, or extend it.

    Parameters
    ----------
    run : Run, path or DataFrame
        A run, or the folder of a `sweep`, `design`, `compare`, `rank`, `timing` or `tune`, or
        the table that one of those returned.
    games : int or str, optional
        The new total.
    {jobs, timeout, scheduler, rerun}

    Returns
    -------
    Run or DataFrame
        The run, or the study's table.

    Examples
    --------
    >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
    >>> mtsim.resume(run, 30)
    <Run first: 30 games of planner, greedy>
    """
    folder, count = folder_of(run), None if games is None else read_games(games)
    pool = Pool(jobs, scheduler, timeout)
    if is_study(folder):
        return resume_study(folder, count, pool, _handlers.RESUME_HANDLERS, rerun)
    if read_manifest(folder).has_person:  # read first, so that a stray folder gets no lock file
        _play.resume_game(folder, count, rerun)
    else:
        resume_run(folder, count, pool, rerun)
    return Run(folder)

"""`mtsim resume`: the games that a stored run, or a long job, lacks."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtsim._util.errors import InputError
from mtsim._util.limits import DEFAULT_TIMEOUT, read_games
from mtsim._util.signals import interrupts_deferred
from mtsim._util.values import read_path
from mtsim.experiments.runs import PathLike, Run
from mtsim.runner.pool import Pool
from mtsim.runner.runs import resume_run
from mtsim.store.layout import MANIFEST

if TYPE_CHECKING:
    import pandas as pd


def resume(
    run: Run | pd.DataFrame | PathLike,
    games: int | float | str | None = None,
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
    rerun: bool = False,
) -> Any:
    """Finish an interrupted run, play its lost games again, or extend it to `games`.

    Given the folder of a `sweep`, `compare`, `rank`, `timing` or `tune`, or the table that it
    returned, this does the same for that job. It then returns the job's DataFrame, and not a Run.
    `rerun` allows plugins that you have not used before, and that are not in this project.
    """
    folder, count = _folder_of(run), None if games is None else read_games(games)
    pool = Pool(jobs, scheduler, timeout)
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113 (never raises)
        with interrupts_deferred():  # not before, as a run has no need of pandas
            from mtsim.experiments.resume.handlers import RESUME_HANDLERS
            from mtsim.runner.jobs import resume_job
            from mtsim.store.studies import is_study

        if is_study(folder):
            return resume_job(folder, count, pool, RESUME_HANDLERS, rerun)
    resume_run(folder, count, pool, rerun)
    return Run(folder)


def _folder_of(run: Run | pd.DataFrame | PathLike) -> Path:
    if isinstance(run, Run):
        return run.path
    path = getattr(run, "attrs", {"path": run}).get("path")
    if path is None and hasattr(run, "attrs"):
        raise InputError("This table was not stored, so it cannot be resumed. Play it with `out`.")
    return read_path(path)

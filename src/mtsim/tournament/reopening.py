"""Opening the folder of a long job, in order to go on with it."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from mtsim.base.errors import InputError, RunError
from mtsim.base.terminal import notify
from mtsim.store.layout import MANIFEST, PLAN
from mtsim.store.manifest import read_manifest
from mtsim.store.plans import Plan, has_plan, read_plan, read_progress
from mtsim.store.studies import load_study
from mtsim.store.writer import RunWriter, locked
from mtsim.tournament.keeping import LongJob
from mtsim.tournament.records import check_trust, restore_setup
from mtsim.tournament.workers.pool import Pool

#: For each kind of job, the function that plays it to the end.
Finishers = Mapping[str, Callable[[LongJob], pd.DataFrame]]


def resume_job(
    folder: Path, games: int | None, pool: Pool, finishers: Finishers, rerun: bool
) -> pd.DataFrame:
    """The job's table, with its kind in `attrs["kind"]`."""
    if not has_plan(folder):
        raise InputError(
            f"{folder} has no {PLAN}, so it cannot be resumed. To play it afresh: "
            f"{load_study(folder).command}"
        )
    with locked(folder):
        plan = read_plan(folder)
        if plan.kind not in finishers:
            raise InputError(f"This mtsim cannot resume a '{plan.kind}'. Upgrade mtsim.")
        plan = dataclasses.replace(plan, games=games or plan.games)
        progress = read_progress(folder, plan)
        if plan.games < progress.reached:
            raise InputError(
                f"{folder} already reaches {progress.reached:,} games, and --games never removes "
                f"any. Give {progress.reached:,} or more."
            )
        is_whole = _has_whole_runs(folder, plan) and progress.finished == plan.games
        results = _stored_table(folder) if is_whole else None
        if results is None:
            check_trust(plan.entrants, folder, rerun)
            table = restore_setup(plan, files_are_here=pool.shares_disk)
            results = finishers[plan.kind](LongJob(plan, table, pool, progress, folder))
    results.attrs["kind"] = plan.kind
    return results


def _has_whole_runs(folder: Path, plan: Plan) -> bool:
    """It refuses if one of the job's runs already has more games than the plan."""
    places = [path.parent for path in sorted(folder.glob(f"*/{MANIFEST}"))]
    writers = [RunWriter(place, read_manifest(place)) for place in places]
    for writer in writers:
        writer.aim_for(plan.games)
    return not any(writer.missing for writer in writers)


def _stored_table(folder: Path) -> pd.DataFrame | None:
    try:
        results = load_study(folder).results
    except RunError as error:
        notify(f"{str(error).partition('. Restore')[0]}. The table is made again.")
        return None
    notify(f"{folder} is already finished.")
    results.attrs["path"] = str(folder)
    return results

"""`mtsim export`: a rebuilt table as Parquet files."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
import pyarrow.parquet as pq

from mtsim._util.errors import RunError
from mtsim._util.terminal import progress
from mtsim._util.values import normal_name
from mtsim.experiments.export.scanning import RebuiltTable
from mtsim.experiments.runs import PathLike, Run
from mtsim.runner.job import Job
from mtsim.store.layout import STAGING, STAMP, choose_folder
from mtsim.store.parquet.from_arrow import write_arrow
from mtsim.store.reader import StoredRun
from mtsim.strategy.encoding.versions import encoding_for


def export(run: Run | PathLike, table: str, out: PathLike) -> Path:
    """Write a run's `states` or `decisions` as Parquet files.

    Parameters
    ----------
    run : Run or path
        A run with a turn log.
    table : {"states", "decisions"}
        The table to rebuild.
    out : path
        A new folder. The files appear only once all have been written.

    Returns
    -------
    Path
        That folder.

    Examples
    --------
    >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
    >>> mtsim.export(run, "states", "tables").name
    'tables'
    """
    stored = run._stored if isinstance(run, Run) else StoredRun(run)
    name = normal_name(str(table))
    choose_folder(out)  # a refusal should not wait for the compiler
    rebuilt = RebuiltTable(stored, name)
    with Job() as job:
        folder = job.claim(out, leaves_lock=False)
        try:
            _write_all(rebuilt, stored, name, folder)
        except OSError as error:
            raise RunError(
                f"Cannot export to {folder}: {error.strerror or error}. Free some space, or "
                "choose another --out."
            ) from None
    return folder


def _write_all(rebuilt: RebuiltTable, stored: StoredRun, table: str, folder: Path) -> None:
    schema = pl.DataFrame(schema=rebuilt.schema).to_arrow().schema
    metadata = {STAMP: _about(stored, table)}
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)  # that of an export which was killed
    staging.mkdir()
    try:
        with progress(f"Exporting {table}", stored.game_count) as advance:
            for games, rows in rebuilt.batches():
                with (staging / games.filename).open("wb") as file:
                    _WRITERS[table](file, rows.to_arrow(), schema, metadata)
                advance(games.games)
        for draft in sorted(staging.iterdir()):
            draft.replace(folder / draft.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _about(stored: StoredRun, table: str) -> str:
    encoding = encoding_for(stored.manifest.rules)
    about = {"table": table, "run_id": stored.manifest.run_id, "encoding_version": encoding.version}
    names = {"observation_names": encoding.observation_names, "move_names": encoding.move_names}
    return json.dumps({**about, **(names if table == "decisions" else {})})


def _write_any(file: BinaryIO, rows: Any, schema: Any, metadata: dict[str, str]) -> None:
    pq.write_table(rows.cast(schema.with_metadata(metadata)), file, compression="zstd")


#: The quick writer takes no nulls, which `states` has.
_WRITERS: dict[str, Callable[..., None]] = {"states": _write_any, "decisions": write_arrow}

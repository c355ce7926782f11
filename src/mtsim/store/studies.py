"""A stored sweep, ranking or other study: its result table, and how it was made."""

from __future__ import annotations

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from mtsim._util.deferred import pd, pq
from mtsim._util.errors import RunError
from mtsim._util.files import write_whole
from mtsim.rules.ruleset import Rules
from mtsim.store.checksums import BLANK, MISMATCH, is_intact, seal
from mtsim.store.json_files import as_record, damaged, read_json, reporting_damage, write_json
from mtsim.store.layout import MANIFEST, PLAN, STAMP
from mtsim.store.manifest import resume_command
from mtsim.store.plans import has_plan

_DESCRIPTION, _RESULTS = "study.json", "results.parquet"


@dataclass(frozen=True)
class Study:
    #: The command's name.
    kind: str
    results: pd.DataFrame
    #: Each entrant's STRATEGY string.
    entrants: list[str]
    rules: Rules
    players: int
    games: int
    seed: int
    command: str
    versions: dict[str, Any]
    #: All of a sweep's values as text, in order, whether or not they have been played.
    values: list[str] = field(default_factory=list)
    #: The switches that stay as they are, though the sweep's key would change them.
    held: dict[str, str] = field(default_factory=dict)


def is_study(path: str | os.PathLike[str]) -> bool:
    """Whether the folder holds a study, finished or not, and no run of its own."""
    has = {name: os.path.isfile(Path(path, name)) for name in (MANIFEST, PLAN, _DESCRIPTION)}  # noqa: PTH113 (never raises)
    return not has[MANIFEST] and (has[PLAN] or has[_DESCRIPTION])


def save_study(folder: Path, study: Study) -> None:
    description = {**vars(study), "rules": study.rules.to_dict()}
    del description["results"]
    try:
        write_whole(folder / _RESULTS, _sealed(study.results))
        write_json(folder / _DESCRIPTION, description)
    except OSError as error:
        raise RunError(
            f"Cannot write {error.filename}: {error.strerror}. Free some space, or choose another "
            "--out."
        ) from None


def _sealed(results: pd.DataFrame) -> bytes:
    table, file = pa.Table.from_pandas(results, preserve_index=False), io.BytesIO()
    with pq.ParquetWriter(file, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({STAMP: "results" + BLANK})
    seal(file)
    return file.getvalue()


def _read_results(path: Path, has_checksum: bool) -> pd.DataFrame:
    try:
        with path.open("rb") as file:
            if has_checksum and not is_intact(file):
                raise ValueError(f"it {MISMATCH}")
            return pd.read_parquet(file)
    except Exception as error:  # with no checksum, damage can surface as any error at all
        raise damaged(path, error) from None


def load_study(folder: Path) -> Study:
    if has_plan(folder) and not (folder / _DESCRIPTION).exists():
        raise RunError(f"{folder} has no table yet. To finish it: {resume_command(folder)}")
    file = read_json(folder / _DESCRIPTION)
    results = _read_results(folder / _RESULTS, has_checksum=file.format != 1)
    with reporting_damage(folder / _DESCRIPTION):
        return as_record(Study, file.content, results=results, rules=Rules(file.content["rules"]))

"""A stored sweep, ranking or other study: its result table, and how it was made."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mtsim._util.errors import RunError
from mtsim.rules.ruleset import Rules
from mtsim.store.checksums import BLANK, MISMATCH, is_intact, json_checksum, seal
from mtsim.store.layout import STAMP, write_whole
from mtsim.store.manifest import (
    CHECKSUM,
    FORMAT,
    check_json,
    damaged,
    read_json,
    resume_command,
    write_json,
)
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
    """Finished or not."""
    return has_plan(path) or os.path.isfile(Path(path, _DESCRIPTION))  # noqa: PTH113 (never raises)


def save_study(folder: Path, study: Study) -> None:
    description = {"format": FORMAT, **vars(study), "rules": study.rules.to_dict()}
    del description["results"]
    try:
        write_whole(folder / _RESULTS, _sealed(study.results))
        write_json(folder / _DESCRIPTION, description, json_checksum(description))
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
    description = read_json(folder / _DESCRIPTION)
    if CHECKSUM in description:
        checksum = description.pop(CHECKSUM)
        check_json(folder / _DESCRIPTION, description, checksum)
    results = _read_results(folder / _RESULTS, has_checksum=description.pop("format") != 1)
    try:
        description.update(results=results, rules=Rules(description["rules"]))
        return Study(**description)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder / _DESCRIPTION, error) from None

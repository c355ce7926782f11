"""A stored sweep or timing study: its result table, and how it was made."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mtsim.rules.ruleset import Rules
from mtsim.store.layout import write_whole
from mtsim.store.manifest import FORMAT, damaged, read_json

_DESCRIPTION, _RESULTS = "study.json", "results.parquet"


@dataclass(frozen=True)
class Study:
    #: "sweep" or "timing".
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


def is_study(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(path, _DESCRIPTION))  # noqa: PTH113 (never raises)


def save_study(folder: Path, study: Study) -> None:
    write_whole(folder / _RESULTS, study.results.to_parquet(index=False))
    description = {"format": FORMAT, **vars(study), "rules": study.rules.to_dict()}
    del description["results"]
    write_whole(folder / _DESCRIPTION, json.dumps(description, indent=2).encode() + b"\n")


def load_study(folder: Path) -> Study:
    description = read_json(folder / _DESCRIPTION)
    del description["format"]
    try:
        with (folder / _RESULTS).open("rb") as file:
            results = pd.read_parquet(file)
    except (OSError, ValueError) as error:
        raise damaged(folder / _RESULTS, error) from None
    try:
        description.update(results=results, rules=Rules(description["rules"]))
        return Study(**description)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder / _DESCRIPTION, error) from None

"""What lets a long job go on: plan.json says what it plays, and progress.json how far it is."""

import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mtsim._util.errors import RunError
from mtsim._util.limits import read_games, read_seed
from mtsim.rules.ruleset import Rules
from mtsim.store.checksums import MISMATCH, json_checksum
from mtsim.store.layout import PLAN
from mtsim.store.manifest import (
    CHECKSUM,
    FORMAT,
    EntrantRecord,
    check_json,
    current_versions,
    damaged,
    read_json,
    strategy_command,
    write_json,
)

PROGRESS = "progress.json"


@dataclass(frozen=True)
class Plan:
    #: The command's name.
    kind: str
    games: int
    seed: int
    players: int
    rules: Rules
    entrants: list[EntrantRecord]
    #: Whatever else decides the result, as JSON values.
    options: dict[str, Any]
    #: The command's arguments, and its options but for --games.
    arguments: list[str]
    flags: list[str]
    versions: dict[str, Any] = field(default_factory=current_versions)

    @property
    def command(self) -> str:
        return strategy_command(self.kind, self.arguments, ["--games", self.games, *self.flags])

    @property
    def stamp(self) -> str:
        """The same for two plans whose games are the same."""
        entrants = [[each.label, each.parameters, each.code] for each in self.entrants]
        table = [self.seed, self.players, entrants]
        # Not the rules as a whole, to which a later release may add a switch.
        return json_checksum([self.kind, table, self.options, self.flags])

    def write(self, folder: Path) -> None:
        _write(folder / PLAN, dataclasses.asdict(self) | {"rules": self.rules.to_dict()})


@dataclass(frozen=True)
class Progress:
    #: The job's running totals, as JSON values. None before it has any.
    totals: Any = None
    #: The least `games` that would have played all of them.
    reached: int = 0
    #: The `games` of the stored table, if that is whole.
    finished: int = 0
    #: Early games of each plugin, with a checksum of their results.
    witnesses: list[dict[str, Any]] = field(default_factory=list)

    def write(self, folder: Path, plan: Plan) -> None:
        _write(folder / PROGRESS, {"plan": plan.stamp, **vars(self)})


def _write(path: Path, content: dict[str, Any]) -> None:
    write_json(path, content, json_checksum({"format": FORMAT, **content}))


def has_plan(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(folder, PLAN))  # noqa: PTH113 (never raises)


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN
    content = read_json(path)
    if CHECKSUM in content:
        checksum = content.pop(CHECKSUM)
        check_json(path, content, checksum)
    try:
        del content["format"]
        content.update(
            games=read_games(content["games"]),
            seed=read_seed(str(content["seed"])),
            rules=Rules(dict(content["rules"])),
            entrants=[EntrantRecord(**each) for each in content["entrants"]],
        )
        return Plan(**content)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from None


def read_progress(folder: Path, plan: Plan) -> Progress:
    path = folder / PROGRESS
    if not path.exists():
        return Progress()
    try:
        content = read_json(path)
        if content.pop(CHECKSUM, "") != json_checksum(content):
            raise damaged(path, ValueError(f"it {MISMATCH}"))
        if content.pop("plan", "") != plan.stamp:
            raise damaged(path, ValueError(f"it belongs to another {PLAN}"))
    except RunError as error:
        raise RunError(f"{error} Or delete it, and resume will play its games again.") from None
    del content["format"]
    return Progress(**content)

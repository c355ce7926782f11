"""What lets a long job go on: plan.json says what it plays, and progress.json how far it is."""

import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mtsim._util.errors import RunError
from mtsim._util.limits import read_games, read_seed
from mtsim.rules.ruleset import Rules
from mtsim.store.checksums import MISMATCH
from mtsim.store.json_files import as_record, json_checksum, read_json, reporting_damage, write_json
from mtsim.store.layout import PLAN
from mtsim.store.manifest import EntrantRecord, current_versions, strategy_command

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
        """A checksum that is the same for two plans whose games are the same."""
        entrants = [[each.label, each.parameters, each.code] for each in self.entrants]
        table = [self.seed, self.players, entrants]
        # Not the rules as a whole, to which a later release may add a switch.
        return json_checksum([self.kind, table, self.options, self.flags])

    def write(self, folder: Path) -> None:
        write_json(folder / PLAN, dataclasses.asdict(self) | {"rules": self.rules.to_dict()})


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
        write_json(folder / PROGRESS, {"plan": plan.stamp, **vars(self)})


def has_plan(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(folder, PLAN))  # noqa: PTH113 (never raises)


def read_plan(folder: Path) -> Plan:
    content = read_json(folder / PLAN).content
    with reporting_damage(folder / PLAN):
        games, seed = read_games(content["games"]), read_seed(str(content["seed"]))
        return as_record(Plan, content, games=games, seed=seed, rules=Rules(dict(content["rules"])))


def read_progress(folder: Path, plan: Plan) -> Progress:
    path = folder / PROGRESS
    if not path.exists():
        return Progress()
    try:
        file = read_json(path)
        with reporting_damage(path):
            if not file.has_checksum:
                raise ValueError(f"it {MISMATCH}")
            if file.content.pop("plan", "") != plan.stamp:
                raise ValueError(f"it belongs to another {PLAN}")
            return as_record(Progress, file.content)
    except RunError as error:
        cause = str(error).partition(". Restore")[0]
        raise RunError(
            f"{cause}. Restore it from a copy. Or delete it, and resume will play its games again."
        ) from None

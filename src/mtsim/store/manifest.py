"""run.json."""

import dataclasses
import glob
import hashlib
import importlib.metadata
import os
import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mtsim._util import __version__
from mtsim._util.errors import InputError
from mtsim._util.limits import MAX_ENTRANTS, read_games, read_seed
from mtsim._util.messages import command_line
from mtsim._util.terminal import notify
from mtsim._util.values import read_whole
from mtsim.rules.files import rule_options
from mtsim.rules.ruleset import RULES_VERSION, Rules, read_players
from mtsim.store.json_files import as_record, read_json, reporting_damage, write_json
from mtsim.store.layout import MANIFEST, PERSON, Chunk, chunk_named, tables_of
from mtsim.store.schemas import SCHEMAS, SCHEMAS_WITHOUT_TEAMS


def current_versions() -> dict[str, Any]:
    libraries = {name: importlib.metadata.version(name) for name in ("numpy", "numba", "pyarrow")}
    ours = {"mtsim": __version__, "rules": RULES_VERSION, "python": platform.python_version()}
    return ours | libraries


@dataclass(frozen=True)
class EntrantRecord:
    label: str
    #: The STRATEGY string that names it, label and parameters included.
    spec: str
    parameters: dict[str, Any]
    #: A digest of its code.
    code: str
    #: "builtin", "file", "class" for one that was passed as an object, or PERSON.
    origin: str
    #: How to find the class again from any folder: a target with an absolute path, if it has one.
    target: str
    module: str
    name: str
    #: Each file that the strategy read, and its digest.
    files: dict[str, str] = field(default_factory=dict)
    #: The version or digest of each built-in, view method and library that it uses.
    needs: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    seed: int
    players: int
    #: How many games the run is meant to have.
    games: int
    log: str
    entrants: list[EntrantRecord]
    rules: Rules
    versions: dict[str, Any] = field(default_factory=current_versions)
    #: What was stored when a writer last stopped, so that a lost file can be named.
    chunks: list[Chunk] = field(default_factory=list)
    #: The same for any two runs whose games are the same. Every file is stamped with it.
    run_id: str = ""
    #: Whether `games` has the column `team`: not in a run that was begun in format 1 or 2.
    has_teams: bool = True
    #: Whether run.json has changed, in a part that no figure depends on. It is not stored.
    edited: bool = False

    def __post_init__(self) -> None:
        if not self.run_id:
            entrants = [
                [e.label, e.name, e.parameters, e.code, e.needs, sorted(e.files.values())]
                for e in self.entrants
            ]
            rules = self.rules.to_dict() | {"name": ""}
            identity = repr([self.seed, self.players, entrants, rules])
            object.__setattr__(self, "run_id", hashlib.sha256(identity.encode()).hexdigest()[:20])

    @property
    def labels(self) -> list[str]:
        """Each strategy's label once, in the order given."""
        return list(dict.fromkeys(entrant.label for entrant in self.entrants))

    @property
    def schemas(self) -> dict[str, Any]:
        return SCHEMAS if self.has_teams else SCHEMAS_WITHOUT_TEAMS

    @property
    def has_person(self) -> bool:
        """Whether it is one game from `mtsim play`, whose entrants sat in their order."""
        return any(entrant.origin == PERSON for entrant in self.entrants)

    @property
    def command(self) -> str:
        """The command that makes the run again."""
        specs = [entrant.spec for entrant in self.entrants if entrant.origin != PERSON]
        if self.has_person:
            return strategy_command("play", specs, ["--seed", self.seed, *rule_options(self.rules)])
        options = ["--games", self.games, "--players", self.players, "--seed", self.seed]
        options += ["--log", self.log, *rule_options(self.rules)]
        return strategy_command("run", specs, options)

    def write(self, folder: Path) -> None:
        content = {**dataclasses.asdict(self), "rules": self.rules.to_dict()}
        content["chunks"] = [chunk.filename for chunk in self.chunks]
        del content["edited"]
        write_json(folder / MANIFEST, content, _essentials)


def _essentials(content: dict[str, Any]) -> dict[str, Any]:
    """The content without the versions and where the code is, which people may edit."""
    entrants = [[entrant["label"], entrant["parameters"]] for entrant in content["entrants"]]
    return content | {"entrants": entrants, "versions": None}


def note_edits(folder: Path, manifest: Manifest) -> None:
    if manifest.edited:
        notify(f"{folder / MANIFEST} has been changed, in its versions or its strategies' code.")


def strategy_command(name: str, specs: list[str], options: list[Any]) -> str:
    if any(spec.startswith("-") for spec in specs):
        return command_line(["mtsim", name, *options, "--", *specs])
    return command_line(["mtsim", name, *specs, *options])


def resume_command(folder: Path, *options: object) -> str:
    not_an_option = os.path.join(os.curdir, folder) if str(folder).startswith("-") else folder  # noqa: PTH118
    return command_line(["mtsim", "resume", not_an_option, *options])


def _read_chunk(name: str) -> Chunk:
    if chunk := chunk_named(name):
        return chunk
    raise ValueError(f"{name!r} is not the name of a chunk")


def _nearby_run(folder: Path) -> str:
    """Suggest a run's folder, as people give its bare name or the folder that holds it."""
    given = glob.escape(str(folder))
    for pattern in (Path("runs", given, MANIFEST), Path(given, "*", MANIFEST)):
        if found := glob.glob(str(pattern)):  # noqa: PTH207 (never raises)
            return f"Give a run's folder, such as {Path(max(found)).parent}."
    return "Give the folder that `mtsim run` made."


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        problem = f"it has no {MANIFEST}" if os.path.isdir(folder) else "there is no such folder"  # noqa: PTH112
        raise InputError(f"{folder} is not a run: {problem}. {_nearby_run(folder)}")
    file = read_json(path, _essentials)
    content = file.content
    with reporting_damage(path):
        rules = Rules(dict(content["rules"]))
        players = read_players(rules, content["players"])
        read_whole("the number of entrants", len(content["entrants"]), players, MAX_ENTRANTS)
        return as_record(
            Manifest,
            {name: content[name] for name in ("entrants", "versions", "run_id")},
            has_teams=content.get("has_teams") is True,
            seed=read_seed(str(content["seed"])),
            players=players,
            games=read_games(content["games"]),
            log=tables_of(content["log"])[-1],
            rules=rules,
            chunks=[_read_chunk(name) for name in content["chunks"]],
            edited=file.is_edited,
        )

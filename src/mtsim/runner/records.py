"""Entrants as run.json records them, and back again."""

import contextlib
import dataclasses
import itertools
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mtsim._util.errors import InputError
from mtsim.game.config import MatchConfig
from mtsim.plugins.entrants import Entrant, resolve
from mtsim.plugins.format1 import released_code
from mtsim.plugins.identity import changed_need
from mtsim.plugins.naming import parse_name, split_class
from mtsim.plugins.origins import Builtin, InMemory
from mtsim.plugins.reads import OUTPUT
from mtsim.rules.ruleset import RULES_VERSION, Rules
from mtsim.runner.trust import is_in_this_project, is_trusted, trust
from mtsim.store.layout import PERSON
from mtsim.store.manifest import EntrantRecord, Manifest
from mtsim.store.plans import Plan
from mtsim.strategy.introspection import file_digest, is_installed
from mtsim.strategy.parameters import parameter_types
from mtsim.strategy.weights import Weights


def record_of(entrant: Entrant) -> EntrantRecord:
    origin, cls = entrant.origin, entrant.origin.load()
    place, name = split_class(entrant.target)
    target = (
        f"{Path(place).absolute()}:{name or cls.__name__}"
        if place.endswith(".py")
        else entrant.target
    )
    if isinstance(origin, Builtin):
        kind, target = "builtin", f"builtin:{origin.name}"
    else:
        kind = "class" if isinstance(origin, InMemory) else "file"
    module = cls.__module__ if kind == "class" else ""
    plain = {
        name: str(Path(str(value)).absolute()) if isinstance(value, Weights) else value
        for name, value in entrant.parameters.items()
    }
    described = (entrant.label, entrant.spec, plain, entrant.code)
    return EntrantRecord(
        *described, kind, target, module, cls.__name__, entrant.files, entrant.needs
    )


def updated_records(
    records: Sequence[EntrantRecord],
    config: MatchConfig,
    files_of: Callable[[Entrant], dict[str, str]],
) -> list[EntrantRecord]:
    """The records, with the files that each strategy has read by now and its place now."""
    return [
        dataclasses.replace(then, files=files_of(now), target=record_of(now).target)
        for then, now in zip(records, config.entrants, strict=True)
    ]


def restore_config(
    manifest: Manifest | Plan, strict: bool = True, files_are_here: bool = True
) -> MatchConfig:
    """Load the run's strategies, which runs their code. If `strict`, nothing may have changed."""
    if strict and manifest.versions.get("rules") != RULES_VERSION:
        raise InputError(
            f"This run was played under rules version {manifest.versions.get('rules')}, and this "
            f"mtsim has version {RULES_VERSION}. Use mtsim {manifest.versions.get('mtsim')}, or "
            "start a new run."
        )
    entrants = {record.label: record for record in manifest.entrants}
    loaded = {label: _restore(record) for label, record in entrants.items()}
    in_order = tuple(loaded[record.label] for record in manifest.entrants)
    config = MatchConfig(in_order, manifest.rules, manifest.players, manifest.seed)
    if strict and (found := changes(manifest, config, files_are_here)):
        raise InputError(
            f"{found[0]} New games would not match the stored ones. Put it back as it was, or "
            "start a new run."
        )
    return config


def changes(
    manifest: Manifest | Plan, restored: MatchConfig, files_are_here: bool = True
) -> list[str]:
    """A sentence for each strategy that may not play as it did."""
    pairs = {
        then.label: (then, now)
        for then, now in zip(manifest.entrants, restored.entrants, strict=True)
    }
    found = (_change(then, now, restored.rules, files_are_here) for then, now in pairs.values())
    return [f"{what} has changed since this run began." for what in found if what]


def _change(then: EntrantRecord, now: Entrant, rules: Rules, files_are_here: bool) -> str:
    strategy = f"strategy '{then.label}'"
    if need := changed_need(then.needs, now.needs, rules):
        if isinstance(now.origin, Builtin):
            return f"The play of the built-in {strategy}, in mtsim itself,"
        return f"{need[0].upper()}{need[1:]}, which {strategy} uses,".replace("View.", "view.")
    # A built-in's code is its version, which its needs have vouched for.
    version = then.code.removeprefix("version ")
    is_versioned = isinstance(now.origin, Builtin) and version in then.needs.values()
    if not is_versioned and then.code not in (now.code, _released_code(then, now)):
        return (
            f"The code of {strategy}"
            if then.origin != "class"
            else f"The code of {strategy}, or a value that it reads,"
        )
    for path, digest in now.files.items():
        # A cluster's files, and those of a library that has moved, cannot be checked from here.
        is_elsewhere = not files_are_here or is_installed(path)
        if digest != OUTPUT and (file_digest(path) or (digest if is_elsewhere else "")) != digest:
            return f"The file {path}, which {strategy} reads,"
    return ""


def _released_code(then: EntrantRecord, now: Entrant) -> str:
    return released_code(now.origin.load(), None if then.origin == "class" else now.origin.digest)


def check_trust(records: Sequence[EntrantRecord], folder: Path, rerun: bool) -> None:
    """Refuse to resume with a plugin that is neither the user's nor their project's."""
    trust(records if rerun else ())
    for record in () if rerun else itertools.filterfalse(is_trusted, records):
        if not is_in_this_project(target := _where_it_is_now(record), folder):
            raise InputError(
                f"Resuming {folder} runs the code of {target}, which you have not used before. "
                "If you trust it, add --rerun."
            )


def _restore(record: EntrantRecord) -> Entrant:
    if record.origin == PERSON:
        raise InputError("A person played in this run, and mtsim cannot play their seat.")
    in_memory = getattr(sys.modules.get(record.module), record.name, None)
    if in_memory is None and not record.target:
        raise InputError(
            f"Strategy '{record.label}' was a class that lived only in memory. Define "
            f"{record.name} again at the top level of that script or notebook, and resume there."
        )
    entrant = resolve(in_memory or _where_it_is_now(record))
    if record.origin == "class" and not isinstance(entrant.origin, InMemory):
        # It was known by the class alone, and not by the text of its file.
        entrant = dataclasses.replace(entrant, code=InMemory(entrant.origin.load()).digest)
    known = parameter_types(entrant.origin.load())
    parameters = {name: value for name, value in record.parameters.items() if name in known}
    moves: dict[str, str] = {}
    for name in parameters:
        if known[name] is Weights:
            places = _places_of_weights(record, name)
            parameters[name] = next(filter(os.path.isfile, places), places[0])
            # An earlier resume may have recorded it under yet another folder.
            earlier = [path for path in record.files if path.endswith(os.sep + places[-1])]
            moves |= dict.fromkeys([*places, *earlier], parameters[name])
    replaced = {str(entrant.weights[name]) for name in parameters if name in entrant.weights}
    entrant = entrant.with_parameters(parameters)
    restored = record_of(entrant)
    files = {path: each for path, each in entrant.files.items() if path not in replaced}
    files |= {
        moves.get(path, path): each for path, each in _recorded_files(record, restored).items()
    }
    return dataclasses.replace(entrant, label=record.label, files=files)


def _places_of_weights(record: EntrantRecord, name: str) -> list[str]:
    """Where the file was and, in case the project has moved, its path as it was given."""
    given = re.findall(rf",{re.escape(name)}=([^,]*)", record.spec)
    return [str(record.parameters[name]), *given[-1:]]


def _recorded_files(then: EntrantRecord, now: EntrantRecord) -> dict[str, str]:
    """The files recorded. Those that a plugin finds by its own path have moved with it."""
    old, new = (Path(split_class(each.target)[0]).parent for each in (then, now))

    def moved(path: str) -> str:
        has_moved = Path(path).is_absolute() and not (Path(path).exists() or is_installed(path))
        return os.path.normpath(new / os.path.relpath(path, old)) if has_moved else path

    return {path if old == new else moved(path): digest for path, digest in then.files.items()}


def _where_it_is_now(record: EntrantRecord) -> str:
    """The recorded file or, if the project has moved, the same path from here."""
    place = split_class(record.target)[0]
    if not place.endswith(".py") or Path(place).is_file():
        return record.target
    with contextlib.suppress(InputError):
        nearby = parse_name(record.spec).target
        if Path(split_class(nearby)[0]).is_file():
            return nearby
    raise InputError(
        f"There is no file {place}, which held strategy '{record.label}'. Put it back or, if the "
        "project has moved, run this from the project's folder."
    )

"""Entrants as run.json records them, and back again."""

import contextlib
import dataclasses
import sys
from pathlib import Path

from mtsim.errors import InputError
from mtsim.plugins.catalog import builtin_files
from mtsim.plugins.entrants import Entrant, resolve
from mtsim.plugins.naming import parse_name, split_class
from mtsim.plugins.origins import Builtin, InMemory
from mtsim.rules.ruleset import RULES_VERSION
from mtsim.store.manifest import EntrantRecord, Manifest
from mtsim.strategy.parameters import parameter_types
from mtsim.tournament.setup import Setup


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
    described = (entrant.label, entrant.spec, entrant.parameters, entrant.code)
    return EntrantRecord(*described, kind, target, module, cls.__name__)


def restore_setup(manifest: Manifest, strict: bool = True) -> Setup:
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
    setup = Setup(in_order, manifest.rules, manifest.players, manifest.seed)
    if strict and (changed := changed_labels(manifest, setup)):
        raise InputError(
            f"The code of strategy '{changed[0]}' has changed since this run began, so new games "
            "would not match the stored ones. Put the old code back, or start a new run."
        )
    return setup


def changed_labels(manifest: Manifest, restored: Setup) -> list[str]:
    pairs = zip(manifest.entrants, restored.entrants, strict=True)
    return list(dict.fromkeys(then.label for then, now in pairs if then.code != now.code))


def is_builtin(record: EntrantRecord) -> bool:
    """Whether restoring it runs only mtsim's code. Anyone can edit `origin`, so it is no proof."""
    return not record.module and record.target in {f"builtin:{name}" for name in builtin_files()}


def _restore(record: EntrantRecord) -> Entrant:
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
    return dataclasses.replace(entrant, label=record.label, parameters=parameters)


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

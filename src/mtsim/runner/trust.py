"""Which plugins a stored folder may have loaded, as its files can name any code at all.

A plugin is trusted once this user has named it. The list is kept apart from every run.
"""

import contextlib
import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from mtsim.plugins.naming import builtin_files, split_class
from mtsim.store.layout import PERSON
from mtsim.store.manifest import EntrantRecord
from mtsim.strategy.classes import is_playable


def is_builtin(record: EntrantRecord) -> bool:
    """Whether restoring it runs only mtsim's code. Anyone can edit `origin`, so it is no proof."""
    return not record.module and record.target in {f"builtin:{name}" for name in builtin_files()}


def trust(records: Iterable[EntrantRecord]) -> None:
    """Remember that the user asked for these strategies. A failure only costs a `--rerun`."""
    for record in records:
        if record.target and not is_builtin(record):
            with contextlib.suppress(OSError):
                entry = _entry(record.target)
                entry.parent.mkdir(parents=True, exist_ok=True)
                entry.touch()


def is_trusted(record: EntrantRecord) -> bool:
    """Whether restoring it loads no code but mtsim's and the user's own."""
    is_loaded = is_playable(getattr(sys.modules.get(record.module), record.name, None))
    if is_loaded or is_builtin(record) or record.origin == PERSON or not record.target:
        return True
    return _entry(record.target).exists()


def is_in_this_project(target: str, folder: Path) -> bool:
    """Whether the plugin is under the working folder, and did not come along with `folder`."""
    place, here = split_class(target)[0], Path.cwd().resolve()
    code = Path(place if place.endswith(".py") else f"{place.replace('.', '/')}.py").resolve()
    run = folder.resolve()
    if not code.is_file() or not code.is_relative_to(here) or here.is_relative_to(run):
        return False
    return not run.is_relative_to(here.joinpath(*code.relative_to(here).parts[:1]))


def _entry(target: str) -> Path:
    place = split_class(target)[0]
    name = str(Path(place).resolve()) if place.endswith(".py") else place
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return platformdirs.user_state_path("mtsim") / "plugins" / digest

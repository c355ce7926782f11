"""A digest of the source that a piece of machine code was made from."""

import functools
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (mtsim[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _text(module: str) -> bytes:
    """Empty for a name that is no module of mtsim's."""
    place = _ROOT.joinpath(*module.split("."))
    paths = (place.with_suffix(".py"), place / "__init__.py")
    return next((path.read_bytes() for path in paths if path.is_file()), b"")


@functools.cache
def _imports(module: str) -> list[str]:
    found = []
    for source, names in _IMPORT.findall(_text(module)):
        found.append(source.decode())
        if _ROOT.joinpath(*source.decode().split(".")).is_dir():
            found += [f"{source.decode()}.{name}" for name in re.findall(r"\w+", names.decode())]
    return found


def source_digest(modules: Iterable[str]) -> str:
    """Of these modules of mtsim's and all that they import, wherever in the package that is."""
    pending, reached = [name for name in modules if name.startswith("mtsim.")], set()
    while pending:
        if (module := pending.pop()) not in reached:
            reached.add(module)
            pending += _imports(module)
    return hashlib.sha256(b"\0".join(map(_text, sorted(reached)))).hexdigest()[:16]

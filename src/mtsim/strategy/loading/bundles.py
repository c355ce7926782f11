"""A plugin file and the neighbours that it imports, held as text and run from that text.

Workers get the text, so they need no file, and an edit can never meet a stale module or .pyc.
"""

import ast
import hashlib
import importlib.machinery
import importlib.util
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mtsim.base.errors import InputError

MAX_SOURCE_BYTES = 20_000_000
PREFIX = "mtsim_plugin_"


class Source(NamedTuple):
    path: str
    text: str
    is_package: bool = False


def digest_of(texts: list[str]) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Bundle:
    main: str
    #: The folder in which its neighbours are.
    root: Path
    sources: dict[str, Source]
    #: New for each bundle, so that each use of a plugin starts from fresh modules.
    package: str = field(default_factory=lambda: PREFIX + uuid.uuid4().hex[:12])

    @property
    def digest(self) -> str:
        return digest_of(sorted(source.text for source in self.sources.values()))


def read_source(path: Path) -> Source:
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_SOURCE_BYTES:,} bytes.")
        data = path.read_bytes()
        wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = importlib.util.decode_source(data.decode("utf-16").encode() if wide else data)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    return Source(str(path), text, path.name == "__init__.py")


def parse(source: Source) -> ast.Module:
    try:
        return ast.parse(source.text, source.path)
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        reason = getattr(error, "msg", error)
        raise InputError(f"{source.path}{line} is not valid Python: {reason}.") from None


def bundle_file(path: Path, module: str = "") -> Bundle:
    """`module` is the file's dotted name, if it sits in a package."""
    main = module or (path.stem if path.stem.isidentifier() else "plugin")
    root = path.absolute().parents[main.count(".") + (path.name == "__init__.py" and bool(module))]
    sources = {main: read_source(path.absolute())}
    pending = [*_imported(main, sources[main]), main]
    while pending:
        name = pending.pop()
        if "." in name:
            pending.append(name.rpartition(".")[0])
        if name not in sources and (found := find_neighbour(root, name)):
            sources[name] = found
            pending += _imported(name, found)
    return Bundle(main, root, sources)


def _imported(name: str, source: Source) -> Iterator[str]:
    """Every module that the source might import, inside functions too."""
    home = name.split(".") if source.is_package else name.split(".")[:-1]
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = home[: len(home) - node.level + 1] if node.level else []
            base = base + ([node.module] if node.module else [])
            yield from (".".join([*base, alias.name]) for alias in node.names)


def may_be_neighbour(name: str) -> bool:
    top = name.partition(".")[0]
    return top not in sys.stdlib_module_names and top != "mtsim"


def find_neighbour(root: Path, name: str) -> Source | None:
    """A module in the plugin's folder or, failing that, in the working folder."""
    if not may_be_neighbour(name):
        return None
    return _module_in(root, name) or _module_in(Path.cwd(), name)


def _module_in(root: Path, name: str) -> Source | None:
    place = root.joinpath(*name.split("."))
    for path in (place / "__init__.py", place.with_name(place.name + ".py")):
        if path.is_file():
            return read_source(path)
    # As in Python, a plain folder is a package only if no real one has its name.
    if not place.is_dir():
        return None
    spec = importlib.machinery.PathFinder.find_spec(name.partition(".")[0])
    return None if spec and spec.origin else Source(str(place), "", True)

"""A plugin file and the neighbours that it imports, held as text and run from that text.

Workers get the text, so they need no file, and an edit can never meet a stale module or .pyc.
"""

import ast
import builtins
import contextlib
import hashlib
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from mtsim.errors import InputError

MAX_SOURCE_BYTES = 20_000_000
_PREFIX = "mtsim_plugin_"


class Source(NamedTuple):
    path: str
    text: str
    is_package: bool = False


class ScriptReachedRun(BaseException):
    """A script, loaded for its classes, has come to the line where it starts games of its own."""


class _Loading(threading.local):
    depth = 0


_loading = _Loading()


def digest_of(texts: list[str]) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:20]


def stop_if_loading() -> None:
    if _loading.depth:
        raise ScriptReachedRun


@dataclass(frozen=True)
class Bundle:
    main: str
    sources: dict[str, Source]
    #: New for each bundle, so that each use of a plugin starts from fresh modules.
    package: str = field(default_factory=lambda: _PREFIX + uuid.uuid4().hex[:12])

    @property
    def digest(self) -> str:
        return digest_of(sorted(source.text for source in self.sources.values()))

    def load(self) -> ModuleType:
        if _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
        _finder.bundles[self.package] = self
        return importlib.import_module(f"{self.package}.{self.main}")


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
    """`module` is the file's dotted name, if it sits in a package.

    A neighbour is a module in the file's folder or, failing that, in the working folder.
    """
    main = module or (path.stem if path.stem.isidentifier() else "plugin")
    root = path.absolute().parents[main.count(".") + (path.name == "__init__.py" and bool(module))]
    sources, here = {main: read_source(path.absolute())}, Path.cwd()
    pending = [*_imported(main, sources[main]), main]
    while pending:
        name = pending.pop()
        if "." in name:
            pending.append(name.rpartition(".")[0])
        if name not in sources and (found := _neighbour(root, name) or _neighbour(here, name)):
            sources[name] = found
            pending += _imported(name, found)
    return Bundle(main, sources)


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


def _neighbour(root: Path, name: str) -> Source | None:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top == "mtsim":
        return None
    place = root.joinpath(*name.split("."))
    for path in (place / "__init__.py", place.with_name(place.name + ".py")):
        if path.is_file():
            return read_source(path)
    # As in Python, a plain folder is a package only if no real one has its name.
    spec = importlib.machinery.PathFinder.find_spec(top)
    return Source(str(place), "", True) if place.is_dir() and not (spec and spec.origin) else None


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self) -> None:
        self.bundles: dict[str, Bundle] = {}

    def _source(self, fullname: str) -> Source | None:
        package, _, name = fullname.partition(".")
        if package not in self.bundles:
            return None
        return self.bundles[package].sources.get(name) if name else Source(package, "", True)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        source = self._source(fullname)
        if source is None:
            return None
        return importlib.machinery.ModuleSpec(fullname, self, is_package=source.is_package)

    def exec_module(self, module: ModuleType) -> None:
        source, bundle = self._source(module.__name__), self.bundles[module.__name__.split(".")[0]]
        assert source is not None
        lines = source.text.splitlines(keepends=True)
        linecache.cache[source.path] = (len(source.text), None, lines, source.path)
        own_builtins = vars(builtins) | {"__import__": _importer(bundle)}
        vars(module).update(__file__=source.path, __builtins__=own_builtins)
        _loading.depth += 1
        try:
            with contextlib.suppress(ScriptReachedRun):
                exec(compile(source.text, source.path, "exec", dont_inherit=True), vars(module))
        finally:
            _loading.depth -= 1


def _importer(bundle: Bundle) -> Any:
    """`import`, with the bundle's own modules first."""

    def bundled_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in bundle.sources or top in (*sys.stdlib_module_names, "mtsim"):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{bundle.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{bundle.package}.{top}"]

    return bundled_import


_finder = _Finder()

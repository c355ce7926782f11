"""Importing a plugin file and its neighbours, each plugin in a namespace of its own.

Workers get the text, so they need no file, and an edit can never meet a stale module or .pyc.

They live in a package of their own, which `import` statements reach directly. Pickles and
`importlib` look a module up by its plain name, so while a plugin runs it also has those names.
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
import os
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from mtsim._util.errors import InputError
from mtsim.plugins.reads import note_read
from mtsim.strategy.introspection import is_installed, module_file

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
    """Bundle a plugin's file. `module` is its dotted name, if it sits in a package."""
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
    namespace = name.split(".") if source.is_package else name.split(".")[:-1]
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = namespace[: len(namespace) - node.level + 1] if node.level else []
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


class ScriptReachedRun(BaseException):
    """A script, loaded for its classes, has come to the line where it starts games of its own."""


class _Thread(threading.local):
    #: How many of a bundle's modules are being run.
    depth = 0
    namespace: "PluginNamespace | None" = None


_thread = _Thread()
_namespaces: dict[str, "PluginNamespace"] = {}
_importing = threading.RLock()


def stop_if_loading() -> None:
    if _thread.depth:
        raise ScriptReachedRun


class PluginNamespace:
    """What one plugin has made of this process: its modules, import path and working folder."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.sources = dict(bundle.sources)
        self.modules: dict[str, ModuleType] = {}
        self._folders: list[str] = []
        self._working_folder: Path | None = None
        self._names = {name for name in bundle.sources if _is_free(name)}
        self._hidden: dict[str, ModuleType] = {}
        self._callers_folder = Path()

    def enter(self) -> None:
        taken = self._names & sys.modules.keys()
        self._hidden = {name: sys.modules.pop(name) for name in taken}
        sys.modules.update(self.modules)
        sys.path[:0] = self._folders
        if self._working_folder:
            self._callers_folder = Path.cwd()
            os.chdir(self._working_folder)
        _thread.namespace = self

    def leave(self) -> None:
        _thread.namespace = None
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        for folder in self._folders:
            with contextlib.suppress(ValueError):
                sys.path.remove(folder)
        if self._working_folder:
            os.chdir(self._callers_folder)

    def name_plainly(self, name: str, module: ModuleType) -> None:
        if _thread.namespace is self and _is_free(name):
            self._names.add(name)
            sys.modules[name] = self.modules[name] = module

    def source(self, name: str) -> Source | None:
        """A neighbour that no `import` statement names is read when it is first asked for."""
        found = None if name in self.sources else find_neighbour(self.bundle.root, name)
        if found and (name.partition(".")[0] in self.sources or not _is_library(name)):
            self.sources[name] = found
            note_read(found.path)
        return self.sources.get(name)

    def load(self) -> ModuleType:
        main = f"{self.bundle.package}.{self.bundle.main}"
        with _importing:
            if main not in sys.modules:
                with self._moving_in():
                    importlib.import_module(main)
        return sys.modules[main]

    @contextlib.contextmanager
    def _moving_in(self) -> Iterator[None]:
        here, path, known = Path.cwd(), set(sys.path), set(sys.modules)
        self.enter()
        try:
            yield
        finally:
            self._folders = [str(folder) for folder in sys.path if folder not in path]
            for name in sys.modules.keys() - known:
                if self._is_in_own_folder(module_file(name)) and not name.startswith(PREFIX):
                    self.name_plainly(name, sys.modules[name])
            if Path.cwd() != here:
                self._working_folder, self._callers_folder = Path.cwd(), here
            self.leave()

    def _is_in_own_folder(self, file: str) -> bool:
        path = Path(file).resolve()
        within = any(path.is_relative_to(Path(folder).resolve()) for folder in self._folders)
        return within and file.endswith(".py") and not is_installed(file)


def _is_library(name: str) -> bool:
    spec = PathFinder.find_spec(name.partition(".")[0])
    return bool(spec and is_installed(spec.origin or ""))


def _is_free(name: str) -> bool:
    """Whether a plugin's module may go by this name. A library that is in use keeps its own."""
    return may_be_neighbour(name) and not is_installed(module_file(name.partition(".")[0]))


def namespace_of(bundle: Bundle) -> PluginNamespace:
    with _importing:
        if _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
        if bundle.package not in _namespaces:
            _namespaces[bundle.package] = PluginNamespace(bundle)
        return _namespaces[bundle.package]


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        namespace = _namespaces.get(package, _thread.namespace)
        if namespace is None:
            return None
        # A pickle that the plugin made in an earlier run names the package that it had then.
        name = name if package.startswith(PREFIX) else fullname
        source = namespace.source(name) if name else Source(package, "", True)
        if source is None or not (package.startswith(PREFIX) or _is_free(name)):
            return None
        loader = (
            _Runner(namespace, name, source) if package in _namespaces else _Alias(namespace, name)
        )
        return ModuleSpec(fullname, loader, is_package=source.is_package)


class _Alias(importlib.abc.Loader):
    def __init__(self, namespace: PluginNamespace, name: str) -> None:
        self._namespace, self._name = namespace, name

    def exec_module(self, module: ModuleType) -> None:
        real = importlib.import_module(f"{self._namespace.bundle.package}.{self._name}".rstrip("."))
        sys.modules[module.__name__] = real
        if self._name:
            self._namespace.name_plainly(self._name, real)


class _Runner(importlib.abc.Loader):
    def __init__(self, namespace: PluginNamespace, name: str, source: Source) -> None:
        self._namespace, self._name, self._source = namespace, name, source

    def exec_module(self, module: ModuleType) -> None:
        path, text, _ = self._source
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        own_builtins = vars(builtins) | {"__import__": _importer(self._namespace.bundle)}
        vars(module).update(__file__=path, __builtins__=own_builtins)
        if self._name:
            self._namespace.name_plainly(self._name, module)
        _thread.depth += 1
        try:
            with contextlib.suppress(ScriptReachedRun):
                exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        finally:
            _thread.depth -= 1


def _importer(bundle: Bundle) -> Any:
    """An `import` function that looks among the bundle's own modules first."""

    def bundled_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in bundle.sources or not may_be_neighbour(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{bundle.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{bundle.package}.{top}"]

    return bundled_import


_finder = _Finder()

"""Running a bundle's modules, apart from those of every other bundle and of the caller.

They live in a package of their own, which `import` statements reach directly. Pickles and
`importlib` look a module up by its plain name, so while a plugin runs it also has those names.
"""

import builtins
import contextlib
import importlib
import importlib.abc
import linecache
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from mtsim.strategy.loading.bundles import PREFIX, Bundle, Source, find_neighbour, may_be_neighbour
from mtsim.strategy.loading.reads import note_read
from mtsim.strategy.ownership import is_installed, module_file


class ScriptReachedRun(BaseException):
    """A script, loaded for its classes, has come to the line where it starts games of its own."""


class _Thread(threading.local):
    #: How many of a bundle's modules are being run.
    depth = 0
    home: "Home | None" = None


_thread = _Thread()
_homes: dict[str, "Home"] = {}
_importing = threading.RLock()


def stop_if_loading() -> None:
    if _thread.depth:
        raise ScriptReachedRun


class Home:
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
        _thread.home = self

    def leave(self) -> None:
        _thread.home = None
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        for folder in self._folders:
            with contextlib.suppress(ValueError):
                sys.path.remove(folder)
        if self._working_folder:
            os.chdir(self._callers_folder)

    def name_plainly(self, name: str, module: ModuleType) -> None:
        if _thread.home is self and _is_free(name):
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


def home_of(bundle: Bundle) -> Home:
    with _importing:
        if _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
        if bundle.package not in _homes:
            _homes[bundle.package] = Home(bundle)
        return _homes[bundle.package]


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        home = _homes.get(package, _thread.home)
        if home is None:
            return None
        # A pickle that the plugin made in an earlier run names the package that it had then.
        name = name if package.startswith(PREFIX) else fullname
        source = home.source(name) if name else Source(package, "", True)
        if source is None or not (package.startswith(PREFIX) or _is_free(name)):
            return None
        loader = _Runner(home, name, source) if package in _homes else _Alias(home, name)
        return ModuleSpec(fullname, loader, is_package=source.is_package)


class _Alias(importlib.abc.Loader):
    def __init__(self, home: Home, name: str) -> None:
        self._home, self._name = home, name

    def exec_module(self, module: ModuleType) -> None:
        real = importlib.import_module(f"{self._home.bundle.package}.{self._name}".rstrip("."))
        sys.modules[module.__name__] = real
        if self._name:
            self._home.name_plainly(self._name, real)


class _Runner(importlib.abc.Loader):
    def __init__(self, home: Home, name: str, source: Source) -> None:
        self._home, self._name, self._source = home, name, source

    def exec_module(self, module: ModuleType) -> None:
        path, text, _ = self._source
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        own_builtins = vars(builtins) | {"__import__": _importer(self._home.bundle)}
        vars(module).update(__file__=path, __builtins__=own_builtins)
        if self._name:
            self._home.name_plainly(self._name, module)
        _thread.depth += 1
        try:
            with contextlib.suppress(ScriptReachedRun):
                exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        finally:
            _thread.depth -= 1


def _importer(bundle: Bundle) -> Any:
    """`import`, with the bundle's own modules first."""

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

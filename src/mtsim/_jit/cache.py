"""Machine code on disk, keyed on all the sources that went into it.

Numba's own cache looks only at the file of the outermost function, so it would run old code after
an edit to a callee. It also wants to write beside the source, which may be read-only.
"""

import atexit
import contextlib
import functools
import hashlib
import os
import pickle
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.codegen import RuntimeLinker
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from mtsim._util.files import write_whole

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (mtsim[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _text(module: str) -> bytes:
    """The module's source; empty for a name that is no module of mtsim's."""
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
    """A digest of these modules of mtsim's, and of all that they import."""
    pending, reached = [name for name in modules if name.startswith("mtsim.")], set()
    while pending:
        if (module := pending.pop()) not in reached:
            reached.add(module)
            pending += _imports(module)
    return hashlib.sha256(b"\0".join(map(_text, sorted(reached)))).hexdigest()[:16]


_BUILD_DIGITS = 16
_UNUSED_SECONDS = 30 * 24 * 60 * 60
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@functools.cache
def _build_key() -> str:
    """A digest of everything but source that machine code depends on."""
    machine = cpu_target.target_context.codegen().magic_tuple()
    versions = [sys.version, *(each.__version__ for each in (numba, llvmlite, np))]
    # The code names mtsim's files in its errors, so each installation has its own.
    build = repr((versions, numba.config.BOUNDSCHECK, machine, _ROOT))
    return hashlib.sha256(build.encode()).hexdigest()[:_BUILD_DIGITS]


@functools.cache
def cache_folder() -> Path:
    """The cache: in MTSIM_CACHE, the user's cache folder or else a temporary one."""
    chosen = os.environ.get("MTSIM_CACHE") or platformdirs.user_cache_dir("mtsim")
    folder = Path(chosen).absolute() / _build_key()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    temporary = tempfile.mkdtemp(prefix="mtsim-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary) / _build_key()


@functools.cache
def _prune() -> None:
    """Remove the code that nothing has used for a month, of this build or another."""
    for build in cache_folder().parent.glob("[0-9a-f]" * _BUILD_DIGITS):
        with contextlib.suppress(OSError):
            for path in build.glob("*.bin"):
                if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    path.unlink()
            if build != cache_folder():
                build.rmdir()  # which fails unless it is empty


def _links_late(library: Any) -> bool:
    """Whether the code has a call that is linked after compiling.

    Numba links some recursive calls after compiling, and aborts if it loads one from disk.
    """
    variables = library._final_module.global_variables
    return any(each.name.startswith(RuntimeLinker.PREFIX) for each in variables)


def _may_be_used(environment: Any) -> bool:
    """Whether an environment must be cached with the code.

    An environment holds Python objects. Kernels use none, and loading each one takes time.
    """
    module = environment.globals["__name__"]
    return not module.startswith("mtsim.") or module.endswith(".translation")


class DiskCache(NullCache):
    """Holds one compiled function. A damaged file is a miss, and a failed write is no error."""

    def __init__(self, key: str) -> None:
        self.path = cache_folder() / f"{key}.bin"

    def read(self) -> bytes | None:
        try:
            content = self.path.read_bytes()
        except OSError:
            return None
        checksum, data = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return data if hashlib.sha256(data).digest() == checksum else None

    def load_overload(self, signature: Any, context: Any) -> Any:
        data = self.read()
        if data is None:
            return None
        with contextlib.suppress(OSError):
            os.utime(self.path)  # so that it is not pruned
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals or result.lifted or _links_late(result.library):
            return  # it holds addresses that are good only in this process
        *code, environments = result._reduce()
        data = dumps((*code, list(filter(_may_be_used, environments))))
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(exist_ok=True)
            write_whole(self.path, hashlib.sha256(data).digest() + data, is_shared=True)
            _prune()

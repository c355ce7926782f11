"""A CompiledStrategy as an entry that the engine can call."""

import ctypes
import warnings
from collections.abc import Mapping
from typing import Any

from numba import types
from numba.extending import intrinsic

from mtsim._jit.entries import Entry, compiler_undisturbed
from mtsim._jit.kernels import kernel
from mtsim._jit.linking import link_if_large
from mtsim._util.errors import InputError
from mtsim.engine.state import PolicyPointer
from mtsim.plugins.compiler import (  # noqa: F401 (they add to what compiles)
    diagnostics,
    encodings,
    positions,
    views,
)
from mtsim.plugins.compiler.diagnostics import failures
from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.plugins.compiler.handles import wrap
from mtsim.plugins.compiler.parameters import WAY_OUT, StoredParameters, parameters_at
from mtsim.plugins.compiler.shared import SharedMethod
from mtsim.plugins.compiler.translation import Translation, cache_key
from mtsim.plugins.compiler.views import MOVE, moves_of, new_view
from mtsim.strategy.classes import CompiledStrategy, best_scored, defines
from mtsim.strategy.introspection import is_platform
from mtsim.strategy.observation.workspace import Workspace, workspace_at
from mtsim.strategy.parameters import parameter_types

#: The fingerprint keeps alive each value that a key knows by its id.
_entries: dict[str, tuple[Entry, list[SharedMethod], Fingerprint]] = {}
_own_fingerprints: dict[type, Fingerprint] = {}


@intrinsic
def _code_of(typing_context: Any, move: Any) -> Any:
    """A Move's code. It also takes a Move that may be None, and fails at run time if it is."""
    return types.int64(MOVE), lambda context, builder, _, args: builder.extract_value(args[0], 0)


@kernel
def _begin_choice(address: int, parameters: int) -> Any:
    """The mover's view."""
    state = workspace_at(address)
    state.views_free, state.rollouts = state.views_start, parameters_at(parameters).rollouts
    return new_view(address, state.listings, address)


def _new_entry(
    cls: type[CompiledStrategy], digest: str, stored: StoredParameters
) -> tuple[Entry, list[SharedMethod]]:
    """The entry that chooses, and the shared methods that it may call."""
    held: dict[object, Any] = {}
    handle = Translation(cls, digest, held).describe(stored, {}).handle

    def by_score(address: int, parameters: int) -> Any:
        view, strategy = _begin_choice(address, parameters), wrap(handle, (parameters,))
        return _code_of(best_scored(strategy, view, moves_of(view), workspace_at(address).scores))

    def by_choice(address: int, parameters: int) -> Any:
        view = _begin_choice(address, parameters)
        return _code_of(wrap(handle, (parameters,)).choose(view, moves_of(view)))

    chooser = by_choice if defines(cls, "choose") else by_score
    chooser.__qualname__ = f"chooser_{digest}"
    shared = [each for each in held if isinstance(each, SharedMethod)]
    key = "-".join(["strategy", digest, *(each.digest for each in shared)])
    return Entry(chooser, key, _nrt=True), shared


def _fingerprint_of(cls: type[CompiledStrategy]) -> Fingerprint:
    """The class's fingerprint. Only those of mtsim's own are kept, as a plugin's may change."""
    found = _own_fingerprints.get(cls) or Fingerprint(cls, ignoring=parameter_types(cls))
    return _own_fingerprints.setdefault(cls, found) if is_platform(cls.__module__) else found


class Chooser:
    """One compiled strategy with one set of parameters."""

    def __init__(self, cls: type[CompiledStrategy], parameters: Mapping[str, object]) -> None:
        self._cls = cls
        self._stored = StoredParameters(cls, parameters)
        found = self.found = _fingerprint_of(cls)
        self._digest = cache_key(found, self._stored)
        if self._digest not in _entries:
            for array in found.arrays:
                link_if_large(array)
            _entries[self._digest] = *_new_entry(cls, self._digest, self._stored), found
        self.entry, self._shared, _ = _entries[self._digest]
        #: A value that keeps the machine code from serving another process, if there is one.
        self.opaque = found.opaque[:1]

    @property
    def needs_compiling(self) -> bool:
        return self.entry.needs_compiling or any(m.entry.needs_compiling for m in self._shared)

    def compile(self) -> None:
        failures.seen.clear()
        try:
            with compiler_undisturbed(), warnings.catch_warnings(action="ignore"):
                self.entry.load()
                for method in self._shared:
                    method.load()
        except Exception as error:
            _entries.pop(self._digest, None)  # Numba would not give the cause a second time
            raise InputError(
                f"{self._cls.__name__} does not compile: {self._cause(error)}\n{WAY_OUT}"
            ) from None

    def _cause(self, error: Exception) -> str:
        if failures.seen:
            return diagnostics.explain(*failures.seen[0])
        # Its own functions compiled, so the fault is in what they take or return.
        wanted = "choose(self, view, moves) must return one of moves"
        method = self._cls.choose
        if not defines(self._cls, "choose"):
            wanted, method = "score(self, view, move) must return a number", self._cls.score  # type: ignore[assignment]
        code = getattr(method, "__code__", None)
        place = diagnostics.source_line(code.co_filename, code.co_firstlineno) if code else error
        return f"{wanted}\n  {place}"

    def policy(self, rollouts: Workspace | None = None) -> PolicyPointer:
        """What the engine calls. It points into this object and `rollouts`, so keep both."""
        self.compile()
        self._stored.memory.rollouts = 0 if rollouts is None else ctypes.addressof(rollouts)
        return PolicyPointer(self.entry.address, self._stored.address)

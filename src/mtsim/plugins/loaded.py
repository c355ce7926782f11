"""A strategy made ready to take a seat, compiled or not."""

import dataclasses
import functools
import pickle
import threading
from collections.abc import Mapping
from typing import Any

import cloudpickle

from mtsim._jit.entries import JIT_IS_ON, Entry
from mtsim._util.errors import InputError
from mtsim._util.terminal import notify
from mtsim.engine.state import PolicyPointer
from mtsim.plugins.compiler.chooser import Chooser
from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.plugins.origins import Builtin
from mtsim.rules.tiles import MAX_PLAYERS
from mtsim.strategy.asking import Asker
from mtsim.strategy.classes import (
    DEFAULT_PLAYOUT,
    BaseStrategy,
    CompiledStrategy,
    Strategy,
    defines,
    is_playable,
)
from mtsim.strategy.observation.engine_setup import connect
from mtsim.strategy.observation.workspace import Workspace, reserve_views
from mtsim.strategy.parameters import Maker, parameter_types, required_names

_HOOKS = ("on_round_start", "on_round_end")


def _refuse_state(cls: type[CompiledStrategy]) -> None:
    set_up = "__post_init__" if dataclasses.is_dataclass(cls) else "__init__"
    for name in (set_up, *_HOOKS):
        if defines(cls, name):
            raise InputError(
                f"{cls.__name__} defines {name}, but a CompiledStrategy keeps no state. Use "
                "annotated class attributes for its numbers, or subclass Strategy in its place."
            )


class LoadedStrategy:
    """A class and its parameters. With `compiled` off, a CompiledStrategy runs as Python."""

    def __init__(
        self, cls: type[BaseStrategy], parameters: Mapping[str, object], compiled: bool = True
    ) -> None:
        self.cls, self.parameters = cls, dict(parameters)
        if lacking := [name for name in required_names(cls) if name not in parameters]:
            raise InputError(
                f"{cls.__name__}.{lacking[0]} has no default. Give it one or, if it is a float, "
                f"int, bool or str, add its value to the strategy's name, as in ,{lacking[0]}=1."
            )
        self.new_instance = Maker(cls, parameters).new
        self.rollouts = RolloutContext(cls)
        self.has_hooks = any(defines(cls, name) for name in _HOOKS)
        self._chooser = None
        if issubclass(cls, CompiledStrategy):
            _refuse_state(cls)
            if compiled and JIT_IS_ON:
                self._chooser = Chooser(cls, parameters)

    @property
    def is_compiled(self) -> bool:
        return self._chooser is not None

    @property
    def needs_views(self) -> bool:
        """Whether it needs `VIEW_ENTRIES` compiled."""
        return not self.is_compiled or self.samples

    @property
    def needs_compiling(self) -> bool:
        return self._chooser is not None and self._chooser.needs_compiling

    def prepare(self) -> None:
        """Compile whatever the cache lacks, and say so, before workers race to do it."""
        if self._chooser and self.needs_compiling:
            name = self.cls.__name__
            notify(f"Compiling {name}.")
            self._chooser.compile()
            for value in self._chooser.opaque:
                notify(
                    f"{name} is compiled anew by every process, as mtsim cannot tell whether the "
                    f"{type(value).__name__} that it reads has changed."
                )
        if self.samples:
            self.rollouts.playout.prepare()

    @functools.cached_property
    def samples(self) -> bool:
        """Whether the code may call `view.sample()`."""
        return (
            "sample" in (self._chooser.found if self._chooser else Fingerprint(self.cls)).view_names
        )

    def policy(self) -> PolicyPointer:
        """What the engine calls; empty where Python must be asked."""
        if self._chooser is None:
            return PolicyPointer()
        return self._chooser.policy(self.rollouts() if self.samples else None)

    def rollout_policy(self, rollouts: Workspace) -> PolicyPointer:
        """What the engine calls for this strategy in a rollout.

        A rollout cannot return to Python midway, so with the JIT off the engine calls in.
        """
        if self.is_compiled:
            return self.policy()
        strategy = self.new_instance()
        askers = [Asker(rollouts, seat) for seat in range(MAX_PLAYERS)]
        entry = Entry(lambda address, _: askers[rollouts.seat].choice(strategy, self.rollouts))
        return PolicyPointer(entry.address)


class RolloutContext:
    """Call it for a table with a strategy's `playout` in every seat. Each thread has its own."""

    def __init__(self, owner: type[BaseStrategy] = Strategy, pickled: bytes = b"") -> None:
        self._name, self._chosen, self._pickled = owner.__name__, owner.playout, pickled
        self._local = threading.local()

    @functools.cached_property
    def playout(self) -> LoadedStrategy:
        chosen = (pickle.loads(self._pickled) if self._pickled else self._chosen) or Builtin(
            DEFAULT_PLAYOUT
        ).load()
        cls = chosen if isinstance(chosen, type) else type(chosen)
        if not (is_playable(cls) and issubclass(cls, CompiledStrategy)):
            raise InputError(f"{self._name}.playout must be a CompiledStrategy, not {chosen!r}.")
        held = () if chosen is cls else parameter_types(cls)
        playout = LoadedStrategy(cls, {name: getattr(chosen, name) for name in held})
        if playout.samples:
            raise InputError(f"{self._name}.playout must not itself call view.sample().")
        return playout

    def __call__(self) -> Workspace:
        if not hasattr(self._local, "state"):
            self.playout.prepare()
            rollouts = connect(Workspace())
            reserve_views(rollouts)
            rollouts.policies[:] = [self.playout.rollout_policy(rollouts)] * MAX_PLAYERS
            self._local.state = rollouts
        state: Workspace = self._local.state
        return state

    def __deepcopy__(self, memo: object) -> "RolloutContext":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """The playout is unpickled only for a rollout, so a view loads without its plugin."""
        return RolloutContext, (Strategy, self._pickled or cloudpickle.dumps(self._chosen))


def prepare_playout() -> None:
    """Compile the strategy that plays rollouts by default."""
    RolloutContext().playout.prepare()

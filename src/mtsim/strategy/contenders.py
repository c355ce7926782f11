"""A strategy made ready to take a seat, compiled or not."""

import functools
import threading
from collections.abc import Mapping
from typing import Any

from mtsim.engine.setup import connect
from mtsim.engine.state import Decider, State, state_at
from mtsim.errors import InputError
from mtsim.native.entries import JIT_IS_ON, Entry
from mtsim.rules.tiles import MAX_PLAYERS
from mtsim.strategy.asking import Asker
from mtsim.strategy.base import BaseStrategy, CompiledStrategy, defines, is_playable, playout_of
from mtsim.strategy.compiled.chooser import Chooser
from mtsim.strategy.fingerprint import Fingerprint
from mtsim.strategy.parameters import mutable_defaults, new_instance
from mtsim.terminal import notify

_HOOKS = ("on_round_start", "on_round_end")


def _refuse_state(cls: type[CompiledStrategy]) -> None:
    for name in ("__init__", *_HOOKS):
        if defines(cls, name):
            raise InputError(
                f"{cls.__name__} defines {name}, but a CompiledStrategy keeps no state. Use "
                "annotated class attributes for its numbers, or subclass Strategy in its place."
            )


class Contender:
    """A class and its parameters. With `compiled` off, a CompiledStrategy runs as Python."""

    def __init__(
        self, cls: type[BaseStrategy], parameters: Mapping[str, object], compiled: bool = True
    ) -> None:
        self.cls, self.parameters = cls, dict(parameters)
        self._mutable = mutable_defaults(cls)
        self._local = threading.local()
        self.has_hooks = any(defines(cls, name) for name in _HOOKS)
        self._chooser = None
        if issubclass(cls, CompiledStrategy):
            _refuse_state(cls)
            if compiled and JIT_IS_ON:
                self._chooser = Chooser(cls, parameters)

    @property
    def is_compiled(self) -> bool:
        return self._chooser is not None

    def new_instance(self) -> Any:
        return new_instance(self.cls, self.parameters, self._mutable)

    def prepare(self) -> None:
        """Compile whatever the cache lacks, and say so, before workers race to do it."""
        if self._chooser and self._chooser.entry.needs_compiling:
            notify(f"Compiling {self.cls.__name__}. This happens once, until its code changes.")
            self._chooser.compile()
        if self.samples:
            self._playout.prepare()

    @functools.cached_property
    def samples(self) -> bool:
        return Fingerprint(self.cls).samples

    def decider(self) -> Decider:
        """What the engine calls; empty where Python must be asked."""
        if self._chooser is None:
            return Decider()
        return self._chooser.decider(self.sandbox() if self.samples else None)

    @functools.cached_property
    def _playout(self) -> "Contender":
        chosen = playout_of(self.cls)
        cls = chosen if isinstance(chosen, type) else type(chosen)
        if not (is_playable(cls) and issubclass(cls, CompiledStrategy)):
            raise InputError(
                f"{self.cls.__name__}.playout must be a CompiledStrategy, not {chosen!r}."
            )
        playout = Contender(cls, {} if chosen is cls else vars(chosen))
        if playout.samples:
            raise InputError(f"{self.cls.__name__}.playout must not itself call view.sample().")
        return playout

    def sandbox(self) -> State:
        """A table with this strategy's `playout` in every seat."""
        if not hasattr(self._local, "sandbox"):
            self._playout.prepare()
            sandbox = connect(State())
            sandbox.deciders[:] = [self._playout._rollout_decider()] * MAX_PLAYERS
            self._local.sandbox = sandbox
        state: State = self._local.sandbox
        return state

    def _rollout_decider(self) -> Decider:
        """A rollout cannot return to Python midway, so with the JIT off the engine calls in."""
        if self.is_compiled:
            return self.decider()
        strategy, asker = self.new_instance(), Asker()
        entry = Entry(lambda address, _: asker.choice(state_at(address), strategy, self.sandbox))
        return Decider(entry.address)

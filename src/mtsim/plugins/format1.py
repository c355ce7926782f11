"""A strategy's `code` as runs in format 1 record it, so that those runs still resume.

It took in the text of each built-in that the strategy used. format1.json holds the texts of those
that still play as they did.
"""

import json
from pathlib import Path
from typing import Any

from mtsim.plugins.compiler.fingerprint import Fingerprint, Parts
from mtsim.plugins.importing import digest_of
from mtsim.rules.tiles import Kind
from mtsim.strategy.classes import DEFAULT_PLAYOUT, BaseStrategy
from mtsim.strategy.introspection import BUILT_INS, is_own, module_name, names_used

_IGNORED = ("__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__")


def _greedy_score(self: Any, view: Any, move: Any) -> Any:
    return -1 if move.kind == Kind.PASS else move.points


def _random_choose(self: Any, view: Any, moves: Any) -> Any:
    return moves[view.rng.integers(len(moves))]


#: Methods as they were, which have since learned of partners and otherwise play the same.
_AS_RELEASED = {"Greedy.score": _greedy_score, "Random.choose": _random_choose}


class _Shallow(Fingerprint):
    """The fingerprint of format 1.

    It knew a library's object, or any object with slots, by the name of its type alone.
    """

    samples = False

    def _follows(self, value: object) -> bool:
        if own := is_own(value, self._strategy):
            self.own_modules.add(module_name(value))
        return own

    def _contents(self, value: Any, names: list[str]) -> Parts:
        if self._follows(type(value)):
            yield from self._parts((type(value), getattr(value, "__dict__", None)), names)
        else:
            yield str(getattr(value, "__qualname__", type(value).__qualname__))

    def _hints(self, annotations: object) -> str:
        return str(annotations)

    def _is_bookkeeping(self, name: str, member: object) -> bool:
        return name in _IGNORED

    def _function(self, function: Any) -> Parts:
        self.samples |= "sample" in names_used(function.__code__)
        if module_name(function).startswith(BUILT_INS):
            function = _AS_RELEASED.get(function.__qualname__, function)
        return super()._function(function)


def released_code(cls: type[BaseStrategy], text_digest: str | None) -> str:
    """The class's `code` as format 1 has it.

    `text_digest` is that of a plugin's files, and None for a class that was passed as such.
    """
    found, texts = _Shallow(cls), json.loads(Path(__file__).with_suffix(".json").read_bytes())
    modules = [name.removeprefix(BUILT_INS) for name in found.own_modules if BUILT_INS in name]
    bots = {name for name in modules if not name.startswith("_")}
    if found.samples and not cls.playout:
        bots.add(DEFAULT_PLAYOUT)
    parts = [texts.get(name, "") for name in sorted(bots)]
    if cls.__module__.startswith(BUILT_INS):
        return digest_of(parts)
    own = found.digest if text_digest is None else text_digest
    return digest_of([own, *parts]) if parts else own

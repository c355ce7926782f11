"""What decides how a strategy plays, besides its parameters and the files that it reads."""

import sys
from typing import NamedTuple

from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.rules.ruleset import Rules
from mtsim.strategy.classes import DEFAULT_PLAYOUT, BaseStrategy
from mtsim.strategy.introspection import (
    BUILT_INS,
    is_installed,
    is_platform,
    module_digest,
    module_file,
    module_name,
)
from mtsim.strategy.view import VIEW_VERSIONS

_BUILT_IN, _VIEW, _MODULE = "the built-in ", "view.", "the installed module "
_FIRST_VERSION = "1"


class Identity(NamedTuple):
    #: A digest of the class as it is in memory.
    code: str
    #: The version of each built-in and view method that it uses, and a digest of each library.
    needs: dict[str, str]
    #: The instances of other strategies that it holds.
    held: list[BaseStrategy]


class _Outline(Fingerprint):
    """Stops at a built-in, which is known by its declared version and not by its text."""

    def _follows(self, value: object) -> bool:
        return super()._follows(value) and not module_name(value).startswith(BUILT_INS)


def identify(cls: type[BaseStrategy]) -> Identity:
    found = _Outline(cls)
    modules = set(found.own_modules)
    if found.view_names & {"rollout", "play_out", "play_until"} and not cls.playout:
        modules.add(BUILT_INS + DEFAULT_PLAYOUT)
    bots = [name.removeprefix(BUILT_INS) for name in modules if name.startswith(BUILT_INS)]
    needs = {_BUILT_IN + name: version_of(name) for name in bots if not name.startswith("_")}
    needs |= {
        _VIEW + name: str(VIEW_VERSIONS[name]) for name in found.view_names & {*VIEW_VERSIONS}
    }
    for name in found.libraries:
        if is_installed(module_file(name)) and not is_platform(name):
            needs[_MODULE + name] = module_digest(name)
    return Identity(found.digest, dict(sorted(needs.items())), found.held)


def version_of(built_in: str) -> str:
    __import__(BUILT_INS + built_in)
    return str(sys.modules[BUILT_INS + built_in].VERSION)


def changed_need(then: dict[str, str], now: dict[str, str], rules: Rules) -> str:
    """The name of one that differs under these rules, or nothing."""
    for name, value in now.items():
        # A version that is not recorded is the first.
        earlier = then.get(name, value if name.startswith(_MODULE) else _FIRST_VERSION)
        plays_as = getattr(sys.modules.get(name.replace(_BUILT_IN, BUILT_INS)), "plays_as", None)
        if earlier != value and not (plays_as and plays_as(earlier, rules)):
            return name
    return ""

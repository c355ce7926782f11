"""What a sweep varies, and the setup that each of its values gives."""

import dataclasses
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mtsim.errors import InputError, suggest
from mtsim.messages import as_text
from mtsim.plugins.entrants import Entrant
from mtsim.rules.ruleset import Rules
from mtsim.rules.switches import SWITCHES, Value
from mtsim.rules.values import normal_name
from mtsim.strategy.parameters import parameter_types
from mtsim.tournament.setup import Setup, seat

#: "KEY=V1,V2,...", or one key with its values.
Setting = str | Mapping[str, Iterable[object]]

MAX_VALUES = 1_000
_PLAYERS = "players"
_HOW = "Give one key and its values, as in count.wild=0,2,4."


@dataclass(frozen=True)
class Base:
    """What a sweep starts from. The swept key's values replace whatever this says of it."""

    entrants: Sequence[Entrant]
    players: object
    seed: int
    rules: Rules


def read_setting(setting: Setting, base: Base) -> tuple[str, dict[Value, Setup]]:
    """The key as mtsim spells it, and each value's setup. Any bad value is refused here."""
    given_key, given = _split(setting)
    key = _find_key(given_key, base.entrants)
    setups: dict[Value, Setup] = {}
    for text in given:
        try:
            value, setup = _setup_for(key, text, base)
        except InputError as error:
            raise InputError(f"With {key}={text}: {error}") from None
        if value in setups:
            raise InputError(f"{key} is given the value {as_text(value)} twice. Give each once.")
        setups[value] = setup
    return key, setups


def _split(setting: Setting) -> tuple[str, list[object]]:
    key = ""
    values: object = None
    if isinstance(setting, str):
        key, _, values = setting.rpartition("=")
    elif isinstance(setting, Mapping) and len(setting) == 1:
        [(key, values)] = setting.items()
    if not str(key).strip() or not isinstance(values, Iterable):
        raise InputError(f"Cannot read {setting!r} as what to sweep. {_HOW}")
    if isinstance(values, str):
        values = [text.strip() for text in values.split(",")]
    given = list(itertools.islice(values, MAX_VALUES + 1))
    if not 1 <= len(given) <= MAX_VALUES or any(str(value) == "" for value in given):
        raise InputError(f"A sweep takes 1 to {MAX_VALUES:,} values, none of them empty. {_HOW}")
    return str(key).strip(), given


def _find_key(given: str, entrants: Sequence[Entrant]) -> str:
    if normal_name(given) in (_PLAYERS, *SWITCHES):
        return normal_name(given)
    if given.rpartition(".")[0] in (entrant.label for entrant in entrants):
        return given
    parameters = (
        f"{entrant.label}.{name}"
        for entrant in entrants
        for name in parameter_types(entrant.origin.load())
    )
    known = dict.fromkeys([_PLAYERS, *SWITCHES, *parameters])
    raise InputError(
        f"Cannot sweep '{given}': it is not a rule, players, or LABEL.PARAMETER of a strategy "
        f"that plays. {suggest(given, known)}"
    )


def _setup_for(key: str, given: object, base: Base) -> tuple[Value, Setup]:
    rules = base.rules.changed({key: given}) if key in SWITCHES else base.rules
    setup = seat(base.entrants, given if key == _PLAYERS else base.players, rules, base.seed)
    if key in SWITCHES:
        return rules[key], setup
    if key == _PLAYERS:
        return setup.players, setup
    label, _, name = key.rpartition(".")
    changed = next(each for each in setup.entrants if each.label == label)
    changed = changed.with_parameters({name: given})
    entrants = tuple(changed if each.label == label else each for each in setup.entrants)
    return changed.parameters[name], dataclasses.replace(setup, entrants=entrants)

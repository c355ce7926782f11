"""What a sweep varies, and the setup that each of its values gives."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mtsim.base.errors import InputError, suggest
from mtsim.base.messages import as_text, spellable
from mtsim.base.values import normal_name
from mtsim.rules.ruleset import Rules
from mtsim.rules.switches import SWITCHES, Value
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.parameters import parameter_types
from mtsim.strategy.weights import Weights
from mtsim.tournament.match.setup import Setup, seat

#: "KEY=V1,V2,...", or one key with its values.
Setting = str | Mapping[str, Iterable[object]]

MAX_VALUES = 1_000
_PLAYERS = "players"
_HOW = "Give one key and its values, as in count.wild=0,2,4."
_COMMA_IN_DIGITS, _COMMA_BEFORE_ZEROS = re.compile(r"\d,\d"), re.compile(r"\d,0\d")


@dataclass(frozen=True)
class Base:
    """What a sweep starts from. The swept key's values replace whatever this says of it."""

    entrants: Sequence[Entrant]
    players: object
    seed: int
    rules: Rules


def read_setting(setting: Setting, base: Base) -> tuple[str, dict[Value, Setup]]:
    """The key as mtsim spells it, and each value's setup. Any bad value is refused here."""
    given_key, values = _split(setting)
    given = _listed(values)
    key = _find_key(given_key, base.entrants)
    setups: dict[Value, Setup] = {}
    for text in given:
        try:
            value, setup = _setup_for(key, text, base)
        except InputError as error:
            raise InputError(f"With {key}={text}: {error}") from None
        if isinstance(values, str) and not isinstance(value, str):
            _refuse_commas_in_numbers(key, values)
        if value in setups:
            raise InputError(f"{key} is given the value {as_text(value)} twice. Give each once.")
        setups[value] = setup
    return key, setups


def _split(setting: Setting) -> tuple[str, Iterable[object]]:
    key = ""
    values: object = None
    if isinstance(setting, str):
        key, _, values = setting.rpartition("=")
    elif isinstance(setting, Mapping) and len(setting) == 1:
        [(key, values)] = setting.items()
    if not str(key).strip() or not isinstance(values, Iterable):
        raise InputError(f"Cannot read {spellable(setting)!r} as what to sweep. {_HOW}")
    return str(key).strip(), values


def _listed(values: Iterable[object]) -> list[object]:
    if isinstance(values, str):
        values = [text.strip() for text in values.split(",")]
    given = [spellable(value) for value in itertools.islice(values, MAX_VALUES + 1)]
    if not 1 <= len(given) <= MAX_VALUES or any(str(value) == "" for value in given):
        raise InputError(f"A sweep takes 1 to {MAX_VALUES:,} values, none of them empty. {_HOW}")
    return given


def _refuse_commas_in_numbers(key: str, values: str) -> None:
    """`50,1,000` and `0,5, 1,5` each mean two numbers."""
    if _COMMA_BEFORE_ZEROS.search(values) or (", " in values and _COMMA_IN_DIGITS.search(values)):
        raise InputError(
            f"In {key}={values}, a comma seems to be part of a number. Use commas only between "
            f"values, as in 0.5,50,1000."
        )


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
    value = changed.parameters[name]
    shown = str(value) if isinstance(value, Weights) else value
    return shown, dataclasses.replace(setup, entrants=entrants)

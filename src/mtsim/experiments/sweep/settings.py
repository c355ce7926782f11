"""What a sweep varies, and the configuration that each of its values gives."""

import dataclasses
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import cast

from mtsim._util.errors import InputError
from mtsim._util.messages import as_text, safe_repr
from mtsim._util.values import normal_name, read_number
from mtsim.game.config import MatchConfig, seat
from mtsim.plugins.entrants import Entrant
from mtsim.rules.files import RulesLike, Switches, load_rules, read_rules_source, with_switches
from mtsim.rules.ruleset import PRESETS, Rules, flattened
from mtsim.rules.switches import (
    FOR_ALL_WORDS,
    Value,
    find_switch,
    normal_key,
    suggest_switch,
    switches_of,
)
from mtsim.strategy.parameters import parameter_types
from mtsim.strategy.weights import Weights

_PARTS = ("start", "end", "step")
_HOW_TO_RANGE = "Write FROM:TO:STEP, as in 0:80:20."


def expanded(text: str) -> Iterator[str]:
    """A range's values, with both ends even if the last step is short. Other text is one value."""
    if ":" not in text:
        return iter([text])
    start, end, step = _read_range(text)
    steps = (start + step * number for number in itertools.count())
    values = itertools.chain(itertools.takewhile(lambda value: value < end, steps), [end])
    return (f"{value.normalize():f}" for value in values)


def _read_range(text: str) -> tuple[Decimal, Decimal, Decimal]:
    parts = text.split(":")
    if len(parts) != len(_PARTS):
        raise InputError(f"The range {text} needs three numbers. {_HOW_TO_RANGE}")
    # As decimals, so that three steps of 0.1 make 0.3.
    start, end, step = (
        Decimal(repr(read_number(f"The {name} of the range {text}", part)))
        for name, part in zip(_PARTS, parts, strict=True)
    )
    if start > end:
        raise InputError(
            f"The range {text} has its ends reversed. Put the lower first. {_HOW_TO_RANGE}"
        )
    if step <= 0:
        raise InputError(f"The range {text} needs a step above zero. {_HOW_TO_RANGE}")
    return start, end, step


#: "KEY=V1,V2,...", or one key with its values.
Setting = str | Mapping[str, Iterable[object]]

MAX_VALUES = 1_000
PLAYERS, RULES = "players", "rules"
#: The usual number of rounds follows from these.
KEYS_OF_ROUNDS = ("max_pip", "engines", "target_score")
_HOW = "Give one key and its values, as in count.wild=0,2,4 or points.twist=0:80:20."
#: A list in brackets is one value.
_VALUE, _LIST = re.compile(r"(?:^|,)((?:\[[^][]*\]|[^,])*)"), re.compile(r"\[[^][]*\]")
_COMMA_IN_DIGITS, _COMMA_BEFORE_ZEROS = re.compile(r"\d,\d"), re.compile(r"\d,0\d")


@dataclass(frozen=True)
class Base:
    """What a sweep starts from. The swept key's values replace whatever this says of it."""

    entrants: Sequence[Entrant]
    players: object
    seed: int
    rules: Rules
    #: Already in `rules`. Those that are `held` also go on top of each value.
    switches: Switches = None
    #: Whether the rules came from a file that gives the number of rounds.
    names_rounds: bool = False

    @classmethod
    def of(
        cls,
        entrants: Sequence[Entrant],
        players: object,
        seed: int,
        rules: RulesLike,
        switches: Switches,
    ) -> "Base":
        source, names_rounds = read_rules_source(rules)
        loaded = with_switches(source, names_rounds, switches)
        return cls(entrants, players, seed, loaded, switches, names_rounds)

    def held(self, key: str) -> dict[str, str]:
        """The switches that a value of this key would change, had they not been given."""
        typed = {
            key: value for key, value in flattened(self.switches or {}).items() if key != "name"
        }
        given = {find_switch(name, self.rules.words): value for name, value in typed.items()}
        return {
            switch.key: as_text(switch.read(value))
            for switch, value in given.items()
            if key == RULES
            or switch.key in words_of(key, self.rules)
            or (key in KEYS_OF_ROUNDS and switch.key == "rounds")
        }


def _keys_of(rules: Rules) -> tuple[str, ...]:
    return (PLAYERS, RULES, *switches_of(tuple(rules.words)), *FOR_ALL_WORDS)


def words_of(key: str, rules: Rules) -> list[str]:
    """Each word's own key, if this one is for all of them."""
    return [key.replace("all", word) for word in rules.words] if key in FOR_ALL_WORDS else []


def read_setting(setting: Setting, base: Base) -> tuple[str, dict[Value, MatchConfig]]:
    """The key as mtsim spells it, and each value's table. Any bad value is refused here."""
    given_key, values = _split(setting)
    key = _find_key(given_key, base)
    configs: dict[Value, MatchConfig] = {}
    for number, text in enumerate(_listed(values, _takes_numbers(key, base)), start=1):
        try:
            value, config = (
                _with_rules(text, number, base) if key == RULES else _config_for(key, text, base)
            )
        except InputError as error:
            raise InputError(f"With {key}={text}: {error}") from None
        if isinstance(values, str) and not isinstance(value, str):
            _refuse_commas_in_numbers(key, _LIST.sub("[]", values).replace(", [", ",["))
        if value in configs:
            raise InputError(f"{key} is given the value {as_text(value)} twice. Give each once.")
        configs[value] = config
    if base.players is None and key != PLAYERS and len({c.players for c in configs.values()}) > 1:
        # Partners need more seats, and the table must not change along with them.
        seats = max(each.players for each in configs.values())
        configs = {v: seat(base.entrants, seats, c.rules, c.seed) for v, c in configs.items()}
    return key, configs


def read_values(setting: Setting, base: Base) -> tuple[str, list[Value]]:
    """A rule's key and its values, each read alone. Numbers come in order."""
    given_key, given = _split(setting)
    switch = find_switch(given_key, base.rules.words)
    values = list(dict.fromkeys(map(switch.read, _listed(given, may_be_ranges=True))))
    if isinstance(given, str) and not any(isinstance(value, str) for value in values):
        _refuse_commas_in_numbers(switch.key, _LIST.sub("[]", given).replace(", [", ",["))
    is_numeric = all(isinstance(value, int | float) for value in values)
    return switch.key, sorted(values) if is_numeric else values


def read_crossed(
    first: Setting, others: Sequence[Setting], base: Base
) -> tuple[list[str], dict[tuple[Value, ...], MatchConfig]]:
    """The keys, and the table of each combination of their values."""
    key, configs = read_setting(first, base)
    keys = [key]
    crossed: dict[tuple[Value, ...], MatchConfig] = {(v,): each for v, each in configs.items()}
    for setting in others:
        longer: dict[tuple[Value, ...], MatchConfig] = {}
        for values, config in crossed.items():
            chosen = dict(zip(keys, values, strict=True))
            switches = {k: v for k, v in chosen.items() if k in _keys_of(config.rules)[2:]}
            further = dataclasses.replace(
                base,
                entrants=config.entrants[: len(base.entrants)],
                players=chosen.get(PLAYERS, base.players),
                rules=config.rules,
                switches={**(base.switches or {}), **switches},
            )
            key, configs = read_setting(setting, further)
            longer |= {(*values, value): each for value, each in configs.items()}
            if len(longer) > MAX_VALUES:
                raise InputError(f"A sweep takes up to {MAX_VALUES:,} combinations. Try `design`.")
        if key in keys or key == RULES:
            raise InputError(f"--and cannot take {key}: give each key once, and `rules` first.")
        keys, crossed = [*keys, key], longer
    return keys, crossed


def _split(setting: Setting) -> tuple[str, Iterable[object]]:
    key = ""
    values: object = None
    if isinstance(setting, str):
        is_of_files = normal_name(setting.partition("=")[0]) == RULES  # whose names may hold a =
        key, _, values = setting.partition("=") if is_of_files else setting.rpartition("=")
    elif isinstance(setting, Mapping) and len(setting) == 1:
        [(key, values)] = setting.items()
    if not str(key).strip() or not isinstance(values, Iterable):
        raise InputError(f"Cannot read {safe_repr(setting)!r} as what to sweep. {_HOW}")
    return str(key).strip(), values


def _listed(values: Iterable[object], may_be_ranges: bool) -> list[object]:
    if isinstance(values, str):
        texts = [text.strip() for text in _VALUE.findall(values)]
        values = itertools.chain.from_iterable(map(expanded, texts)) if may_be_ranges else texts
    given = [safe_repr(value) for value in itertools.islice(values, MAX_VALUES + 1)]
    if not 1 <= len(given) <= MAX_VALUES or any(str(value) == "" for value in given):
        raise InputError(f"A sweep takes 1 to {MAX_VALUES:,} values, none of them empty. {_HOW}")
    return given


def _takes_numbers(key: str, base: Base) -> bool:
    """Whether the key's values may be ranges. A file's name may hold colons too."""
    if key in _keys_of(base.rules):
        return key != RULES
    label, _, name = key.rpartition(".")
    entrant = next(each for each in base.entrants if each.label == label)
    return parameter_types(entrant.origin.load()).get(name) in (int, float)


def _refuse_commas_in_numbers(key: str, values: str) -> None:
    """`50,1,000` and `0,5, 1,5` each mean two numbers."""
    if _COMMA_BEFORE_ZEROS.search(values) or (", " in values and _COMMA_IN_DIGITS.search(values)):
        raise InputError(
            f"In {key}={values}, a comma seems to be part of a number. Use commas only between "
            f"values, as in 0.5,50,1000."
        )


def _find_key(given: str, base: Base) -> str:
    entrants, keys = base.entrants, _keys_of(base.rules)
    if normal_key(given) in keys:
        return normal_key(given)
    if given.rpartition(".")[0] in (entrant.label for entrant in entrants):
        return given
    parameters = (
        f"{entrant.label}.{name}"
        for entrant in entrants
        for name in parameter_types(entrant.origin.load())
    )
    known = dict.fromkeys([*keys, *parameters])
    raise InputError(
        f"Cannot sweep '{given}': it is not a rule, rules, players, or LABEL.PARAMETER of a "
        f"strategy that plays. {suggest_switch(given, known)}"
    )


def _with_rules(given: object, number: int, base: Base) -> tuple[Value, MatchConfig]:
    source = cast(RulesLike, given)
    config = seat(base.entrants, base.players, load_rules(source, base.switches), base.seed)
    if not isinstance(source, str | os.PathLike):
        return f"rule set {number}", config
    name = os.fspath(source)
    return name.lower() if name.lower() in PRESETS else name, config


def _config_for(key: str, given: object, base: Base) -> tuple[Value, MatchConfig]:
    is_rule = key != PLAYERS and key in _keys_of(base.rules)
    switches = {key: given, **base.held(key)} if is_rule else None
    rules = with_switches(base.rules, base.names_rounds, switches)
    config = seat(base.entrants, given if key == PLAYERS else base.players, rules, base.seed)
    if is_rule:
        return find_switch(key, rules.words).read(given), config
    if key == PLAYERS:
        return config.players, config
    label, _, name = key.rpartition(".")
    changed = next(each for each in config.entrants if each.label == label)
    changed = changed.with_parameters({name: given})
    entrants = tuple(changed if each.label == label else each for each in config.entrants)
    value = changed.parameters[name]
    shown = str(value) if isinstance(value, Weights) else value
    return shown, dataclasses.replace(config, entrants=entrants)

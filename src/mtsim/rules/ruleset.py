"""A complete, checked set of rules, and the presets."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any

from mtsim._util.errors import InputError
from mtsim._util.values import read_whole
from mtsim.rules.switches import FOR_ALL_WORDS, SWITCHES, SwitchValues, Value, find_switch
from mtsim.rules.tiles import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    WORD_NAMES,
    Tile,
    Word,
    high_end,
    is_word,
    low_end,
    numbered_tiles,
)

#: Rises whenever a seed would give a different game, and never for speed alone.
RULES_VERSION = 1
_USUAL_HANDS = (15, 15, 15, 12, 12, 10, 10)  # by_players, from MIN_PLAYERS up
_MOST_DEALT = Fraction(3, 4)  # of a set that is too small for those


@dataclass(frozen=True, init=False)
class Rules(SwitchValues):
    """Every switch, by name: `rules.max_pip`, `rules.count.wild` or `rules["count.wild"]`.

    Parameters
    ----------
    switches : dict, optional
        What differs from the `deluxe` preset.

    Examples
    --------
    >>> rules = mtsim.Rules({"count.wild": 4})
    >>> rules.count.wild, rules.changed({"max_pip": 9}).rounds
    (4, 10)
    """

    def __init__(self, switches: Mapping[str, object] | None = None) -> None:
        values = _read_switches(switches or {}, self.max_pip)
        values.setdefault("rounds", values.get("max_pip", self.max_pip) + 1)
        for key, value in values.items():
            group, _, word = key.partition(".")
            whole = dataclasses.replace(getattr(self, group), **{word: value}) if word else value
            object.__setattr__(self, group, whole)
        if self.rounds > self.max_pip + 1:
            raise InputError(
                f"rounds is {self.rounds}, but a double-{self.max_pip} set has engines for only "
                f"{self.max_pip + 1}. Lower rounds, or leave it out."
            )

    def __getitem__(self, key: str) -> Any:
        name = find_switch(key).key
        if name in FOR_ALL_WORDS:
            raise InputError(f"{name} can be set, but not read. Name one word in place of 'all'.")
        return attrgetter(name)(self)

    __iter__ = None  # or Python would try rules[0]

    def to_dict(self) -> dict[str, Value]:
        """Every switch under its dotted key."""
        return {key: self[key] for key in SWITCHES}

    def changed(self, switches: Mapping[str, object]) -> "Rules":
        """A copy with these switches set. A game of full length stays so when max_pip changes."""
        kept = self.to_dict()
        if self.rounds == self.max_pip + 1:
            del kept["rounds"]
        return Rules(kept | _read_switches(switches, self.max_pip))


def _read_switches(switches: Mapping[str, object], max_pip: int) -> dict[str, Any]:
    """`max_pip` holds unless the switches change it. One word's key outranks that for all."""
    if not isinstance(switches, Mapping):
        raise InputError(f'Give switches as a dict, such as {{"count.wild": 4}}, not {switches!r}.')
    given = {find_switch(key).key: value for key, value in switches.items()}
    values: dict[str, Any] = {
        key: find_switch(key).read(value) for key, value in given.items() if key != "rounds"
    }
    for key in FOR_ALL_WORDS.keys() & values.keys():
        each = (key.removesuffix("all") + word for word in WORD_NAMES)
        values = dict.fromkeys(each, values.pop(key)) | values
    if "rounds" in given:
        values["rounds"] = _read_rounds(given["rounds"], values.get("max_pip", max_pip))
    return values


def _read_rounds(value: object, max_pip: int) -> Value:
    try:
        return SWITCHES["rounds"].read(value)
    except InputError:  # which gives the range of the largest set, and not of this one
        return read_whole("rounds", value, 1, max_pip + 1)


PRESETS = {
    "deluxe": Rules(),
    "classic": Rules(
        {
            "count.all": 0,
            "hand_size": "by_players",
            "engine": "placed",
            "first_turn": "chain",
            "start_others": False,
            "mexican_opens": "at_once",
            "marker_down": "own_train",
            "own_double": "draw",
            "dead_double": "released",
        }
    ),
}


def tile_set(rules: Rules) -> list[Tile]:
    """Every tile in the box, in ascending order."""
    words = [word for word in Word for _ in range(rules.count[word])]
    return [*numbered_tiles(rules.max_pip), *words]


def words_in(rules: Rules) -> list[str]:
    return [word for word in WORD_NAMES if rules.count[word]]


def tile_points(rules: Rules, tile: int) -> int:
    if is_word(tile):
        return rules.points[tile]
    return high_end(tile) + low_end(tile) or rules.double_blank


def tiles_each(rules: Rules, players: int) -> int:
    if isinstance(rules.hand_size, int):
        return rules.hand_size
    if isinstance(rules.hand_size, tuple):
        return rules.hand_size[players - MIN_PLAYERS]
    usual = _USUAL_HANDS[players - MIN_PLAYERS]
    if usual * players <= _tiles_to_deal(rules):
        return usual
    return len(tile_set(rules)) * _MOST_DEALT // players


def _tiles_to_deal(rules: Rules) -> int:
    return len(tile_set(rules)) - (rules.engine == "placed")


def turn_limit(rules: Rules) -> int:
    """The turns after which a timed game's clock has run out; 0 for an untimed game."""
    return math.ceil(Fraction(str(rules.minutes)) * 60 / Fraction(str(rules.seconds_per_turn)))


def read_players(rules: Rules, players: object) -> int:
    """The number of players, checked against the limits and against what the set can deal."""
    count = read_whole("players", players, MIN_PLAYERS, MAX_PLAYERS)
    available = _tiles_to_deal(rules)
    if tiles_each(rules, count) * count > available:
        raise InputError(
            f"The set has {available} tiles to deal, too few for {count} hands of "
            f"{tiles_each(rules, count)}. Set hand_size to {available // count} or less, seat "
            "fewer players, or raise max_pip."
        )
    return count

"""A complete, checked set of rules, and the presets."""

import contextlib
import functools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, cast

from mtsim._util.errors import InputError, suggest
from mtsim._util.messages import in_words, safe_repr
from mtsim._util.values import normal_name, read_whole
from mtsim.rules.effects import Effect, Verb
from mtsim.rules.switches import (
    FOR_ALL_WORDS,
    MAX_ROUNDS,
    SWITCHES,
    SwitchValues,
    Value,
    find_switch,
    normal_key,
    switches_of,
)
from mtsim.rules.tiles import (
    END_BITS,
    END_MASK,
    FIRST_WORD,
    MAX_PLAYERS,
    MAX_TILES,
    MAX_WORDS,
    MIN_PLAYERS,
    WORD_NAMES,
    Tile,
    is_word,
    numbered_tiles,
    tiles_with,
)
from mtsim.rules.words import MAX_INVENTED, PerWord, RuleError, WordRule, check_name, check_word

#: Rises whenever a seed would give a different game, and never for speed alone.
RULES_VERSION = 1
_USUAL_HANDS = (15, 15, 15, 12, 12, 10, 10)  # by_players, from MIN_PLAYERS up
_MOST_DEALT = Fraction(3, 4)  # of a set that is too small for those
PARTNER_TABLES = (4, 6, 8)
_WORD_PARTS = ("count", "points", "aim", "effects")
_KEY_DOTS = 2
_LONGEST_NAME = 60
# The sizes of the engine's memory.
MAX_MOVES, MAX_EVENTS, _MAX_BOX_POINTS = 10_240, 10_500, 65_535
#: A tile is drawn and played, with a pass after each and then under two laps of them.
_EVENTS_A_TILE = 2 * MAX_PLAYERS + 4
_numbered = functools.cache(numbered_tiles)


@dataclass(frozen=True, init=False)
class Rules(SwitchValues):
    """Every switch, by name: `rules.max_pip`, `rules.count.wild` or `rules["count.wild"]`.

    `rules.words["skip"]` has that word's `tile`, `aim` and `effects`.

    Parameters
    ----------
    switches : dict, optional
        What differs from the `deluxe` preset, with the keys of a rules file.

    Examples
    --------
    >>> rules = mtsim.Rules({"count.wild": 4})
    >>> rules.count.wild, rules.changed({"max_pip": 9}).rounds
    (4, 10)
    """

    #: What tables and pages call these rules. It changes no game.
    name: str = field(default="", compare=False)

    def __init__(self, switches: Mapping[str, object] | None = None) -> None:
        given = flattened(switches or {})
        base = _default_values() if "base" not in given else _kept(read_base(given.pop("base")))
        values = base | read_switches(given, WORD_NAMES)
        vars(self).update({key: value for key, value in values.items() if "." not in key})
        vars(self).update(_words_from(values))
        vars(self).setdefault("rounds", usual_rounds(self))
        _check_set(self)

    def __getitem__(self, key: str) -> Any:
        name = find_switch(key, self.words).key
        if name in FOR_ALL_WORDS:
            raise InputError(f"{name} can be set, but not read. Name one word in place of 'all'.")
        return _value(self, name)

    __iter__ = None  # or Python would try rules[0]

    def to_dict(self) -> dict[str, Value]:
        """Every switch under its dotted key, and the `name` if there is one."""
        named = {"name": self.name} if self.name else {}
        return {key: _value(self, key) for key in switches_of(tuple(self.words))} | named

    def changed(self, switches: Mapping[str, object]) -> "Rules":
        """A copy with these switches set. A game of full length stays so."""
        return Rules(_kept(self) | read_switches(flattened(switches), self.words))


def _value(rules: SwitchValues, key: str) -> Any:
    group, *path = key.split(".")
    value = getattr(rules, group)
    value = value[path[0]] if path else value
    return getattr(value, path[1]) if path[1:] else value


@functools.cache
def _default_values() -> dict[str, Any]:
    return {key: _value(SwitchValues(), key) for key in switches_of(WORD_NAMES) if key != "rounds"}


def _kept(rules: Rules) -> dict[str, Any]:
    """The switches that stay when others change."""
    kept = rules.to_dict()
    if rules.rounds == usual_rounds(rules):
        del kept["rounds"]
    return kept


def read_base(name: object) -> Rules:
    if (preset := normal_name(str(safe_repr(name)))) not in PRESETS:
        raise RuleError(
            f"base must be a preset, not '{preset}'. {suggest(preset, PRESETS)}", "base"
        )
    return PRESETS[preset]


def flattened(switches: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """The switches under dotted keys, from a dict that may be nested as a file is."""
    if not isinstance(switches, Mapping):
        raise InputError(f'Give switches as a dict, such as {{"count.wild": 4}}, not {switches!r}.')
    found: dict[str, object] = {}
    for key, value in switches.items():
        is_table = isinstance(value, Mapping) and value and prefix.count(".") < _KEY_DOTS
        name = f"{prefix}{key}"
        found |= flattened(cast("Any", value), f"{name}.") if is_table else {name: value}
    return found


@contextlib.contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RuleError(str(error), normal_key(key)) from None


def words_named(keys: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """The known words and any that these keys invent: the printed first, and then by name."""
    words = set(known)
    for key in keys:
        group, name, *_ = *normal_name(key).split("."), ""
        if group == "words" and name and name not in words:
            with _blaming(key):
                check_name(name, SWITCHES)
                words.add(name)
                if len(words) > MAX_WORDS:
                    raise InputError(
                        f"'{name}' is one word too many: rules can have {MAX_INVENTED} besides the "
                        "printed seven. Change one of those in its place."
                    )
    return (*WORD_NAMES, *sorted(words - set(WORD_NAMES)))


def read_switches(given: Mapping[str, object], known_words: Iterable[str]) -> dict[str, Any]:
    """Read each value, under its key in normal form. One word's key outranks that for all."""
    words, values = words_named(given, known_words), dict[str, Any]()
    for key, value in given.items():
        with _blaming(key):
            if normal_key(key) == "name":
                values["name"] = _read_name(value)
            else:
                switch = find_switch(key, words)
                values[switch.key] = switch.read(value)
    for key in FOR_ALL_WORDS.keys() & values.keys():
        each = (key.removesuffix("all") + word for word in words)
        values = dict.fromkeys(each, values.pop(key)) | values
    return values


def _read_name(value: object) -> str:
    name = " ".join(str(safe_repr(value)).split())
    if len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"name must be plain text of up to {_LONGEST_NAME} characters.")
    return name


def _words_from(values: Mapping[str, Any]) -> dict[str, PerWord[Any]]:
    """The fields that go by word."""
    named = [*values, *(f"words.{key.partition('.')[2]}" for key in values if key.count(".") == 1)]
    names, words = words_named(named, WORD_NAMES), {}
    for code, name in enumerate(names, start=FIRST_WORD):
        keys = {part: normal_key(f"words.{name}.{part}") for part in _WORD_PARTS}
        if missing := [part for part, key in keys.items() if key not in values]:
            nearest = suggest(name, WORD_NAMES)
            raise RuleError(
                f"The new word '{name}' lacks {in_words(missing)}. Give it all of "
                f"{in_words(_WORD_PARTS)}.{f' {nearest}' if '?' in nearest else ''}",
                next(key for key in keys.values() if key in values),
            )
        tile = tiles_with(names)[code]
        words[name] = WordRule(tile, values[keys["aim"]], values[keys["effects"]])
        check_word(words[name])
    return {"words": PerWord(words)} | {
        group: PerWord({name: values[f"{group}.{name}"] for name in names})
        for group in ("count", "points")
    }


def _check_set(rules: Rules) -> None:
    """Refuse an engine that the set lacks, and a set that is past the engine's limits."""
    if (highest := max(engine_order(rules))) > rules.max_pip:
        raise RuleError(
            f"engines has {highest}-{highest}, which is not in a double-{rules.max_pip} set. "
            "Leave it out, or raise max_pip.",
            "engines",
        )
    box = tile_set(rules)
    limits = {
        "tiles": (len(box), MAX_TILES),
        "points in all": (sum(tile_points(rules, tile) for tile in box), _MAX_BOX_POINTS),
        "moves in one choice": (_most_moves(rules, len(set(box))), MAX_MOVES),
        "actions in one round": (most_events(rules), MAX_EVENTS),
    }
    for what, (number, limit) in limits.items():
        if number > limit:
            raise InputError(
                f"These rules can have {number:,} {what}, and the limit is {limit:,}. Use fewer "
                "or milder words, or a lower max_pip."
            )


def _most_moves(rules: Rules, distinct_tiles: int) -> int:
    trains, giving = MAX_PLAYERS + 1, sum("you give" in w.effects for w in rules.words.values())
    placements = 2 * trains * (rules.max_pip + 1)
    return placements + trains * MAX_WORDS + giving * MAX_PLAYERS * distinct_tiles


def most_events(rules: Rules) -> int:
    """An upper bound on a round's rows in the turn log."""
    tiles = len(tile_set(rules))

    def rows(effect: Effect) -> int:
        if effect.verb == Verb.SKIP:  # a lap for each lost turn, and two for a block
            return MAX_PLAYERS * (effect.amount + 2)
        return tiles if effect.verb == Verb.SWAP_HANDS else 2 * MAX_PLAYERS

    of_words = (rules.count[name] * sum(map(rows, w.effects)) for name, w in rules.words.items())
    return _EVENTS_A_TILE * tiles + sum(of_words)


def engine_order(rules: SwitchValues) -> tuple[int, ...]:
    """The engines' numbers, in the order of the rounds."""
    if not isinstance(rules.engines, str):
        return rules.engines
    down = tuple(range(rules.max_pip, -1, -1))
    odd, even = (tuple(pip for pip in down if pip % 2 == rest) for rest in (1, 0))
    return {"down": down, "up": down[::-1], "even": even, "odd": odd}[rules.engines]


def usual_rounds(rules: SwitchValues) -> int:
    """The rounds of a game whose rules do not give their number."""
    return MAX_ROUNDS if rules.target_score else len(engine_order(rules))


def is_uneven(rules: Rules) -> bool:
    """Whether games differ in their number of rounds."""
    return bool(rules.minutes or rules.target_score)


def team_size(rules: Rules) -> int:
    return 2 if rules.partners else 1


def tile_set(rules: Rules) -> list[Tile]:
    """Every tile in the box, in ascending order."""
    words = [word.tile for name, word in rules.words.items() for _ in range(rules.count[name])]
    return [*_numbered(rules.max_pip), *words]


def words_in(rules: Rules) -> list[str]:
    return [word for word, copies in rules.count.items() if copies]


def tile_points(rules: Rules, tile: int) -> int:
    if is_word(tile):
        return rules.points[tile]
    high, low = tile >> END_BITS, tile & END_MASK
    return high + (low or rules.blank_half) if high else rules.double_blank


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
    "partners": Rules({"partners": True}),
    "short": Rules({"engines": "even"}),
    "word_play": Rules(
        {
            "words.draw.effects": "target owes 1",
            "words.derail.effects": "everyone takes",
            "words.twist.aim": "train",
        }
    ),
}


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
    if rules.partners and count not in PARTNER_TABLES:
        raise InputError(
            f"Partners sit opposite each other, so they need 4, 6 or 8 players, not {count}. "
            "Change the number of players, or set partners to false."
        )
    available = _tiles_to_deal(rules)
    if tiles_each(rules, count) * count > available:
        raise InputError(
            f"The set has {available} tiles to deal, too few for {count} hands of "
            f"{tiles_each(rules, count)}. Set hand_size to {available // count} or less, seat "
            "fewer players, or raise max_pip."
        )
    return count

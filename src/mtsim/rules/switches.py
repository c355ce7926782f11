"""Every rule switch: its default, the values that it takes, and what it means."""

import dataclasses
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mtsim._util.errors import InputError, suggest
from mtsim._util.messages import safe_repr
from mtsim._util.values import normal_name, read_number, read_truth, read_whole
from mtsim.rules.effects import Effect, read_effect
from mtsim.rules.tiles import (
    MAX_COPIES,
    MAX_PIP,
    MAX_PLAYERS,
    MAX_TILES,
    MIN_PLAYERS,
    WORD_NAMES,
    parse_ends,
)
from mtsim.rules.words import (
    AIMS,
    MAX_EFFECTS,
    PRINTED,
    PRINTED_COPIES,
    PRINTED_POINTS,
    PerWord,
    WordRule,
)

Value = int | float | bool | str | tuple[int, ...] | tuple[Effect, ...]

MIN_PIP = 6
MAX_POINTS = 1_000
MAX_CLOCK = MAX_TARGET = 1_000_000
MAX_ROUNDS = 100
MAX_DRAWS = 20
_TABLE_SIZES = MAX_PLAYERS - MIN_PLAYERS + 1


@dataclass(frozen=True)
class Switch:
    """A switch takes one of its `options`, a number within its `bounds`, or else true or false."""

    key: str
    meaning: str
    options: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    fractional: bool = False
    #: It also takes a list of numbers, one for each number of players.
    by_table_size: bool = False

    def read(self, value: object) -> Value:
        value = safe_repr(value)
        name = normal_name(str(value))
        if name in self.options:
            return name
        if self.bounds and self.by_table_size and (items := _listed(value)) is not None:
            return self._read_list(items, *self.bounds)
        if self.bounds:
            return self._read_number(value, *self.bounds)
        if self.options:
            raise InputError(f"{self.key} cannot be {value!r}. {suggest(name, self.options)}")
        return read_truth(self.key, value)

    def _read_number(self, value: object, low: float, high: float) -> Value:
        if self.fractional:
            number = read_number(self.key, value, low, high)
            return int(number) if number.is_integer() else number
        name = f"{self.key}, if not {self.options[0]}," if self.options else self.key
        return read_whole(name, value, int(low), int(high))

    def _read_list(self, items: list[object], low: float, high: float) -> tuple[int, ...]:
        if len(items) != _TABLE_SIZES:
            raise InputError(
                f"{self.key} as a list needs {_TABLE_SIZES} numbers, for {MIN_PLAYERS} to "
                f"{MAX_PLAYERS} players, not {len(items)}. Write [15, 15, 15, 12, 12, 10, 10], say."
            )
        return tuple(read_whole(f"Each {self.key}", item, int(low), int(high)) for item in items)

    @property
    def allowed(self) -> str:
        numbers = [f"{self.bounds[0]:,} to {self.bounds[1]:,}"] if self.bounds else []
        if self.by_table_size:
            numbers.append(f"a list of {_TABLE_SIZES} such numbers")
        return ", ".join([*numbers, *(f'"{name}"' for name in self.options)]) or "true, false"


class _Engines(Switch):
    """It takes an option, or a list of different numbers."""

    def read(self, value: object) -> Value:
        value = safe_repr(value)
        items = [value] if str(value).strip().isdigit() else _listed(value)
        if items is None:
            return super().read(value)
        pips = tuple(read_whole("Each engine", item, 0, MAX_PIP) for item in items)
        if not pips or len(set(pips)) < len(pips):
            raise InputError(
                f"{self.key} as a list needs different numbers. Write [12, 6, 0], say."
            )
        return pips

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, a list of different numbers"


class _Effects(Switch):
    """It takes a list of effects, or text with commas between them."""

    def read(self, value: object) -> Value:
        value = safe_repr(value)
        items = value if isinstance(value, list | tuple) else [value]
        texts = (text for item in items for text in re.findall(r"[^][,;+\"']+", str(item)))
        return tuple(read_effect(text.strip()) for text in texts if text.strip())

    @property
    def allowed(self) -> str:
        return f"a list of 1 to {MAX_EFFECTS} effects"


def _listed(value: object) -> list[object] | None:
    """The items of a list, or of one typed as text with or without brackets."""
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, str):
        return None
    items: list[object] = re.findall(r"[^][(),;\s]+", value)
    return items if len(items) > 1 or "[" in value else None


def _switch(
    default: Any, meaning: str, *options: str, kind: type[Switch] = Switch, **limits: Any
) -> Any:
    return field(default=default, metadata={"switch": kind("", meaning, options, **limits)})


@dataclass(frozen=True, init=False)
class SwitchValues:
    """The one declaration of each switch. Rules, files, views and the engine all follow it."""

    engine: str = _switch(
        "hunt",
        "How a round's opening double is found. hunt: its holder opens, after drawing for it if "
        "need be. placed: it is on the hub before the deal. first_drawn: the first unused double "
        "dealt or hunted. highest: the highest unused double dealt, or else the first hunted.",
        *("hunt", "placed", "first_drawn", "highest"),
    )
    minutes: float = _switch(
        0,
        "A timed game ends with the round in which its simulated clock gets here. 0 is no limit.",
        bounds=(0, MAX_CLOCK),
        fractional=True,
    )
    seconds_per_turn: float = _switch(
        10,
        "What each turn, a skipped one too, adds to that clock.",
        bounds=(0.001, MAX_CLOCK),
        fractional=True,
    )
    max_pip: int = _switch(12, "The highest number in the set.", bounds=(MIN_PIP, MAX_PIP))
    rounds: int = _switch(
        13,
        "Rounds in a game. If left out, one for each engine, or 100 with a target_score. When "
        "the engines run out they start again.",
        bounds=(1, MAX_ROUNDS),
    )
    hand_size: int | str | tuple[int, ...] = _switch(
        7,
        "Tiles dealt to each player, up to what the set can deal. by_players: 15 for up to four "
        "players, 12 for five or six, 10 for more; if the set is too small for that, the most "
        "that leaves a quarter of it. A list has a size for each of 2 to 8 players.",
        "by_players",
        bounds=(1, MAX_TILES // 2),
        by_table_size=True,
    )
    count: PerWord[int] = _switch(
        PRINTED_COPIES, "Copies of each word in the set.", bounds=(0, MAX_COPIES)
    )
    points: PerWord[int] = _switch(
        PRINTED_POINTS, "What each word costs if left in hand.", bounds=(0, MAX_POINTS)
    )
    double_blank: int = _switch(0, "What 0-0 costs if left in hand.", bounds=(0, MAX_POINTS))
    first_turn: str = _switch(
        "free",
        "free: no special rule. own: until your train is started you may place only there. "
        "chain: as own, and in the turn that starts it you may keep adding to it.",
        *("free", "own", "chain"),
    )
    start_others: bool = _switch(
        True, "Once your train is started, you may start another's unmarked train."
    )
    mexican_opens: str = _switch(
        "after_all",
        "When the Mexican train may be used. after_all: once every personal train is started. "
        "at_once: from the start. never: there is none. after_lap: once there has been a turn for "
        "each player.",
        *("after_all", "at_once", "never", "after_lap"),
    )
    marker_down: str = _switch(
        "any_train", "Where you must place to lower your marker.", *("any_train", "own_train")
    )
    own_double: str = _switch(
        "announce",
        "If you cannot cover your own double. announce: your turn just ends. mark: your marker "
        "goes up. draw: you draw once, and your marker goes up unless that covers it.",
        *("announce", "mark", "draw"),
    )
    dead_double: str = _switch(
        "blocks",
        "A double whose numbered covers are all on the table. blocks: it is open like any other. "
        "released: it needs no cover.",
        *("blocks", "released"),
    )
    out_on_double: bool = _switch(True, "You may go out on a double while tiles are left to draw.")
    must_play_words: bool = _switch(
        True, "You must play a word or Wild when you have no other move."
    )
    skip_blocks_train: bool = _switch(False, "Nobody may place on a train while a Skip lies on it.")
    self_target: bool = _switch(False, "Skip, Draw and Twist may target their own player.")
    partners: bool = _switch(
        False,
        "Seats opposite each other are a team, who share their trains and add their scores. It "
        "needs 4, 6 or 8 players.",
    )
    engines: str | tuple[int, ...] = _switch(
        "down",
        "The rounds' engines, in order. down and up: every double. even and odd: those, from "
        "the highest down. With engine = first_drawn or highest, the doubles that may open.",
        *("down", "up", "even", "odd"),
        kind=_Engines,
    )
    target_score: int = _switch(
        0,
        "The game ends with the round in which a total, or a team's, gets here. 0 is no target.",
        bounds=(0, MAX_TARGET),
    )
    draws: int | str = _switch(
        1,
        "The most tiles that you draw, one at a time, when you have no move.",
        "until_able",
        bounds=(1, MAX_DRAWS),
    )
    after_double: str = _switch(
        "cover",
        "Where the further tile after your double goes. cover: on the double. anywhere: on any "
        "train that you may use, and doubles left open are covered oldest first.",
        *("cover", "anywhere"),
    )
    others_cover: bool = _switch(
        True, "A double stays open after its player's turn, until covered."
    )
    blank_half: int = _switch(
        0, "What the blank half of any tile but 0-0 costs.", bounds=(0, MAX_POINTS)
    )
    #: Each word's `tile`, `aim` and `effects`: the seven printed, and then any invented by name.
    words: PerWord[WordRule] = PRINTED


_AIM = Switch("", "What the word's player chooses.", AIMS)
_EFFECTS = _Effects("", "What the word does, in order.")


def _by_field(words: tuple[str, ...]) -> Iterator[tuple[str, Switch]]:
    for declared in dataclasses.fields(SwitchValues)[:-1]:
        is_by_word = isinstance(declared.default, PerWord)
        for key in [f"{declared.name}.{word}" for word in words] if is_by_word else [declared.name]:
            yield key, dataclasses.replace(declared.metadata["switch"], key=key)


@functools.lru_cache
def switches_of(words: tuple[str, ...]) -> dict[str, Switch]:
    """Every key of a rule set with these words."""
    defining = {
        f"words.{word}.{part}": switch
        for word in words
        for part, switch in (("aim", _AIM), ("effects", _EFFECTS))
    }
    return dict(_by_field(words)) | {
        key: dataclasses.replace(switch, key=key) for key, switch in defining.items()
    }


#: The keys that every rule set has, but for those that define a word.
SWITCHES: dict[str, Switch] = dict(_by_field(WORD_NAMES))
#: Keys that set all the words at once.
FOR_ALL_WORDS: dict[str, Switch] = {
    f"{group}.all": dataclasses.replace(SWITCHES[f"{group}.{WORD_NAMES[0]}"], key=f"{group}.all")
    for group in ("count", "points")
}


def option(key: str, name: str) -> int:
    """How the engine stores one of a switch's options."""
    return SWITCHES[key].options.index(name)


def normal_key(key: object) -> str:
    """A key in the form that `switches_of` has: `words.X.count` is `count.X`."""
    return re.sub(r"^words\.([^.]*)\.(count|points)$", r"\2.\1", normal_name(str(key)))


def find_switch(key: str, words: Iterable[str] = WORD_NAMES) -> Switch:
    name, known = normal_key(key), switches_of(tuple(words)) | FOR_ALL_WORDS
    if name not in known:
        raise InputError(f"Unknown rule '{key}'. {suggest_switch(name, known)}")
    return known[name]


def suggest_switch(name: str, known: Iterable[str]) -> str:
    """A sentence that helps with a key that is not one of these."""
    group, _, tile = name.partition(".")
    if group in ("word", "words"):
        part = tile.partition(".")[2]
        parts = suggest(part, ("count", "points", "aim", "effects"))
        return parts if part and group == "words" else "A word's keys go under [words.NAME]."
    if group not in ("count", "points") or not tile:
        return suggest(name, (key for key in known if not key.startswith("words.")))
    if group == "points" and (
        parse_ends(tile.replace("_", "-")) == (0, 0) or tile in ("blank", "double_blank")
    ):
        return "Did you mean 'double_blank'?"
    return suggest(name, (key for key in known if key.startswith(f"{group}.")))

"""A position as a person types it."""

import dataclasses
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mtsim._util.errors import InputError, suggest
from mtsim._util.limits import MAX_LABEL
from mtsim._util.messages import as_text
from mtsim._util.toml import TypedValue, entries_of, read_entries
from mtsim._util.values import normal_name, plain_text, read_path, read_truth, read_whole
from mtsim.game.arrange import Link
from mtsim.rules.files import RulesLike, Switches, apply_entries, load_rules
from mtsim.rules.ruleset import PRESETS, Rules
from mtsim.rules.tiles import (
    MAX_COPIES,
    MAX_PLAYERS,
    MAX_TILES,
    MEXICAN,
    NONE,
    Word,
    parse_ends,
    parse_tile,
)
from mtsim.rules.words import PRINTED

TURNS = ("ordinary", "drawn", "covering", "opening")

_DIRECTIONS = {"clockwise": 1, "left": 1, "1": 1}
_DIRECTIONS |= dict.fromkeys(("anticlockwise", "counterclockwise", "right", "reversed"), -1)
_NOTHING = ("empty", "none", "not_started")
_WILD = re.compile(r"wild[\s:]*(?:as\s*)?", re.IGNORECASE)
_SPACED_DIVIDER = re.compile(r"(?<=\d) ?([^\w\s,;\[\]()]|[xX]) ?(?=\d)")
_BRACKETED_PAIR = re.compile(r"[(\[]\s*(\d+)\s*[-,;|/:\s]\s*(\d+)\s*[)\]]")


def _spelled(value: object) -> str:
    """`[10, 1]` for that list, whatever the type of its numbers."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_spelled, value))}]"
    return str(value)


def _listed(value: object) -> str:
    """A list's parts, with commas between."""
    return _spelled(value)[1:-1] if isinstance(value, list | tuple | np.ndarray) else str(value)


def _dashed(text: str) -> str:
    """The text with `10-1` for `(10,1)` or `[10, 1]`."""
    return _BRACKETED_PAIR.sub(r" \1-\2 ", text).strip()


def _items(text: str) -> list[str]:
    """Split at spaces, commas and semicolons."""
    if normal_name(text) in _NOTHING:
        return []
    return re.findall(r"[^\s,;]+", _SPACED_DIVIDER.sub(r"\1", " ".join(text.split())))


def _one_of(key: str, name: str, options: Collection[str]) -> str:
    if name not in options:
        raise InputError(f"{key} cannot be '{name}'. {suggest(name, options)}")
    return name


def read_tiles(value: object, rules: Rules) -> list[int]:
    text = _dashed(_listed(value))
    if text.startswith("[") and text.endswith("]"):  # a whole list, in quotes
        text = text[1:-1]
    return [parse_tile(item, rules.max_pip, rules.words) for item in _items(text)]


def read_numbers(key: str, value: object, max_pip: int) -> list[int]:
    items = _items(_listed(value))
    return [read_whole(f"each number in {key}", item, 0, max_pip) for item in items]


def read_end(value: object, max_pip: int) -> int:
    """NONE for a train that is not started."""
    if normal_name(str(value)) in _NOTHING:
        return NONE
    return read_whole(f'end, if not "{_NOTHING[0]}",', value, 0, max_pip)


def read_engine(value: object, max_pip: int) -> int:
    """`9` or `9-9`."""
    ends = parse_ends(_dashed(_spelled(value)))
    if ends and ends[0] != ends[1]:
        raise InputError(f"the engine is a double, so it cannot be {value}.")
    return read_whole("engine", ends[0] if ends else value, 0, max_pip)


def read_last(value: object, end: int, max_pip: int) -> Link:
    """`4-9`, either way round, or `wild 4-9`."""
    text = _dashed(_spelled(value))
    wild = _WILD.match(text)
    numbers = text[wild.end() :] if wild else text
    ends = parse_ends(numbers)
    if ends is None:
        raise InputError(
            f"last cannot be '{text}'. Write the tile's two numbers, as in 4-9 or wild 4-9."
        )
    tile = parse_tile(numbers, max_pip)
    if end not in ends:
        problem = "is empty" if end == NONE else f"ends in {end}"
        raise InputError(f"the last tile is {text}, but the train {problem}. Correct end or last.")
    return Link(Word.WILD if wild else tile, sum(ends) - end, end)


def read_direction(value: object) -> int:
    if str(value).strip() == "-1":
        return -1
    return _DIRECTIONS[_one_of("direction", normal_name(str(value)).replace("_", ""), _DIRECTIONS)]


def read_turn(value: object) -> str:
    return _one_of("turn", normal_name(str(value)), TURNS)


def read_name(value: object) -> str:
    name = " ".join(as_text(value).split())
    if len(name) > MAX_LABEL:
        raise InputError(f"a name has at most {MAX_LABEL} characters.")
    return name


PositionLike = str | os.PathLike[str] | Mapping[str, object]
Reading = TypeVar("Reading")

_TABLE_KEYS = ("hand", "played", "boneyard", "engine", "direction", "turn", "round", "rules")
_TRAIN_KEYS = ("end", "last", "length", "open_double")
_OWN_KEYS = (*_TRAIN_KEYS, "marker", "skips", "owes", "total")
_OPPONENT_KEYS = (*_OWN_KEYS, "name", "hand_size", "lacks", "holds")
_OPPONENTS = {f"opponent{seat}": seat for seat in range(1, MAX_PLAYERS)}
_SECTIONS = {"me": 0, "mexican": MEXICAN} | _OPPONENTS
_SWITCH_SECTIONS = ("set", "rules")
_TEXT_KEYS = ("name", "rules")
_MOST_TOTAL = 10**6


@dataclass
class Section:
    """The entries under one heading."""

    #: Where to point for a key that is not there.
    place: str
    entries: dict[str, TypedValue] = dataclasses.field(default_factory=dict)

    def read(self, key: str, reader: Callable[[Any], Reading]) -> Reading | None:
        if key not in self.entries:
            return None
        entry = self.entries[key]
        with entry.blamed():
            return reader(entry.as_typed if key in _TEXT_KEYS else entry.value)

    def need(self, key: str, reader: Callable[[Any], Reading], example: str) -> Reading:
        value = self.read(key, reader)
        if value is None:
            raise self.error(key, f"{key} is missing. Add a line such as {key} = {example}.")
        return value

    def whole(self, key: str, low: int, high: int) -> int | None:
        return self.read(key, lambda value: read_whole(key, value, low, high))

    def truth(self, key: str) -> bool | None:
        return self.read(key, lambda value: read_truth(key, value))

    def error(self, key: str, problem: str) -> InputError:
        return InputError(
            f"{self.entries[key].place if key in self.entries else self.place}: {problem}"
        )


@dataclass
class Train:
    """A train and, unless it is the Mexican one, its owner. None marks what was left out."""

    section: Section
    owner: str
    #: As in "Ann's train".
    title: str
    #: NONE for a train that is not started.
    end: int
    last: Link | None = None
    length: int | None = None
    open_double: bool | None = None
    marker: bool | None = None
    skips: int | None = None
    owes: int | None = None
    holds: Sequence[int] = ()
    hand_size: int = 0
    lacks: Sequence[int] | None = None
    total: int | None = None


@dataclass
class TypedPosition:
    """Seat 0 is the person asking, and it is their move. None marks what was left out."""

    section: Section
    rules: Rules
    names_rules: bool
    hand: list[int]
    #: By seat, and then MEXICAN if it was given.
    trains: dict[int, Train]
    played: list[int] | None
    boneyard: int | None
    engine: int | None
    direction: int | None
    turn: str | None
    round: int | None

    @property
    def seats(self) -> list[Train]:
        return [train for index, train in self.trains.items() if index != MEXICAN]


def read_position(source: PositionLike, rules: RulesLike | None, set_: Switches) -> TypedPosition:
    """Read a position. `rules` replaces its own, and `set_` goes on top of its switches."""
    if isinstance(source, Mapping):
        table, folder = Section("The position"), Path()
        entries = entries_of(dict(source), table.place)
    else:
        path = read_path(source)
        table, folder, entries = Section(str(path)), path.parent, read_entries(path)
    sections, switches = _sort_entries(entries, table)
    base = table.read("rules", lambda name: _named_rules(name, folder)) if rules is None else rules
    ruleset = load_rules(apply_entries(load_rules(base or "deluxe"), switches), set_)
    top = ruleset.max_pip
    hand = table.need("hand", lambda value: read_tiles(value, ruleset), '"12-5 5-3 wild"')
    if not hand:
        raise table.error("hand", "your hand is empty, so the round is over. List your tiles.")
    return TypedPosition(
        section=table,
        rules=ruleset,
        names_rules=bool(base or switches or set_),
        hand=hand,
        trains=_read_trains(table, sections, len(hand), ruleset),
        played=table.read("played", lambda value: read_tiles(value, ruleset)),
        boneyard=table.whole("boneyard", 0, MAX_TILES),
        engine=table.read("engine", lambda value: read_engine(value, top)),
        direction=table.read("direction", read_direction),
        turn=table.read("turn", read_turn),
        round=table.whole("round", 1, ruleset.rounds),
    )


def _named_rules(name: object, folder: Path) -> Rules:
    preset = normal_name(plain_text(str(name)))
    return load_rules(preset if preset in PRESETS else folder / str(name).strip())


def _sort_entries(
    entries: list[TypedValue], table: Section
) -> tuple[dict[int, Section], list[TypedValue]]:
    """Put each entry in `table`, in a train's section, or among the rule switches."""
    sections: dict[int, Section] = {}
    switches = []
    for entry in entries:
        key = re.sub(r"^opponent[._](?=\d)", "opponent", entry.key)
        heading, _, name = key.partition(".")
        with entry.blamed():
            if heading == "words" and name:
                switches.append(entry)
            elif heading in _SWITCH_SECTIONS and (name or entry.value == {}):
                switches += [dataclasses.replace(entry, key=name)] if name else []
            elif key in (*_TABLE_KEYS, "me.hand"):
                _add(table, name or key, entry)
            elif heading in _SECTIONS and (name or entry.value == {}):
                seat = _SECTIONS[heading]
                section = sections.setdefault(seat, Section(f"{table.place}, [{heading}]"))
                if name:
                    _add(section, _checked_key(name, heading), entry)
            else:
                raise InputError(_unknown(heading, is_section=bool(name)))
    return sections, switches


def _add(section: Section, key: str, entry: TypedValue) -> None:
    if section.entries.setdefault(key, entry) is not entry:
        raise InputError(f"'{key}' is set twice. Remove one.")


def _unknown(name: str, is_section: bool) -> str:
    if is_section or name in _SECTIONS or name.startswith("opponent"):
        return (
            f"'{name}' is not read as a section. The headings are [me], [opponent1] on your left, "
            f"[opponent2] and so on to [opponent{MAX_PLAYERS - 1}], [mexican] and [set]."
        )
    return f"Unknown key '{name}'. {suggest(name, _TABLE_KEYS)}"


def _checked_key(key: str, heading: str) -> str:
    known = {"me": _OWN_KEYS, "mexican": _TRAIN_KEYS}.get(heading, _OPPONENT_KEYS)
    if key in known:
        return key
    if key in _TABLE_KEYS and key != "hand":
        raise InputError(f"'{key}' is about the whole table. Move it above the first [section].")
    raise InputError(f"Unknown key '{key}' in [{heading}]. {suggest(key, known)}")


def _read_trains(
    table: Section, sections: dict[int, Section], own_tiles: int, rules: Rules
) -> dict[int, Train]:
    players = max(1, *(seat for seat in (0, *sections) if seat != MEXICAN)) + 1
    for seat in range(players):
        if seat not in sections:
            raise InputError(
                f"{table.place}: there is no [{f'opponent{seat}' if seat else 'me'}] section. "
                "Give [me], and then each opponent, clockwise from [opponent1] on your left."
            )
    partner = players // 2 * rules.partners
    trains = {
        seat: _read_train(sections[seat], seat, own_tiles, rules, partner)
        for seat in sorted(sections)
    }
    names = [train.owner.casefold() for train in trains.values()]
    for name, train in zip(names, trains.values(), strict=True):
        if name and names.count(name) > 1 and "name" in train.section.entries:
            raise train.section.error("name", f"two players are called {train.owner}. Rename one.")
    return trains


def _read_train(section: Section, seat: int, own_tiles: int, rules: Rules, partner: int) -> Train:
    top = rules.max_pip
    owner, title, hand_size = "", "the Mexican train" if seat else "your train", 0
    if seat == 0:
        hand_size = own_tiles
    elif seat != MEXICAN:
        owner = section.read("name", read_name) or (
            "your partner" if seat == partner else f"opponent {seat}"
        )
        title = f"{owner}'s train"
        hand_size = section.need(
            "hand_size", lambda value: read_whole("hand_size", value, 1, MAX_TILES), "5"
        )
    end = section.need("end", lambda value: read_end(value, top), '9, or end = "empty"')
    return Train(
        section=section,
        owner=owner,
        title=title,
        end=end,
        last=section.read("last", lambda value: read_last(value, end, top)),
        length=section.whole("length", 0, MAX_TILES),
        open_double=section.truth("open_double"),
        marker=section.truth("marker"),
        skips=section.whole("skips", 0, MAX_COPIES if rules.words == PRINTED else MAX_TILES),
        owes=section.whole("owes", 0, MAX_TILES),
        holds=section.read("holds", lambda value: read_tiles(value, rules)) or (),
        hand_size=hand_size,
        lacks=section.read("lacks", lambda value: read_numbers("lacks", value, top)),
        total=section.whole("total", 0, _MOST_TOTAL),
    )

"""Rules as the engine's struct holds them, and back again."""

import functools
import itertools

from mtsim.engine.codes import LEFTWARD, TARGET, put, tile_move
from mtsim.engine.state import (
    MOVES_TILES,
    NEEDS_TWO_TILES,
    ONE_ROW,
    TAKES_A_GIFT,
    RuleValues,
    WordValues,
)
from mtsim.rules.effects import packed, unpacked
from mtsim.rules.ruleset import (
    Rules,
    engine_order,
    most_events,
    tile_points,
    tile_set,
    tiles_each,
    turn_limit,
)
from mtsim.rules.switches import SWITCHES, Switch
from mtsim.rules.tiles import END_MASK, FIRST_WORD, MAX_TILES, MEXICAN, WORD_NAMES, Kind, Word
from mtsim.rules.words import (
    AIMS,
    MAX_LETTERS,
    PRINTED,
    SELF_TARGETED,
    WordRule,
    has_one_row,
    moves_tiles,
)

_NEVER = 1 << 30
#: In place of an option of `engines`.
_LISTED = -1
_PLAIN = {key: switch for key, switch in SWITCHES.items() if "." not in key}


@functools.lru_cache(maxsize=64)
def rule_values(rules: Rules, players: int) -> RuleValues:
    """The struct for a table of this size. It is shared, so copy it before any change."""
    values, box = RuleValues(), tile_set(rules)
    switches = rules.to_dict() | {"hand_size": tiles_each(rules, players)}
    for key, switch in _PLAIN.items():
        setattr(values, key, _stored(switch, switches[key]))
    values.turn_limit, values.most_events = turn_limit(rules), most_events(rules)
    values.box_size, values.box[: len(box)] = len(box), box
    for tile in (*box, *(word.tile for word in rules.words.values())):
        values.points[tile] = tile_points(rules, tile)
    values.partner = players // 2 * rules.partners
    values.team_trains[:players] = [
        1 << n | 1 << (n + values.partner) % players for n in range(players)
    ]
    values.mexican_turn = {"never": _NEVER, "after_lap": players + 1}.get(rules.mexican_opens, 0)
    engines = engine_order(rules)
    values.engine_count, values.engine_order[: len(engines)] = len(engines), engines
    values.engine_bits = sum(1 << pip for pip in engines)
    _write_words(values, rules, players)
    return values


def _stored(switch: Switch, value: object) -> object:
    if isinstance(value, tuple):
        return _LISTED
    if isinstance(value, str):
        return MAX_TILES if switch.bounds else switch.options.index(value)  # until_able
    return value


def _write_words(values: RuleValues, rules: Rules, players: int) -> None:
    values.word_count = len(rules.words)
    values.is_as_printed = rules.words == PRINTED and not rules.partners
    for place, (name, word) in enumerate(rules.words.items()):
        stored = WordValues(
            effects=packed(word.effects),
            targets=_targets(word, rules, players),
            aim=AIMS.index(word.aim),
            kind=Kind[name.upper()] if name in WORD_NAMES else Kind.WORD,
            traits=_traits(word),
            copies=rules.count[name],
        )
        _write_moves(stored, tile_move(stored.kind, word.tile, rules.points[name]), word)
        values.words[place] = stored
        is_always_playable = word.tile != Word.WILD and not stored.traits & NEEDS_TWO_TILES
        values.always_playable |= is_always_playable << (word.tile & END_MASK)
    names = "".join(name.ljust(MAX_LETTERS) for name in list(rules.words)[len(WORD_NAMES) :])
    values.names[: len(names)] = list(map(ord, names))


def _write_moves(stored: WordValues, move: int, word: WordRule) -> None:
    aims = [put(TARGET, seat) for seat in range(MEXICAN + 1) if stored.targets >> seat & 1] or [0]
    if word.aim == "side":
        aims = [put(LEFTWARD, 1), put(LEFTWARD, 0)]
    steps = {later - earlier for earlier, later in itertools.pairwise(aims)}
    if len(steps) <= 1 and not stored.traits & (TAKES_A_GIFT | NEEDS_TWO_TILES):
        stored.first_move, stored.move_step, stored.move_count = (
            move | aims[0],
            sum(steps),
            len(aims),
        )


def _targets(word: WordRule, rules: Rules, players: int) -> int:
    everyone, own_team = (1 << players) - 1, 1 | rules.partners << players // 2
    is_widened = rules.self_target and word.tile in SELF_TARGETED
    opponents = everyone if is_widened else everyone & ~own_team
    trains = everyone | 1 << MEXICAN
    return {"opponent": opponents, "player": everyone, "train": trains}.get(word.aim, 0)


def _traits(word: WordRule) -> int:
    return (
        MOVES_TILES * moves_tiles(word)
        | TAKES_A_GIFT * ("you give" in word.effects)
        | NEEDS_TWO_TILES * ("target twists" in word.effects)
        | ONE_ROW * has_one_row(word)
    )


@functools.lru_cache(maxsize=64)
def read_rules(stored: bytes) -> Rules:
    """The rules in the bytes of a RuleValues. `hand_size` is always a number here."""
    values = RuleValues.from_buffer_copy(stored)
    switches: dict[str, object] = {}
    for key, switch in _PLAIN.items():
        value = getattr(values, key)
        switches[key] = switch.options[value] if switch.options and not switch.bounds else value
    if values.engines == _LISTED:
        switches["engines"] = values.engine_order[: values.engine_count]
    if values.draws == MAX_TILES:
        switches["draws"] = "until_able"
    invented = "".join(chr(letter) for letter in values.names if letter)
    starts = range(0, len(invented), MAX_LETTERS)
    names = [*WORD_NAMES, *(invented[start : start + MAX_LETTERS].strip() for start in starts)]
    for place, name in enumerate(names):
        word = values.words[place]
        switches[f"words.{name}"] = {
            "count": word.copies,
            "points": values.points[FIRST_WORD + place],
            "aim": AIMS[word.aim],
            "effects": unpacked(word.effects),
        }
    return Rules(switches)

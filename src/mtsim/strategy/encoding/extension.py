"""Version 2: all of version 1's numbers, and then words by their effects and the later switches."""

from itertools import accumulate

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim.engine import codes
from mtsim.engine.codes import bits_of
from mtsim.engine.doubles import open_doubles
from mtsim.engine.hands import copies_held
from mtsim.engine.seats import relative_trains
from mtsim.engine.state import COVER_DRAWN, DRAWN, GIVING, Table
from mtsim.engine.words import effects_of
from mtsim.rules.effects import AMOUNT, EFFECT_BITS, VERB, WHO, Verb, Who
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import FIRST_WORD, MEXICAN, NONE, Kind
from mtsim.strategy.encoding import features
from mtsim.strategy.encoding.actions import (
    NUMBERED_TILES,
    NUMBERS,
    SEATS,
    action_number,
    among,
    tile_number,
    write,
)
from mtsim.strategy.encoding.features import (
    Worth,
    int16s_at,
    note_plan,
    write_description,
    write_observation,
)
from mtsim.strategy.observation import facts
from mtsim.strategy.observation.workspace import Workspace, workspace_at

SLOTS, _EFFECTS = 12, 4
_VERBS, _SUBJECTS = 12, 8
_OF_AN_EFFECT = ("verb", "who", "amount")
_OF_A_SLOT = (
    *("held", "unseen", "points", "aim"),
    *(f"effect{place}.{name}" for place in range(_EFFECTS) for name in _OF_AN_EFFECT),
)
_SWITCHES = ("partners", "target_score", "draws", "after_double", "others_cover", "blank_half")
OBSERVATION_NAMES = (
    *features.OBSERVATION_NAMES,
    *(f"word{slot}.{name}" for slot in range(SLOTS) for name in _OF_A_SLOT),
    *(f"seat{seat}.{name}" for seat in range(SEATS) for name in ("owes", "partner", "any_double")),
    *("mexican.any_double", "giving_to", "draws_left"),
    *(f"rules.{name}" for name in _SWITCHES),
)
MOVE_NAMES = (
    *features.MOVE_NAMES,
    *("kind.word", "kind.give", "at_me", "at_partner"),
    *(f"verb.{verb.name.lower()}" for verb in list(Verb)[:_VERBS]),
    *(f"who.{who.name.lower()}" for who in list(Who)[:_SUBJECTS]),
)
OBSERVATION_SIZE, DESCRIPTION_SIZE = len(OBSERVATION_NAMES), len(MOVE_NAMES)
_V1_OBSERVATION, _SLOT_SIZE, _WORD = features.OBSERVATION_SIZE, len(_OF_A_SLOT), int(Kind.WORD)


@kernel
def _write_slot(table: Table, slot: int, out: list[int], at: int) -> None:
    word, tile = table.rules.words[slot], FIRST_WORD + slot
    held = copies_held(table.hands[table.seat], tile)
    unseen = word.copies - held - copies_held(table.played, tile)
    at = write(out, at, (held, unseen, table.rules.points[tile], word.aim))
    for place in range(_EFFECTS):
        effect = word.effects >> EFFECT_BITS * place
        at = write(out, at, (bits_of(effect, VERB), bits_of(effect, WHO), bits_of(effect, AMOUNT)))


@kernel
def write_observation_2(state: Workspace, table: Table, out: list[int]) -> None:
    write_observation(state, table, out)
    rules, doubles = table.rules, relative_trains(table, open_doubles(table))
    for slot in range(rules.word_count):
        _write_slot(table, slot, out, _V1_OBSERVATION + slot * _SLOT_SIZE)
    at = _V1_OBSERVATION + SLOTS * _SLOT_SIZE
    for seat in range(SEATS):
        owes = facts.owes(table, seat) if seat < table.players else 0
        at = write(out, at, (owes, int(seat == facts.partner(table)), doubles >> seat & 1))
    is_mine = facts.to_move(table) == 0
    has_drawn = is_mine and table.phase in (DRAWN, COVER_DRAWN)
    giving_to = table.receiver * (is_mine and table.phase == GIVING)
    at = write(out, at, (doubles >> MEXICAN, giving_to, table.draws_left * has_drawn))
    at = write(out, at, (rules.partners, rules.target_score, rules.draws))
    write(out, at, (rules.after_double, rules.others_cover, rules.blank_half))


@kernel
def write_description_2(
    state: Workspace, table: Table, move: int, plan: Worth, out: list[int], at: int
) -> int:
    """Each verb has the sum of its amounts, and each subject the number of its effects."""
    at = write_description(state, table, move, plan, out, at)
    kind = codes.move_kind(move)
    aim = codes.move_train(move) if codes.is_placement(move) else codes.move_target(move)
    at = write(out, at, (int(kind == _WORD), int(kind == codes.GIVE)))
    at = write(out, at, (int(aim == 0), int(aim == facts.partner(table))))
    effects = effects_of(table, move)
    while effects:
        out[at + bits_of(effects, VERB) - 1] += bits_of(effects, AMOUNT)
        out[at + _VERBS + bits_of(effects, WHO)] += 1
        effects >>= EFFECT_BITS
    return at + _VERBS + _SUBJECTS


@Entry
def fill_observation_2(address: int, out: int) -> int:
    write_observation_2(workspace_at(address), workspace_at(address), int16s_at(out).values)
    return 0


@Entry
def fill_descriptions_2(address: int, out: int) -> int:
    """Describe each move that the state lists, one after another."""
    state = workspace_at(address)
    plan, at = note_plan(state, state), 0
    for index in range(state.move_count):
        at = write_description_2(state, state, state.moves[index], plan, int16s_at(out).values, at)
    return 0


_TILES = NUMBERED_TILES + SLOTS
#: A word's aims: each seat, the Mexican train, left, right, and none.
_LEFT, _RIGHT, _NO_AIM, _AIMS = range(MEXICAN + 1, MEXICAN + 5)
_PLACEMENTS = (SEATS + 1) * (NUMBERED_TILES + NUMBERS)
_PASS, _FIRST_GIVE, _FIRST_WORD, _FIRST_GIFT = accumulate((_PLACEMENTS, 1, _TILES, SLOTS * _AIMS))
_GIFTS = SEATS * _TILES
#: By slot: the place of its moves that give a tile. They are many, so the likeliest come first.
_GIFT_PLACES = (6, 7, 8, 0, 9, 10, 11, 1, 2, 3, 4, 5)
MOST_ACTIONS = _FIRST_GIFT + SLOTS * _GIFTS


def action_count_2(rules: Rules) -> int:
    """One more than the highest action that these rules can offer."""
    words = enumerate(rules.words.values())
    places = [_GIFT_PLACES[slot] for slot, word in words if "you give" in word.effects]
    return _FIRST_GIFT + _GIFTS * (max(places, default=-1) + 1)


@kernel
def action_number_2(move: int) -> int:
    if codes.is_placement(move):
        return action_number(move)
    if move == codes.PASS:
        return _PASS
    tile, target, gave = codes.move_tile(move), codes.move_target(move), codes.move_gave(move)
    if codes.move_kind(move) == codes.GIVE:
        return _FIRST_GIVE + among(tile_number(tile), _TILES)
    slot = among(tile - FIRST_WORD, SLOTS)
    if gave != NONE:
        gift = among(target, SEATS) * _TILES + among(tile_number(gave), _TILES)
        return _FIRST_GIFT + _GIFT_PLACES[slot] * _GIFTS + gift
    side = codes.move_direction(move)
    aim = _LEFT if side == 1 else _RIGHT if side == -1 else _NO_AIM if target == NONE else target
    return _FIRST_WORD + slot * _AIMS + among(aim, _AIMS)

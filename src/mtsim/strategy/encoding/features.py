"""A position and a move as whole numbers, from what the player to move can know."""

from ctypes import c_int16
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, address_of, copy_into, pointer_to, struct
from mtsim.engine import codes
from mtsim.engine.hands import copies_held
from mtsim.engine.legal import usable_trains
from mtsim.engine.seats import absolute_seat, absolute_train
from mtsim.engine.state import COVER, COVER_DRAWN, DRAWN, EXTRA, ROUND_OVER, Table, table_at
from mtsim.rules.tiles import FIRST_WORD, MEXICAN, NONE, RelativeSeat, numbered_tiles
from mtsim.strategy.encoding.actions import (
    KIND_COUNT,
    KNOWN_KINDS,
    KNOWN_WORDS,
    NOTHING,
    NUMBERS,
    SEATS,
    WORDS,
    write,
)
from mtsim.strategy.observation import facts
from mtsim.strategy.observation.chains import chain_length, chain_tile
from mtsim.strategy.observation.lookahead import begin_trial, try_move
from mtsim.strategy.observation.workspace import Workspace, workspace_at

#: A chain's tiles and its points.
Worth = tuple[int, int]

_OF_A_NUMBER = ("held_fitting", "unseen_fitting")
_OF_A_WORD = ("held", "unseen", "points")
_OF_A_SEAT = ("present", "hand_size", "total", "marker", "skips")
_OF_A_TRAIN = ("end", "inner_end", "length", "usable", "open_double", "held_fitting")
_OF_THE_GAME = ("players", "round", "rounds_left", "turns_left", "boneyard", "engine", "direction")
_OF_THE_TURN = ("next_player", "my_turn", "has_drawn", "laid_double", "may_stop")
_OF_MY_HAND = ("hand_points", "chain_tiles", "chain_points")
_SWITCHES = (
    *("max_pip", "double_blank", "first_turn", "start_others", "mexican_opens", "marker_down"),
    *("own_double", "dead_double", "out_on_double", "must_play_words", "skip_blocks_train"),
    "self_target",
)
#: In the order in which `write_observation` writes them.
OBSERVATION_NAMES = (
    *(f"tile.{tile}" for tile in numbered_tiles(NUMBERS - 1)),
    *(f"{name}.{pip}" for pip in range(NUMBERS) for name in _OF_A_NUMBER),
    *(f"{name}.{word}" for word in KNOWN_WORDS for name in _OF_A_WORD),
    *(f"seat{seat}.{name}" for seat in range(SEATS) for name in _OF_A_SEAT + _OF_A_TRAIN),
    *(f"mexican.{name}" for name in _OF_A_TRAIN),
    *(f"seat{seat}.lacks.{pip}" for seat in range(1, SEATS) for pip in range(NUMBERS)),
    *(_OF_THE_GAME + _OF_THE_TURN + _OF_MY_HAND),
    *(f"rules.{name}" for name in _SWITCHES),
)
OBSERVATION_SIZE = len(OBSERVATION_NAMES)
_SEAT_SIZE = len(_OF_A_SEAT + _OF_A_TRAIN)


@kernel
def _write_tiles(table: Table, out: list[int], at: int) -> int:
    """1 for a tile in my hand, 0 for one unseen, and -1 for one played or not in the set."""
    for high in range(NUMBERS):
        held = table.hands[table.seat].fits[high]
        gone = table.played.fits[high] if high <= table.rules.max_pip else ~0
        for low in range(high + 1):
            out[at + low] = (held >> low & 1) - (gone >> low & 1)
        at += high + 1
    return at


@kernel
def _write_numbers(table: Table, out: list[int], at: int) -> int:
    for pip in range(table.rules.max_pip + 1):
        at = write(out, at, (facts.held_fitting(table, pip), facts.unseen_fitting(table, pip)))
    return at + (NUMBERS - 1 - table.rules.max_pip) * len(_OF_A_NUMBER)


@kernel
def _write_words(table: Table, out: list[int], at: int) -> int:
    for index in range(WORDS):
        word = FIRST_WORD + index
        held = copies_held(table.hands[table.seat], word)
        unseen = table.rules.words[index].copies - held - copies_held(table.played, word)
        at = write(out, at, (held, unseen, table.rules.points[word]))
    return at


@kernel
def _is_my_turn(table: Table) -> bool:
    return facts.to_move(table) == 0


@kernel
def _write_train(table: Table, train: RelativeSeat, usable: int, out: list[int], at: int) -> int:
    end, inner = facts.end(table, train), max(facts.inner_end(table, train), NOTHING)
    is_usable = usable >> absolute_train(table, train) & 1
    is_open, fitting = int(facts.open_double(table) == train), facts.held_fitting(table, end)
    return write(out, at, (end, inner, facts.length(table, train), is_usable, is_open, fitting))


@kernel
def _write_seats(table: Table, out: list[int], at: int) -> int:
    usable = usable_trains(table) * _is_my_turn(table)
    for seat in range(table.players):
        size, total = facts.hand_size(table, seat), facts.score(table, seat)
        marker, skips = int(facts.marker(table, seat)), facts.skips(table, seat)
        at = _write_train(table, seat, usable, out, write(out, at, (1, size, total, marker, skips)))
    return _write_train(table, MEXICAN, usable, out, at + (SEATS - table.players) * _SEAT_SIZE)


@kernel
def _write_lacks(table: Table, out: list[int], at: int) -> int:
    for seat in range(1, table.players):
        lacks = table.lacks[absolute_seat(table, seat)]
        for pip in range(table.rules.max_pip + 1):
            out[at + (seat - 1) * NUMBERS + pip] = lacks >> pip & 1
    return at + (SEATS - 1) * NUMBERS


@kernel
def _write_game(table: Table, out: list[int], at: int) -> int:
    limit, turns = table.rules.turn_limit, table.turn * (table.phase != ROUND_OVER)
    turns_left = max(limit - table.earlier_turns - turns, 0) if limit else NOTHING
    at = write(out, at, (table.players, table.round, table.rules.rounds - table.round, turns_left))
    return write(out, at, (table.boneyard, table.engine, table.direction))


@kernel
def _write_turn(table: Table, out: list[int], at: int) -> int:
    is_mine = _is_my_turn(table)
    phase = table.phase if is_mine else ROUND_OVER
    drew, doubled = phase in (DRAWN, COVER_DRAWN), phase in (COVER, COVER_DRAWN)
    at = write(out, at, (facts.next_player(table), int(is_mine)))
    return write(out, at, (int(drew), int(doubled), int(phase == EXTRA)))


@kernel
def best_chain_worth(state: Workspace, table: Table, end: int, without: int) -> Worth:
    """The tiles and points of the best chain, which are the same for any that tie."""
    tiles, points = chain_length(state, table, end, without), 0
    for index in range(tiles):
        points += state.rules.points[chain_tile(state, index)]
    return tiles, points


@kernel
def _write_hand(state: Workspace, table: Table, out: list[int], at: int) -> int:
    tiles, points = best_chain_worth(state, table, facts.end(table, 0), NONE)
    return write(out, at, (table.hands[table.seat].points, tiles, points))


@kernel
def _write_switches(table: Table, out: list[int], at: int) -> int:
    rules = table.rules
    at = write(out, at, (rules.max_pip, rules.double_blank, rules.first_turn, rules.start_others))
    at = write(out, at, (rules.mexican_opens, rules.marker_down, rules.own_double))
    at = write(out, at, (rules.dead_double, rules.out_on_double, rules.must_play_words))
    return write(out, at, (rules.skip_blocks_train, rules.self_target))


@kernel
def write_observation(state: Workspace, table: Table, out: list[int]) -> None:
    """Write the observation. `out` must hold zeros, which stay for what is absent."""
    at = _write_tiles(table, out, 0)
    at = _write_numbers(table, out, at)
    at = _write_words(table, out, at)
    at = _write_seats(table, out, at)
    at = _write_lacks(table, out, at)
    at = _write_game(table, out, at)
    at = _write_turn(table, out, at)
    at = _write_hand(state, table, out, at)
    _write_switches(table, out, at)


_OF_A_PLACEMENT = (
    *("on_my_train", "on_mexican", "far", "held_fitting_far", "unseen_fitting_far"),
    *("is_double", "can_cover"),
)
#: In the order in which `write_description` writes them.
MOVE_NAMES = (
    *(f"kind.{kind.name.lower()}" for kind in KNOWN_KINDS),
    *("points", "gave_points", "direction"),
    *_OF_A_PLACEMENT,
    *("opponent", "opponent_hand_size", "opponent_marker"),
    *("chain_tiles_after", "chain_points_after"),
)
DESCRIPTION_SIZE = len(MOVE_NAMES)


@kernel
def _write_kind(table: Table, move: int, out: list[int], at: int) -> int:
    if codes.move_kind(move) < KIND_COUNT:
        out[at + codes.move_kind(move)] = 1
    gave, direction = codes.move_gave(move), codes.move_direction(move)
    given = 0 if gave == NONE else table.rules.points[gave]
    side = 0 if direction == NONE else direction
    return write(out, at + KIND_COUNT, (codes.move_points(move), given, side))


@kernel
def _write_placement(table: Table, move: int, out: list[int], at: int) -> int:
    if not codes.is_placement(move):
        write(out, at, (0, 0, NOTHING))
        return at + len(_OF_A_PLACEMENT)
    train, far, is_double = codes.move_train(move), codes.move_far(move), codes.move_is_double(move)
    others = facts.held_fitting(table, far) - (codes.move_kind(move) == codes.PLACE)
    at = write(out, at, (int(train == 0), int(train == MEXICAN)))
    at = write(out, at, (far, others, facts.unseen_fitting(table, far)))
    return write(out, at, (int(is_double), int(is_double & (others > 0))))


@kernel
def _write_opponent(table: Table, move: int, out: list[int], at: int) -> int:
    """Describe the one at whom a word is aimed, or on whose train a tile goes."""
    seat = codes.move_train(move) if codes.is_placement(move) else codes.move_target(move)
    if not 0 < seat < table.players:
        return write(out, at, (0, 0, 0))
    return write(out, at, (seat, facts.hand_size(table, seat), int(facts.marker(table, seat))))


@kernel
def _my_end_after(state: Workspace, table: Table, move: int) -> int:
    if codes.is_placement(move) or move == codes.PASS or codes.move_kind(move) == codes.GIVE:
        return codes.move_far(move) if codes.move_train(move) == 0 else facts.end(table, 0)
    copy_into(state.trial, table_at(address_of(table)))
    begin_trial(state.trial, state.advance_entry)
    try_move(state.trial, move)
    return facts.end(state.trial, 0)


@kernel
def note_plan(state: Workspace, table: Table) -> Worth:
    """My best chain as things stand, which most moves leave alone. Its tiles go in spare_tiles."""
    plan = best_chain_worth(state, table, facts.end(table, 0), NONE)
    for index in range(plan[0]):
        state.spare_tiles[index] = chain_tile(state, index)
    return plan


@kernel
def _plan_after(state: Workspace, table: Table, move: int, plan: Worth) -> Worth:
    end, gave = _my_end_after(state, table, move), codes.move_gave(move)
    parted_with = codes.move_tile(move) if gave == NONE else gave
    is_changed = end != facts.end(table, 0)
    for index in range(plan[0]):
        is_changed |= state.spare_tiles[index] == parted_with
    return best_chain_worth(state, table, end, parted_with) if is_changed else plan


@kernel
def write_description(
    state: Workspace, table: Table, move: int, plan: Worth, out: list[int], at: int
) -> int:
    """Write a move's description. `plan` is from `note_plan`; `out` must hold zeros."""
    at = _write_kind(table, move, out, at)
    at = _write_placement(table, move, out, at)
    at = _write_opponent(table, move, out, at)
    return write(out, at, _plan_after(state, table, move, plan))


_ANY_LENGTH = 1 << 40


@struct
class Int16Memory(Struct):
    """Stands for a NumPy array, which must be long enough for what is written."""

    values: Annotated[list[int], c_int16 * _ANY_LENGTH]


int16s_at = pointer_to(Int16Memory)


@Entry
def fill_observation(address: int, out: int) -> int:
    write_observation(workspace_at(address), workspace_at(address), int16s_at(out).values)
    return 0


@Entry
def fill_descriptions(address: int, out: int) -> int:
    """Describe each move that the state lists, one after another."""
    state = workspace_at(address)
    plan, at = note_plan(state, state), 0
    for index in range(state.move_count):
        at = write_description(state, state, state.moves[index], plan, int16s_at(out).values, at)
    return 0


def filled(entry: Entry, address: int, size: int) -> NDArray[np.float32]:
    out = np.zeros(size, np.int16)
    entry.call(address, out.ctypes.data)
    return out.astype(np.float32)

"""A position as whole numbers, from what the player to move can know."""

from mtsim.engine.hands import copies_held
from mtsim.engine.legal import usable_trains
from mtsim.engine.seats import absolute_seat, absolute_train
from mtsim.engine.state import COVER, COVER_DRAWN, DRAWN, EXTRA, ROUND_OVER, Table
from mtsim.native.kernels import kernel
from mtsim.rules.tiles import FIRST_WORD, MEXICAN, NONE, RelativeSeat, numbered_tiles
from mtsim.strategy.encoding.extent import KNOWN_WORDS, NOTHING, NUMBERS, SEATS, WORDS, write
from mtsim.strategy.sight import facts
from mtsim.strategy.sight.chains import chain_length, chain_tile
from mtsim.strategy.sight.workspace import Workspace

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
        unseen = table.rules.copies[index] - held - copies_held(table.played, word)
        at = write(out, at, (held, unseen, table.rules.points[word]))
    return at


@kernel
def _is_my_turn(table: Table) -> bool:
    return (table.watching == 0) & (table.phase != ROUND_OVER)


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
def best_chain_worth(state: Workspace, end: int, without: int) -> Worth:
    """It is the same whichever of several best chains is found."""
    tiles, points = chain_length(state, end, without), 0
    for index in range(tiles):
        points += state.rules.points[chain_tile(state, index)]
    return tiles, points


@kernel
def _write_hand(state: Workspace, out: list[int], at: int) -> int:
    tiles, points = best_chain_worth(state, facts.end(state, 0), NONE)
    return write(out, at, (state.hands[state.seat].points, tiles, points))


@kernel
def _write_switches(table: Table, out: list[int], at: int) -> int:
    rules = table.rules
    at = write(out, at, (rules.max_pip, rules.double_blank, rules.first_turn, rules.start_others))
    at = write(out, at, (rules.mexican_opens, rules.marker_down, rules.own_double))
    at = write(out, at, (rules.dead_double, rules.out_on_double, rules.must_play_words))
    return write(out, at, (rules.skip_blocks_train, rules.self_target))


@kernel
def write_observation(state: Workspace, out: list[int]) -> None:
    """`out` must hold zeros, which stay for the seats and numbers that this table lacks."""
    at = _write_tiles(state, out, 0)
    at = _write_numbers(state, out, at)
    at = _write_words(state, out, at)
    at = _write_seats(state, out, at)
    at = _write_lacks(state, out, at)
    at = _write_game(state, out, at)
    at = _write_turn(state, out, at)
    at = _write_hand(state, out, at)
    _write_switches(state, out, at)

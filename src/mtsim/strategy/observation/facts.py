"""What the player to move can know. Views of both kinds read the table through these alone.

Seats and trains are relative here: 0 is the player to move.
"""

from collections.abc import Callable

from mtsim._jit.kernels import count_bits, kernel, lowest_bit
from mtsim._jit.structs import clear
from mtsim.engine.codes import GAVE, without
from mtsim.engine.doubles import queue_length, queued_double
from mtsim.engine.hands import copies_held, list_hand
from mtsim.engine.knowledge import forget_all_but, lacked_before, sighted_tile
from mtsim.engine.legal import trains_open_to
from mtsim.engine.seats import (
    absolute_seat,
    absolute_train,
    highest_total,
    relative_train,
    relative_trains,
    wrapped,
)
from mtsim.engine.state import ROUND_OVER, SIGHTINGS_KEPT, TAKINGS_KEPT, Table
from mtsim.rules.tiles import END_BITS, END_MASK, FIRST_WORD, NONE, TILE_CODES, RelativeSeat, Seat

#: How long a round of the default game takes, which counts as one more round in the pace.
USUAL_TURNS = 84
#: The same for the points that a round adds to the highest seat's total.
_USUAL_POINTS = 35
NO_PARTNER = -1


@kernel
def hand_size(table: Table, seat: RelativeSeat) -> int:
    return table.hands[absolute_seat(table, seat)].size


@kernel
def score(table: Table, seat: RelativeSeat) -> int:
    return table.totals[absolute_seat(table, seat)]


@kernel
def marker(table: Table, seat: RelativeSeat) -> bool:
    return table.marked >> absolute_seat(table, seat) & 1 == 1


@kernel
def skips(table: Table, seat: RelativeSeat) -> int:
    return table.skips[absolute_seat(table, seat)]


@kernel
def owes(table: Table, seat: RelativeSeat) -> int:
    return table.owes[absolute_seat(table, seat)]


@kernel
def end(table: Table, train: RelativeSeat) -> int:
    return table.ends[absolute_train(table, train)]


@kernel
def inner_end(table: Table, train: RelativeSeat) -> int:
    index = absolute_train(table, train)
    return table.inner[index] if table.lengths[index] else NONE


@kernel
def length(table: Table, train: RelativeSeat) -> int:
    return table.lengths[absolute_train(table, train)]


@kernel
def open_double(table: Table) -> RelativeSeat:
    return relative_train(table, table.open_double)


@kernel
def list_open_doubles(table: Table, out: list[int], start: int) -> int:
    """Every train with an open double, oldest first."""
    out[start], stop = open_double(table), start + (table.open_double != NONE)
    for place in range(queue_length(table.other_doubles)):
        out[stop] = relative_train(table, queued_double(table.other_doubles, place))
        stop += 1
    return stop - start


@kernel
def partner(table: Table) -> RelativeSeat:
    return table.rules.partner if table.rules.partner else NO_PARTNER


@kernel
def next_player(table: Table) -> RelativeSeat:
    """The first seat, in the order of play, that has no Skip left to serve."""
    seat, distance = table.seat, 0
    while True:
        seat = wrapped(table, seat + table.direction)
        if table.skips[seat] * table.players <= distance:
            return relative_train(table, seat)
        distance += 1


@kernel
def to_move(table: Table) -> RelativeSeat:
    return NONE if table.phase == ROUND_OVER else table.mover


@kernel
def rounds_left(table: Table) -> int:
    """This round and those after it. With a clock or a target, as many as the pace so far gives."""
    planned, played = table.rules.rounds - table.round + 1, table.round - 1
    if table.rules.target_score:
        highest = highest_total(table)
        rise = (highest + _USUAL_POINTS * (1 + table.rules.partners)) // table.round + 1
        planned = min(planned, 1 + max(table.rules.target_score - highest - 1, 0) // rise)
    if not table.rules.turn_limit:
        return planned
    earlier = table.earlier_turns or played * USUAL_TURNS  # a typed position has no clock
    pace = (earlier + USUAL_TURNS) // table.round
    later = table.rules.turn_limit - earlier - max(table.turn, pace)
    return min(planned, 1 + max((later + pace - 1) // pace, 0))


@kernel
def check_pip(table: Table, pip: int) -> None:
    if not 0 <= pip <= table.rules.max_pip:
        raise IndexError("no tile of this set has that number")


@kernel
def check_seat(table: Table, seat: RelativeSeat) -> None:
    if not 0 <= seat < table.players:
        raise IndexError("there is no such seat")


@kernel
def open_trains(table: Table, seat: RelativeSeat) -> int:
    """A bit for each train that the seat could use in an ordinary turn."""
    check_seat(table, seat)
    return relative_trains(table, trains_open_to(table, absolute_seat(table, seat)))


@kernel
def lacks(table: Table, seat: RelativeSeat, pip: int) -> bool:
    check_seat(table, seat)
    check_pip(table, pip)
    return table.lacks[absolute_seat(table, seat)] >> pip & 1 == 1


@kernel
def could_hold(table: Table, seat: RelativeSeat, wanted: int) -> int:
    """The most tiles that a seat could hold with `wanted`, which is a number or a word."""
    check_seat(table, seat)
    if not FIRST_WORD <= wanted < TILE_CODES:
        check_pip(table, wanted)
    holder, bit = absolute_seat(table, seat), 1 << (wanted & END_MASK)
    most, ever_lacked = table.hands[holder].size, 0
    for place in range(TAKINGS_KEPT):  # a short cut, as a seat has seldom lacked it
        ever_lacked |= table.lacked_before[holder * TAKINGS_KEPT + place] & bit
    for tiles_ago in range(min(table.taken[holder], TAKINGS_KEPT - 1) if ever_lacked else 0, 0, -1):
        most = min(most, tiles_ago) if lacked_before(table, holder, tiles_ago) & bit else most
    return 0 if table.lacks[holder] & bit else most


@kernel
def laid_by(table: Table, train: RelativeSeat) -> RelativeSeat:
    seat = table.laid_by[absolute_train(table, train)] - 1
    return NONE if seat < 0 else relative_train(table, seat)


@kernel
def plays_since(table: Table, seat: RelativeSeat) -> int:
    return table.plays_since[absolute_seat(table, seat)]


@kernel
def known_tile(table: Table, holder: Seat, place: int) -> int:
    """One that the player to move knows that seat to hold, or NONE. Later places are newer."""
    tile = sighted_tile(table, table.seat, holder, place)
    is_played = 0 <= tile < FIRST_WORD and copies_held(table.played, tile) != 0
    return NONE if is_played else tile


@kernel
def traded(table: Table, seat: RelativeSeat) -> int:
    tile, holder = NONE, absolute_seat(table, seat)
    for place in range(SIGHTINGS_KEPT * (table.witnesses[holder] >> table.seat & 1)):
        known = known_tile(table, holder, place)
        tile = tile if known == NONE else known
    return tile


@kernel
def held_fitting(table: Table, pip: int) -> int:
    check_pip(table, pip)
    return count_bits(table.hands[table.seat].fits[pip])


@kernel
def _unseen_fits(table: Table, pip: int) -> int:
    every_number = (2 << table.rules.max_pip) - 1
    return every_number & ~(table.played.fits[pip] | table.hands[table.seat].fits[pip])


@kernel
def unseen_fitting(table: Table, pip: int) -> int:
    check_pip(table, pip)
    return count_bits(_unseen_fits(table, pip))


@kernel
def unseen_copies(table: Table, tile: int) -> int:
    check_tile(tile)
    if tile >= FIRST_WORD:
        copies = table.rules.words[tile - FIRST_WORD].copies
    else:
        copies = int(tile & END_MASK <= tile >> END_BITS <= table.rules.max_pip)
    seen = copies_held(table.played, tile) + copies_held(table.hands[table.seat], tile)
    return max(copies - seen, 0)


@kernel
def check_tile(tile: int) -> None:
    if not 0 <= tile < TILE_CODES:
        raise IndexError("that is not a tile")


@kernel
def points(table: Table, tile: int) -> int:
    check_tile(tile)
    return table.rules.points[tile]


@kernel
def effects(table: Table, tile: int) -> int:
    check_tile(tile)
    return table.rules.words[tile - FIRST_WORD].effects if tile >= FIRST_WORD else 0


@kernel
def aim(table: Table, tile: int) -> int:
    """A place in AIMS, whose first is for a tile that has no aim."""
    check_tile(tile)
    return table.rules.words[tile - FIRST_WORD].aim if tile >= FIRST_WORD else 0


@kernel
def most_draws(table: Table) -> int:
    return min(table.rules.draws, table.boneyard)


@kernel
def list_own_hand(table: Table, out: list[int], start: int) -> int:
    return list_hand(table, table.hands[table.seat], out, start)


@kernel
def list_unseen(table: Table, out: list[int], start: int) -> int:
    """The tiles in the boneyard and in other hands, in ascending order."""
    stop = start
    for high in range(table.rules.max_pip + 1):
        lows = _unseen_fits(table, high) & ((2 << high) - 1)
        while lows:
            out[stop] = high << END_BITS | lowest_bit(lows)
            lows &= lows - 1
            stop += 1
    for index in range(table.rules.word_count):
        word = FIRST_WORD + index
        seen = copies_held(table.played, word) + copies_held(table.hands[table.seat], word)
        for _ in range(table.rules.words[index].copies - seen):
            out[stop] = word
            stop += 1
    return stop - start


@kernel
def list_train(table: Table, train: RelativeSeat, out: list[int], start: int) -> int:
    """A train's tiles, from the hub outward."""
    stop, wanted = start, absolute_train(table, train)
    for index in range(table.laid_count):
        out[stop] = table.laid[index]
        stop += table.laid_on[index] == wanted
    return stop - start


@kernel
def look_from(table: Table, viewer: Seat) -> None:
    """Make `viewer` the seat that the facts are counted from."""
    table.mover = wrapped(table, absolute_seat(table, table.mover) - viewer)
    table.seat = viewer


@kernel
def hide_secrets(table: Table) -> None:
    """Blank everything that the player to move cannot know."""
    for seat in range(table.players):
        if seat != table.seat:
            size = table.hands[seat].size
            clear(table.hands[seat])
            table.hands[seat].size, table.gifts[seat] = size, 0
    if table.word_seat != table.seat:
        table.word_move = without(table.word_move, GAVE)
    forget_all_but(table, table.seat)
    clear(table.pile)
    clear(table.shuffle)
    clear(table.trades)
    clear(table.rngs)
    table.seed = table.game = table.stacked = 0


#: A view's single numbers.
NUMBERS = {
    "boneyard": kernel(lambda table: table.boneyard),
    "round": kernel(lambda table: table.round),
    "turn": kernel(lambda table: table.turn),
    "to_move": to_move,
    "rounds_left": rounds_left,
    "partner": partner,
    "most_draws": most_draws,
    "players": kernel(lambda table: table.players),
    "direction": kernel(lambda table: table.direction),
    "engine": kernel(lambda table: table.engine),
    "open_double": open_double,
    "next_player": next_player,
}
BY_SEAT: dict[str, Callable[[Table, RelativeSeat], int]] = {
    "hand_sizes": hand_size,
    "scores": score,
    "markers": marker,
    "skips": skips,
    "owes": owes,
}
BY_SEAT |= {"plays_since": plays_since, "traded": traded}
BY_TRAIN = {"ends": end, "inner_ends": inner_end, "lengths": length, "laid_by": laid_by}

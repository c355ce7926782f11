"""The legal moves of the player to move, in an order that runs clockwise from them."""

from mtsim._jit.kernels import kernel, lowest_bit
from mtsim.engine import codes
from mtsim.engine.codes import WILD_TILE, put, tile_move
from mtsim.engine.doubles import queued_trains
from mtsim.engine.hands import copies_held, list_hand, tile_with
from mtsim.engine.seats import (
    absolute_train,
    all_seats,
    relative_train,
    relative_trains,
)
from mtsim.engine.state import (
    DRAWN,
    EXTRA,
    GIVING,
    MOVES_TILES,
    NEEDS_TWO_TILES,
    TAKES_A_GIFT,
    Hand,
    State,
    Table,
)
from mtsim.rules.switches import option
from mtsim.rules.tiles import (
    END_BITS,
    END_MASK,
    FIRST_WORD,
    MAX_PLAYERS,
    MEXICAN,
    NONE,
    WORD_ROW,
    RelativeSeat,
    Seat,
)
from mtsim.rules.words import AIMS

WILD_SLOT = 1 << (WILD_TILE & END_MASK)
_EVERY_SLOT = -1
TILES_TO_TWIST = 2
FIRST_TURN_FREE = option("first_turn", "free")
_MEXICAN_AFTER_ALL = option("mexican_opens", "after_all")
_OWN_TRAIN = AIMS.index("own_train")


@kernel
def _blocked_trains(table: Table) -> int:
    return table.skipping * table.rules.skip_blocks_train


@kernel
def _trains_early_on(table: Table, seat: Seat, unstarted: int, later: int) -> int:
    """The trains open to a seat while a personal train is empty. `later` are those once none is."""
    rules, own = table.rules, 1 << seat
    own_started = table.started & own != 0
    trains = later | unstarted * (own_started & rules.start_others)
    trains &= ~((rules.mexican_opens == _MEXICAN_AFTER_ALL) << MEXICAN)
    return own if (rules.first_turn != FIRST_TURN_FREE) & (not own_started) else trains


@kernel
def trains_open_to(table: Table, seat: Seat) -> int:
    """A bit for each train on which a seat may place in an ordinary turn, with no double open."""
    unstarted = all_seats(table) & ~table.started
    mexican = (table.turn >= table.rules.mexican_turn) << MEXICAN
    trains = table.rules.team_trains[seat] | table.marked | mexican
    if unstarted:
        trains = _trains_early_on(table, seat, unstarted, trains)
    return trains & ~_blocked_trains(table)


@kernel
def usable_trains(table: Table) -> int:
    """A bit for each train on which the player to move may place now."""
    if table.open_double != NONE:
        return 1 << table.open_double & ~_blocked_trains(table)
    if table.phase == EXTRA:
        return 1 << table.seat & ~_blocked_trains(table)
    return trains_open_to(table, table.seat) | queued_trains(table) & ~_blocked_trains(table)


@kernel
def wild_trains(table: Table, usable: int) -> int:
    """Those of the usable trains on which a Wild may go."""
    if table.rules.words[WILD_TILE - FIRST_WORD].aim != _OWN_TRAIN or table.open_double != NONE:
        return usable
    return usable & (1 << table.seat | queued_trains(table))


@kernel
def words_allowed(table: Table) -> bool:
    """Whether a word other than Wild may be played now."""
    return (table.open_double == NONE) & (table.phase <= DRAWN)


@kernel
def _matching_trains(table: Table, hand: Hand, trains: int) -> int:
    """Those of `trains` that a numbered tile fits. No branch here depends on the tiles."""
    end = table.ends[MEXICAN]
    matching = (hand.fits[end] != 0) << MEXICAN
    wanted = (trains >> MEXICAN) << end
    for train in range(table.players):
        end = table.ends[train]
        matching |= (hand.fits[end] != 0) << train
        wanted |= (trains >> train & 1) << end
    table.wanted = wanted
    return matching & trains


@kernel
def _add_fitting(state: State, hand: Hand, train: RelativeSeat, near: int, count: int) -> int:
    where = put(codes.TRAIN, train) | put(codes.NEAR, near)
    fars = hand.fits[near]
    while fars:
        far = lowest_bit(fars)
        fars &= fars - 1
        tile = tile_with(near, far)
        move = tile_move(codes.PLACE, tile, state.rules.points[tile])
        state.moves[count] = move | where | put(codes.FAR, far)
        count += 1
    return count


@kernel
def _add_numbered(state: State, hand: Hand, trains: int) -> int:
    count, trains = 0, relative_trains(state, _matching_trains(state, hand, trains))
    while trains:
        train = lowest_bit(trains)
        trains &= trains - 1
        count = _add_fitting(state, hand, train, state.ends[absolute_train(state, train)], count)
    return count


@kernel
def _add_covers(state: State, hand: Hand) -> int:
    near = state.ends[state.open_double]
    state.wanted = 1 << near
    return _add_fitting(state, hand, relative_train(state, state.open_double), near, 0)


@kernel
def _add_wilds(state: State, trains: int, count: int) -> int:
    wild = tile_move(codes.WILD, WILD_TILE, state.rules.points[WILD_TILE])
    trains = relative_trains(state, wild_trains(state, trains))
    while trains:
        train = lowest_bit(trains)
        trains &= trains - 1
        near = state.ends[absolute_train(state, train)]
        move = wild | put(codes.TRAIN, train) | put(codes.NEAR, near)
        for far in range(state.rules.max_pip + 1):
            state.moves[count] = move | put(codes.FAR, far)
            count += 1
    return count


@kernel
def _list_distinct(state: State, hand: Hand, played: int) -> int:
    """Put each different tile, once `played` has gone, in `spare_tiles`. Returns their number."""
    tiles, distinct, previous = state.spare_tiles, 0, NONE
    gone = played if played != NONE and copies_held(hand, played) == 1 else NONE
    for index in range(list_hand(state, hand, tiles, 0)):
        tile = tiles[index]
        tiles[distinct] = tile
        distinct += (tile != previous) & (tile != gone)
        previous = tile
    return distinct


@kernel
def _list_gifts(state: State) -> int:
    state.move_count = _list_distinct(state, state.hands[state.seat], NONE)
    for index in range(state.move_count):
        tile = state.spare_tiles[index]
        gift = tile_move(codes.GIVE, tile, state.rules.points[tile])
        state.moves[index] = gift | put(codes.TARGET, state.receiver)
    return state.move_count


@kernel
def _add_aimed(state: State, hand: Hand, move: int, count: int) -> int:
    """A move for each target and, if one is to be given, each tile."""
    tile = codes.get(move, codes.TILE)
    word = state.rules.words[tile - FIRST_WORD]
    targets, has_gift = word.targets, word.traits & TAKES_A_GIFT != 0
    gifts = _list_distinct(state, hand, tile) if has_gift else 1
    needed = TILES_TO_TWIST * (word.traits & NEEDS_TWO_TILES != 0)
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        aimed = state.moves[count] = move | put(codes.TARGET, target)
        for index in range(gifts * has_gift):
            state.moves[count + index] = aimed | put(codes.GAVE, state.spare_tiles[index])
        count += gifts * (state.lengths[absolute_train(state, target)] >= needed)
    return count


@kernel
def _add_word(state: State, hand: Hand, tile: int, count: int) -> int:
    """Any word but Wild, which is placed."""
    word = state.rules.words[tile - FIRST_WORD]
    is_idle = (word.traits & MOVES_TILES != 0) & (hand.size == 1)
    if word.move_count * (not is_idle):
        for index in range(MAX_PLAYERS):  # more than enough, which spares a branch
            state.moves[count + index] = word.first_move + index * word.move_step
        return count + word.move_count
    move = state.moves[count] = tile_move(word.kind, tile, state.rules.points[tile])
    return count + 1 if is_idle else _add_aimed(state, hand, move, count)


@kernel
def _add_words(state: State, hand: Hand, trains: int, count: int) -> int:
    slots = hand.fits[WORD_ROW]
    if slots & WILD_SLOT:
        count = _add_wilds(state, trains, count)
    slots = (slots & ~WILD_SLOT) * words_allowed(state)
    while slots:
        count = _add_word(state, hand, WORD_ROW << END_BITS | lowest_bit(slots), count)
        slots &= slots - 1
    return count


@kernel
def list_moves(state: State) -> int:
    """Fill `state.moves`, and return how many there are: always at least one."""
    if state.phase == GIVING:
        return _list_gifts(state)
    hand, trains = state.hands[state.seat], usable_trains(state)
    # A short cut, as an open double leaves just one train to look at.
    covering = state.open_double != NONE and trains != 0
    numbered = count = _add_covers(state, hand) if covering else _add_numbered(state, hand, trains)
    if hand.fits[WORD_ROW] & (WILD_SLOT | _EVERY_SLOT * words_allowed(state)):
        count = _add_words(state, hand, trains, count)
    may_decline_words = (numbered == 0) & (state.rules.must_play_words == 0)
    state.moves[count] = codes.PASS
    state.move_count = count + ((count == 0) | (state.phase == EXTRA) | may_decline_words)
    return state.move_count


@kernel
def is_listed(state: State, move: int) -> bool:
    """Whether the move is among those that `list_moves` last listed."""
    index = 0
    while index < state.move_count and state.moves[index] != move:
        index += 1
    return index < state.move_count

"""The legal moves of the player to move, in an order that runs clockwise from them."""

from mtsim._jit.kernels import kernel, lowest_bit
from mtsim.engine import codes
from mtsim.engine.codes import TRADE_TILE, WILD_TILE, put, tile_move
from mtsim.engine.hands import list_hand, tile_with
from mtsim.engine.seats import (
    absolute_seat,
    absolute_train,
    all_seats,
    relative_train,
    relative_trains,
)
from mtsim.engine.state import EXTRA, Hand, State, Table
from mtsim.rules.switches import option
from mtsim.rules.tiles import (
    END_BITS,
    END_MASK,
    FIRST_WORD,
    MEXICAN,
    NONE,
    WORD_ROW,
    Kind,
    RelativeSeat,
    Seat,
)
from mtsim.rules.words import WORDS, Aim

WILD_SLOT = 1 << (WILD_TILE & END_MASK)
_EVERY_SLOT = -1
TILES_TO_TWIST = 2
FIRST_TURN_FREE = option("first_turn", "free")
_MEXICAN_AT_ONCE = option("mexican_opens", "at_once")
_MEXICAN_NEVER = option("mexican_opens", "never")

# The table of words, as compiled code can read it.
_KINDS = tuple(int(Kind[word.name]) for word in WORDS)
_AIMS = tuple(int(rule.aim) for rule in WORDS.values())
_NOTHING, _PLAYER, _LONG_TRAIN, _SWAP, _SIDE, _ = map(int, Aim)


@kernel
def _blocked_trains(table: Table) -> int:
    return table.skipping * table.rules.skip_blocks_train


@kernel
def _trains_early_on(table: Table, seat: Seat, unstarted: int) -> int:
    """The trains open to a seat while a personal train is empty."""
    rules, own = table.rules, 1 << seat
    own_started = table.started & own != 0
    trains = own | table.marked | unstarted * (own_started & rules.start_others)
    trains |= (rules.mexican_opens == _MEXICAN_AT_ONCE) << MEXICAN
    return own if (rules.first_turn != FIRST_TURN_FREE) & (not own_started) else trains


@kernel
def trains_open_to(table: Table, seat: Seat) -> int:
    """A bit for each train on which a seat may place in an ordinary turn, with no double open."""
    unstarted = all_seats(table) & ~table.started
    if unstarted:
        return _trains_early_on(table, seat, unstarted) & ~_blocked_trains(table)
    mexican = (table.rules.mexican_opens != _MEXICAN_NEVER) << MEXICAN
    return (1 << seat | table.marked | mexican) & ~_blocked_trains(table)


@kernel
def usable_trains(table: Table) -> int:
    """A bit for each train on which the player to move may place now."""
    if table.open_double != NONE:
        return 1 << table.open_double & ~_blocked_trains(table)
    if table.phase == EXTRA:
        return 1 << table.seat & ~_blocked_trains(table)
    return trains_open_to(table, table.seat)


@kernel
def words_allowed(table: Table) -> bool:
    """Whether a word other than Wild may be played now."""
    return (table.open_double == NONE) & (table.phase != EXTRA)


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
    trains = relative_trains(state, trains)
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
def _add_trades(state: State, hand: Hand, move: int, count: int) -> int:
    gifts, distinct, previous = state.spare_tiles, 0, NONE
    only_trade = hand.copies[TRADE_TILE & END_MASK] == 1
    for index in range(list_hand(state, hand, gifts, 0)):
        tile = gifts[index]
        gifts[distinct] = tile
        distinct += (tile != previous) & ((tile != TRADE_TILE) | (not only_trade))
        previous = tile
    for target in range(1, state.players):
        for index in range(distinct):
            state.moves[count] = move | put(codes.TARGET, target) | put(codes.GAVE, gifts[index])
            count += 1
    return count


@kernel
def _add_targets(state: State, move: int, tiles_needed: int, count: int) -> int:
    for target in range(1 - state.rules.self_target, state.players):
        state.moves[count] = move | put(codes.TARGET, target)
        count += state.lengths[absolute_seat(state, target)] >= tiles_needed
    return count


@kernel
def _add_word(state: State, hand: Hand, word: int, count: int) -> int:
    """Any word but Wild, which is placed."""
    aim = _AIMS[word - FIRST_WORD]
    move = tile_move(_KINDS[word - FIRST_WORD], word, state.rules.points[word])
    if aim == _SIDE:
        state.moves[count] = move | put(codes.LEFTWARD, 1)
        state.moves[count + 1] = move | put(codes.LEFTWARD, 0)
        return count + 2
    if aim == _NOTHING or (aim == _SWAP and hand.size == 1):
        state.moves[count] = move
        return count + 1
    if aim == _SWAP:
        return _add_trades(state, hand, move, count)
    if aim in (_PLAYER, _LONG_TRAIN):
        return _add_targets(state, move, TILES_TO_TWIST * (aim == _LONG_TRAIN), count)
    raise NotImplementedError("no moves are listed for that aim")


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

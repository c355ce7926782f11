"""Picturing the board after a move of mine, as far as I could know it."""

from mtsim import MEXICAN, NONE, Kind, Move, View, Word, high_end, is_word, low_end
from mtsim.bots._expert.records import KNOWN_WORDS, Record


def copy_view(board: Record, view: View) -> None:
    board.direction, board.boneyard = view.direction, view.boneyard
    board.open_double, board.trade_partner = view.open_double, NONE
    board.gone[0] = board.gone[1] = NONE
    for place in range(view.players + 1):
        train = place if place < view.players else MEXICAN
        board.ends[train], board.inner_ends[train] = view.ends[train], view.inner_ends[train]
        board.lengths[train], board.laid_by[train] = view.lengths[train], view.laid_by[train]
    for seat in range(view.players):
        board.sizes[seat], board.markers[seat] = view.hand_sizes[seat], view.markers[seat]
        board.skips[seat], board.traded[seat] = view.skips[seat], view.traded[seat]
        board.plays_since[seat] = view.plays_since[seat]
    for held in view.hand:
        _count_tile(board, held, 1)


def word_place(word: int) -> int:
    """A word that the network never met counts as a Skip."""
    return word - Word.SKIP if word - Word.SKIP < KNOWN_WORDS else 0


def _count_tile(board: Record, tile: int, change: int) -> None:
    if is_word(tile):
        board.words[word_place(tile)] += change
    else:
        high, low = high_end(tile), low_end(tile)
        board.fits[high] ^= 1 << low
        board.fits[low] ^= (high != low) << high


def _give_up(board: Record, tile: int) -> None:
    _count_tile(board, tile, -1)
    if not is_word(tile):
        board.gone[board.gone_count] = tile
        board.gone_count += 1


def _play(board: Record, tile: int) -> None:
    _give_up(board, tile)
    board.sizes[0] -= 1
    board.plays_since[0] += 1


def _set_end(board: Record, train: int, inner: int, end: int, laid_by: int) -> None:
    board.inner_ends[train], board.ends[train] = inner, end
    board.laid_by[train], board.plays_since[train] = laid_by, 0


def lay(context: Record, board: Record, tile: int, train: int, far: int) -> None:
    near = board.ends[train]
    _play(board, tile)
    board.plays_on |= (context.chains and board.lengths[0] == 0 and train == 0) or context.may_stop
    _set_end(board, train, near, far, 0)
    board.lengths[train] += 1
    if train == 0 or context.lowers_anywhere:
        board.markers[0] = 0
    is_released = context.releases and context.unseen[far] == 0 and board.fits[far] == 0
    board.open_double = train if near == far and not is_released else NONE


def _derail(context: Record, board: Record, before: Record, direction: int) -> None:
    for seat in range(context.players):
        source = seat
        for distance in range(context.players - 1, 0, -1):
            other = (seat - direction * distance) % context.players
            source = other if before.lengths[other] else source
        if before.lengths[seat] and source != seat:
            _set_end(board, seat, before.inner_ends[source], before.ends[source], NONE)


def make(context: Record, board: Record, before: Record, move: Move) -> None:
    """`board` starts as a copy of `before`. A tile that a Trade will bring is only a flag."""
    if move.kind == Kind.PASS:
        board.has_passed = 1
        return
    if move.train != NONE:
        lay(context, board, move.tile, move.train, move.far)
        return
    _play(board, move.tile)
    target = move.target
    if move.kind == Kind.SKIP:
        board.skips[target] += 1
    elif move.kind == Kind.DRAW and board.boneyard:
        board.boneyard -= 1
        board.sizes[target] += 1
        board.takes_one[target] = 1
    elif move.kind == Kind.REVERSE:
        board.direction = -board.direction
    elif move.kind == Kind.TWIST:
        _set_end(board, target, before.ends[target], before.inner_ends[target], NONE)
    elif move.kind == Kind.DERAIL:
        _derail(context, board, before, move.direction)
    elif move.kind == Kind.TRADE and target != NONE:
        _give_up(board, move.gave)
        board.traded[target], board.trade_partner = move.gave, target


def shared_ends(context: Record, board: Record, seat: int) -> int:
    """A bit for each number that `seat` could match on a train other than its own."""
    has_started = board.lengths[seat] > 0
    if context.starts_own_first and not has_started:
        return 0
    ends, all_started = 0, True
    for other in range(context.players):
        is_empty = board.lengths[other] == 0
        is_open = (board.markers[other] != 0) | (
            is_empty & has_started & (context.starts_others != 0)
        )
        ends |= (is_open & (other != seat)) << board.ends[other]
        all_started &= not is_empty
    is_mexican_open = (all_started | (context.mexican_waits == 0)) & context.has_mexican
    return int(ends | is_mexican_open << board.ends[MEXICAN])

"""A view as a record, which is what the network's inputs are made from."""

import numpy as np

from mtsim import MEXICAN, NONE, Move, Verb, View, high_end, is_word, low_end
from mtsim.bots._expert.records import (
    DERAIL_PLACE,
    DRAW_PLACE,
    REVERSE_PLACE,
    SKIP_PLACE,
    TRADE_PLACE,
    TWIST_PLACE,
    WILD_PLACE,
    Record,
)

_LIKE = {
    **dict.fromkeys((Verb.DRAW, Verb.OWE), DRAW_PLACE),
    **dict.fromkeys((Verb.SKIP, Verb.PLAY_AGAIN), SKIP_PLACE),
    **dict.fromkeys((Verb.TAKE, Verb.GIVE, Verb.SWAP_HANDS), TRADE_PLACE),
    Verb.TWIST: TWIST_PLACE,
    Verb.DERAIL: DERAIL_PLACE,
}
#: By verb.
_PLACES = np.array([REVERSE_PLACE, *(_LIKE.get(verb, REVERSE_PLACE) for verb in Verb)])


def read_view(board: Record, view: View) -> None:
    """Fill an empty board."""
    board.trade_partner = board.gone[0] = board.gone[1] = NONE
    _read_trains(board, view)
    _read_table(board, view)
    for held in view.hand:
        _count_tile(board, view, held, 1)


def read_after(board: Record, view: View, move: Move, after: View) -> None:
    """Bring a copy of the board of `view` up to date with `after`, the view after a tile's play."""
    if move.train == NONE:
        _read_trains(board, after)
    elif move.train != MEXICAN:
        _read_train(board, after, move.train)
    _read_table(board, after)
    _give_up(board, view, move.tile)
    board.plays_on = after.to_move == 0 and board.open_double == NONE and move.train != NONE
    if move.gave != NONE:
        _give_up(board, view, move.gave)
        board.trade_partner = move.target
    for seat in range(1, view.players):
        board.takes_one[seat] = after.hand_sizes[seat] > view.hand_sizes[seat]
    # The network values the table before the next player's turn, even if a Skip costs them it.
    for lost in range(1, after.turn - view.turn):
        board.skips[lost * after.direction % view.players] += 1
    if move.train == NONE:
        _read_effects(board, view, move, after)


def _read_effects(board: Record, view: View, move: Move, after: View) -> None:
    """Put what the network has never met in its terms. It knows of one unseen tile at most."""
    known = len(view.hand) - 1 - (move.gave != NONE)
    board.is_stirred = len(after.hand) < known
    board.surplus = board.sizes[0] - min(max(board.sizes[0], known), known + 1)
    board.sizes[0] -= board.surplus
    if "you play again" in move.effects:
        for seat in range(1, view.players):
            board.skips[seat] += 1


def _read_train(board: Record, view: View, seat: int) -> None:
    board.ends[seat], board.inner_ends[seat] = view.ends[seat], view.inner_ends[seat]
    board.lengths[seat], board.laid_by[seat] = view.lengths[seat], view.laid_by[seat]
    board.plays_since[seat] = view.plays_since[seat]


def _read_trains(board: Record, view: View) -> None:
    """Read every personal train, and the tiles traded."""
    for seat in range(view.players):
        _read_train(board, view, seat)
        board.traded[seat] = view.traded[seat]


def _read_table(board: Record, view: View) -> None:
    board.direction, board.boneyard = view.direction, view.boneyard
    board.open_double, board.ends[MEXICAN] = view.open_double, view.ends[MEXICAN]
    if board.open_double == NONE and view.rules.after_double == "anywhere" and view.open_doubles:
        board.open_double = view.open_doubles[0]
    for seat in range(view.players):
        board.sizes[seat] = view.hand_sizes[seat] + view.owes[seat]
        board.markers[seat] = view.markers[seat]
        board.skips[seat], board.outlets[seat] = view.skips[seat], _outlets(board, view, seat)


def _outlets(board: Record, view: View, seat: int) -> int:
    """A bit for each number that `seat` could match on a train other than its own."""
    ends = 0
    for train in view.open_trains(seat):
        ends |= (train != seat) << board.ends[train]
    return ends


def word_place(view: View, word: int) -> int:
    """Which of the kinds that the network knows is most like this word, by its first effect."""
    effects = view.effects(word)
    return _PLACES[effects[0].verb] if effects else WILD_PLACE


def _count_tile(board: Record, view: View, tile: int, change: int) -> None:
    if is_word(tile):
        board.words[word_place(view, tile)] += change
        board.word_points += change * view.points(tile)
    else:
        high, low = high_end(tile), low_end(tile)
        board.fits[high] ^= 1 << low
        board.fits[low] ^= (high != low) << high


def _give_up(board: Record, view: View, tile: int) -> None:
    _count_tile(board, view, tile, -1)
    if not is_word(tile):
        board.gone[board.gone_count] = tile
        board.gone_count += 1

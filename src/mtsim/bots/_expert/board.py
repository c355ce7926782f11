"""A view as a record, which is what the networks' inputs are made from."""

from mtsim import MEXICAN, NONE, Kind, Move, Verb, View, Who, Word, high_end, is_word, low_end
from mtsim.bots._expert.records import KINDS, MOST_PIPS, MOST_WORDS, SEATS, WILD_KIND, Record

_ACCESS_BITS = 3
#: More turns than any hand needs.
FAR_OFF = 99


def read_view(context: Record, view: View) -> None:
    """Fill `context.now`."""
    board = context.now
    board.access = board.trade_partner = NONE
    board.is_gift = view.moves[0].kind == Kind.GIVE
    board.has_passed = board.plays_on = board.lost = board.swapped_with = board.is_over = 0
    for seat in range(SEATS):
        board.takes_one[seat] = 0
    _empty_hand(board)
    _read_trains(board, view)
    _read_table(context, board, view)
    context.tile_count = 0
    for held in view.hand:
        _count_tile(context, board, view, held, 1)
        if not is_word(held):
            _list_tile(context, view, held)


def _list_tile(context: Record, view: View, held: int) -> None:
    tile, high, low = context.tiles[context.tile_count], high_end(held), low_end(held)
    tile.high, tile.low, tile.points = high, low, view.points(held)
    tile.matches = context.unseen[high] + context.unseen[low] * (low != high)
    tile.scarcity = 1 / (1 + tile.matches)
    context.tile_count += 1


def _empty_hand(board: Record) -> None:
    board.gone[0] = board.gone[1] = NONE
    board.word_points = board.gone_count = 0
    for pip in range(MOST_PIPS):
        board.fits[pip] = 0
    for kind in range(KINDS):
        board.words[kind] = 0
    for place in range(MOST_WORDS):
        board.copies[place] = 0


def count_words(board: Record) -> int:
    words = 0
    for kind in range(KINDS):
        words += board.words[kind]
    return words


def fewest_turns(context: Record, board: Record) -> int:
    """The fewest turns in which another seat could go out."""
    fewest = FAR_OFF
    for seat in range(1, context.players):
        fewest = min(fewest, max(board.sizes[seat] + board.skips[seat], 1))
    return fewest


def read_after(context: Record, board: Record, view: View, move: Move, after: View) -> None:
    """Bring a copy of the board of `view` up to date with `after`, the view after a tile's play."""
    if move.train == NONE:
        _read_trains(board, after)
    elif move.train != MEXICAN:
        _read_train(board, after, move.train)
    _read_table(context, board, after)
    _give_up(context, board, view, move.tile)
    board.plays_on = after.to_move == 0 and board.open_double == NONE and move.train != NONE
    board.is_over = after.to_move == NONE
    if move.gave != NONE:
        _give_up(context, board, view, move.gave)
        board.trade_partner = move.target
    for seat in range(1, view.players):
        board.takes_one[seat] |= after.hand_sizes[seat] > view.hand_sizes[seat]
    # The network values the table before the next player's turn, even if a Skip costs them it.
    for lost in range(1, after.turn - view.turn):
        board.skips[lost * after.direction % view.players] += 1
    if move.train == NONE:
        _read_effects(board, view, move)


def _read_effects(board: Record, view: View, move: Move) -> None:
    """What the view after a word does not tell apart: a further turn, a swap and a random loss."""
    plays_again, swaps = False, 0
    for effect in move.effects:
        plays_again |= effect.verb == Verb.PLAY_AGAIN
        swaps += effect.verb == Verb.SWAP_HANDS and move.target != 0
        board.lost += effect.verb == Verb.TAKE and effect.who == Who.EVERYONE
    for seat in range(1, view.players if plays_again else 0):
        board.skips[seat] += 1
    if swaps & 1:
        board.swapped_with, board.swapped_points, board.lost = move.target, board.word_points, 0
        board.swapped_words, board.swapped_wilds = count_words(board), board.words[WILD_KIND]
        _empty_hand(board)


def _read_train(board: Record, view: View, seat: int) -> None:
    board.ends[seat], board.inner_ends[seat] = view.ends[seat], view.inner_ends[seat]
    board.lengths[seat], board.laid_by[seat] = view.lengths[seat], view.laid_by[seat]
    board.plays_since[seat] = view.plays_since[seat]


def _read_trains(board: Record, view: View) -> None:
    """Read every personal train, and the tiles traded."""
    for seat in range(view.players):
        _read_train(board, view, seat)
        board.traded[seat] = view.traded[seat]


def _read_table(context: Record, board: Record, view: View) -> None:
    board.direction, board.boneyard = view.direction, view.boneyard
    board.open_double, board.ends[MEXICAN] = view.open_double, view.ends[MEXICAN]
    if context.roams and board.open_double == NONE and view.open_doubles:
        board.open_double = view.open_doubles[0]
    access = int(view.turn > view.players)
    for seat in range(view.players):
        board.sizes[seat] = view.hand_sizes[seat] + view.owes[seat]
        board.markers[seat] = view.markers[seat]
        board.skips[seat] = view.skips[seat]
        access = access << _ACCESS_BITS | board.markers[seat] << 2 | (board.skips[seat] > 0) << 1
        access |= board.lengths[seat] > 0
    for seat in range(view.players if access != board.access else 0):
        board.usable[seat] = 0
        for train in view.open_trains(seat):
            board.usable[seat] |= (train != seat) << train
    board.access = access
    for seat in range(view.players):
        board.outlets[seat] = _ends_of(board, board.usable[seat], view.players)


def _ends_of(board: Record, trains: int, players: int) -> int:
    ends = (trains >> MEXICAN) << board.ends[MEXICAN]
    for seat in range(players):
        ends |= (trains >> seat & 1) << board.ends[seat]
    return int(ends)


def _count_tile(context: Record, board: Record, view: View, tile: int, change: int) -> None:
    if is_word(tile):
        board.words[context.kinds[tile - Word.SKIP]] += change
        board.copies[tile - Word.SKIP] += change
        board.word_points += change * view.points(tile)
    else:
        high, low = high_end(tile), low_end(tile)
        board.fits[high] ^= 1 << low
        board.fits[low] ^= (high != low) << high


def _give_up(context: Record, board: Record, view: View, tile: int) -> None:
    _count_tile(context, board, view, tile, -1)
    if not is_word(tile):
        board.gone[board.gone_count] = tile
        board.gone_count += 1

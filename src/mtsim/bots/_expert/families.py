"""A word can be played in dozens of ways. These are sorted into families, likeliest way first."""

from mtsim import MEXICAN, NONE, Kind, Move, Word, high_end, is_word, low_end
from mtsim.bots._expert.records import Record, bit_total

#: A move in no family is always valued.
ALONE = -1
#: One for each word that has a target, and then three for Wilds.
FAMILIES = 15
_FIRST_WORD, _OWN_WILDS, _OTHER_WILDS, _WILD_DOUBLES = 0, 12, 13, 14
#: How far, in units of `Expert.slack`, a family's best way may beat its likeliest.
_WILD_SLACKS = (2.5, 1.2, 1.0)
_DRAW_SLACK, _SKIP_SLACK, _TWIST_SLACK, _TRADE_SLACK, _ANY_SLACK = 0.7, 1.0, 1.2, 1.5, 20.0


def slack_of(move: Move) -> float:
    """The rule of thumb knows only the plainest words, so any other is tried in every way."""
    effects = move.effects
    if not effects:
        return _WILD_SLACKS[family_of(move) - _OWN_WILDS]
    if len(effects) > 1:
        is_trade = len(effects) == 2 and effects[0] == "you take" and effects[1] == "you give"
        return _TRADE_SLACK if is_trade else _ANY_SLACK
    if effects[0] == "target twists":
        return _TWIST_SLACK
    if effects[0] == "target skips 1":
        return _SKIP_SLACK
    return _DRAW_SLACK if effects[0] == "target draws 1" else _ANY_SLACK


def family_of(move: Move) -> int:
    if move.kind == Kind.WILD:
        if move.is_double:
            return ALONE if move.train == 0 else _WILD_DOUBLES
        return _OWN_WILDS if move.train == 0 else _OTHER_WILDS
    if move.target == NONE or move.target == MEXICAN or move.kind == Kind.GIVE:
        return ALONE
    return _FIRST_WORD + move.tile - Word.SKIP


def place_of(move: Move) -> int:
    """Where it is aimed. Its variants there differ in `detail_of`."""
    return move.target if move.train == NONE else move.train


def detail_of(move: Move) -> int:
    return NONE if move.is_double else move.gave if move.train == NONE else move.far


def wild_promise(board: Record, shape: Record, train: int, far: int) -> int:
    promise = 8 * shape.rest_reach[far]
    if train == 0:
        promise += 4 * (bit_total(board.fits[far]) & 1) + 2 * shape.reach[far]
    return int(32 * promise + far + train)


def promise_of(context: Record, board: Record, shape: Record, move: Move) -> int:
    """A rule of thumb for the likeliest way. It only decides which is valued first."""
    if move.train != NONE:
        return wild_promise(board, shape, move.train, move.far)
    turns_off = move.target if board.direction == 1 else context.players - move.target
    promise = (
        -8 * board.sizes[move.target]
        - turns_off
        - 1000 * (move.target == 0 or move.target == context.partner)
    )
    if "target twists" in move.effects:
        promise -= 80 * board.markers[move.target]
    if move.gave != NONE and not is_word(move.gave):
        high, low = high_end(move.gave), low_end(move.gave)
        is_spare, is_last = shape.rest[high] >> low & 1, shape.tail == high or shape.tail == low
        promise += 4096 * (1 + high + low + (64 if is_spare else 32 * is_last))
    return int(promise)

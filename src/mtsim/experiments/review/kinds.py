"""Naming the way in which a move differs from the judge's, as a player would."""

from mtsim.game.reasons import chain_after
from mtsim.rules.tiles import MEXICAN, NONE, Kind, Word, is_word
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.strategy.wording import STRATEGY_NAMES, Names

#: A tile counts as heavier than another if it is worth at least this much more.
_HEAVIER_BY = 3
_UNCOVERED = "left a double uncovered"
MISSED_WAY_OUT = "missed a way to go out"


def kind_of(view: View, played: Move, best: Move, names: Names = STRATEGY_NAMES) -> str:
    """The first description that fits. The two moves have different outcomes."""
    return _kind_of(view, played, best).format(it=names.it, its=names.its)


def _kind_of(view: View, played: Move, best: Move) -> str:
    if view.goes_out(played) != view.goes_out(best):
        return MISSED_WAY_OUT if view.goes_out(best) else "went out sooner"
    if played.kind == Kind.GIVE:
        return "handed over the wrong tile"
    if played.kind == Kind.PASS:
        return "passed when {it} could play" if view.open_double == NONE else _UNCOVERED
    if best.kind == Kind.PASS:
        return "played when {it} could pass"
    if is_word(played.tile):
        return _of_a_word(played, best)
    return _harm_done(view, played, best) or _chance_missed(view, played, best)


def _of_a_word(played: Move, best: Move) -> str:
    if played.kind == Kind.WILD:
        return "placed a Wild badly" if best.kind == Kind.WILD else "spent a Wild early"
    if played.tile != best.tile:
        return "played the wrong word" if is_word(best.tile) else "spent a word early"
    return "traded the wrong tile" if played.gave != best.gave else "aimed a word badly"


def _harm_done(view: View, played: Move, best: Move) -> str:
    if _is_left_uncovered(view, played) and not _is_left_uncovered(view, best):
        return _UNCOVERED
    lost = min(_reach(view, best), len(view.best_chain(view.ends[0]))) - _reach(view, played)
    # Going past a double loses that one tile, and has a name of its own.
    is_double_passed = best.kind == Kind.PLACE and best.is_double and not played.is_double
    return "broke {its} chain" if lost > is_double_passed else ""


def _chance_missed(view: View, played: Move, best: Move) -> str:
    if is_word(best.tile):
        return "held a Wild too long" if best.kind == Kind.WILD else "held a word too long"
    if played.train == view.partner != best.train:
        return "played on {its} partner's train"
    if _is_an_opponents(played.train) and played.train != best.train:
        return "fed a marked train"
    if view.markers[0] and view.rules.marker_down != "any_train" and best.train == 0 < played.train:
        return "left {its} marker up"
    if played.is_double != best.is_double:
        return "played a double early" if played.is_double else "held a double too long"
    if played.train == 0 != best.train:
        return "kept a spare tile"
    if best.train == 0 != played.train:
        return "neglected {its} own train"
    if best.points >= played.points + _HEAVIER_BY:
        return "kept a heavier tile"
    return "chose another tile or train"


def _is_an_opponents(train: int) -> bool:
    return train not in (0, MEXICAN, NONE)


def _is_left_uncovered(view: View, move: Move) -> bool:
    covers = view.hand.count(Word.WILD) + (view.held_fitting(move.far) if move.is_double else 0)
    return move.is_double and covers == 1 < len(view.hand)  # the one is the double itself


def _reach(view: View, move: Move) -> int:
    """How many tiles my train can take in a row, this move's included."""
    return len(chain_after(view, move)[1]) + (move.train == 0)

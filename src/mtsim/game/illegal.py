"""Why a move is illegal, in words."""

from mtsim.engine.legal import usable_trains
from mtsim.engine.seats import absolute_train
from mtsim.engine.state import EXTRA, Table
from mtsim.rules.tiles import MEXICAN, NONE, TILES, Kind, Word, fits
from mtsim.rules.words import WORDS, Aim
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.strategy.wording import STRATEGY_NAMES, Names


def why_illegal(move: Move, table: Table, view: View, names: Names = STRATEGY_NAMES) -> str:
    """The reason, for a move that is not among the legal ones."""
    if move.kind == Kind.PASS:
        return "you have a legal move, so you must make one"
    played = move.tile if move.kind == Kind.PLACE else Word[Kind(move.kind).name]
    if played not in view.hand:
        return f"you do not hold {TILES.get(played, 'that tile')}"
    is_placement = move.kind in (Kind.PLACE, Kind.WILD)
    if view.open_double != NONE and not (is_placement and move.train == view.open_double):
        return f"the double on {names.train(view.open_double)} must be covered first"
    if table.phase == EXTRA and not (is_placement and move.train == 0):
        return "for the rest of this turn you may only add to your own train, or pass"
    return (
        _bad_placement(move, table, view, names) if is_placement else _bad_word(move, view, names)
    )


def _bad_placement(move: Move, table: Table, view: View, names: Names) -> str:
    if move.train != MEXICAN and not 0 <= move.train < view.players:
        return f"the train must be a seat from 0 to {view.players - 1}, or MEXICAN"
    if not usable_trains(table) >> absolute_train(table, move.train) & 1:
        return _closed_train(move.train, view, names)
    end = view.ends[move.train]
    if move.near not in (NONE, end) or (move.kind == Kind.PLACE and not fits(move.tile, end)):
        return f"{names.train(move.train)} ends in {end}, which it does not match"
    return "that tile cannot leave that number open"


def _closed_train(train: int, view: View, names: Names) -> str:
    if train == MEXICAN and view.rules.mexican_opens == "never":
        return "these rules have no Mexican train"
    if train != MEXICAN and view.skips[train] and view.rules.skip_blocks_train:
        return f"a Skip lies on {names.train(train)}"
    if not view.lengths[0] and view.rules.first_turn != "free":
        return "you must start your own train first"
    if train == MEXICAN:
        return "the Mexican train opens only once every personal train is started"
    return f"{names.train(train)} has no marker"


def _bad_word(move: Move, view: View, names: Names) -> str:
    name, aim = Kind(move.kind).name, WORDS[Word[Kind(move.kind).name]].aim
    if aim == Aim.SIDE:
        return f"a {name.title()}'s direction is 1 (left) or -1 (right)"
    if aim == Aim.NOTHING or (aim == Aim.SWAP and len(view.hand) == 1):
        return "it takes no target here"
    nearest = int(aim == Aim.SWAP or not view.rules.self_target)
    if not nearest <= move.target < view.players:
        return f"the target must be a seat from {nearest} to {view.players - 1}"
    if aim == Aim.LONG_TRAIN:
        return f"{names.train(move.target)} has fewer than two tiles"
    if aim == Aim.SWAP:
        return "you must give one of your other tiles"
    return "it takes a target and nothing else"

"""Why a move is illegal, in words."""

from mtsim.engine.legal import TILES_TO_TWIST, usable_trains, wild_trains, words_allowed
from mtsim.engine.seats import absolute_train
from mtsim.engine.state import EXTRA, GIVING, Table
from mtsim.rules.tiles import (
    FIRST_WORD,
    MEXICAN,
    NONE,
    Kind,
    Word,
    fits,
    is_word,
    tiles_with,
)
from mtsim.rules.words import moves_tiles
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.strategy.wording import STRATEGY_NAMES, Names, tile_text

_WITH_A_TILE = (Kind.PLACE, Kind.WORD, Kind.GIVE)


def why_illegal(move: Move, table: Table, view: View, names: Names = STRATEGY_NAMES) -> str:
    """The reason, for a move that is not among the legal ones."""
    if (move.kind == Kind.GIVE) != (table.phase == GIVING):
        return (
            "you must hand over a tile" if table.phase == GIVING else "nobody asks you for a tile"
        )
    if move.kind == Kind.PASS:
        return "you have a legal move, so you must make one"
    played = move.tile if move.kind in _WITH_A_TILE else Word[Kind(move.kind).name]
    if played not in view.hand:
        return f"you do not hold {tiles_with(tuple(view.rules.words)).get(played, 'that tile')}"
    if move.kind == Kind.GIVE:
        return f"the tile goes to {names.player(table.receiver)}"
    is_placement = move.kind in (Kind.PLACE, Kind.WILD)
    if view.open_double != NONE and not (is_placement and move.train == view.open_double):
        return f"the double on {names.train(view.open_double)} must be covered first"
    if table.phase == EXTRA and not (is_placement and move.train == 0):
        return "for the rest of this turn you may only add to your own train, or pass"
    if is_placement:
        return _bad_placement(move, table, view, names)
    if not words_allowed(table):
        return "after a double you may only lay a tile"
    return _bad_word(move, played, table, view, names) if is_word(played) else "that is no word"


def _bad_placement(move: Move, table: Table, view: View, names: Names) -> str:
    if move.train != MEXICAN and not 0 <= move.train < view.players:
        return f"the train must be a seat from 0 to {view.players - 1}, or MEXICAN"
    if not usable_trains(table) >> absolute_train(table, move.train) & 1:
        return _closed_train(move.train, view, names)
    if move.kind == Kind.WILD and not wild_trains(table, 1 << absolute_train(table, move.train)):
        return "a Wild may go only on your own train, or cover a double"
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
    if train == MEXICAN and view.rules.mexican_opens == "after_lap":
        return "the Mexican train opens only once there has been a turn for each player"
    if train == MEXICAN:
        return "the Mexican train opens only once every personal train is started"
    return f"{names.train(train)} has no marker"


def _bad_word(move: Move, tile: int, table: Table, view: View, names: Names) -> str:
    word, targets = view.rules.words[tile], table.rules.words[tile - FIRST_WORD].targets
    if word.aim == "none" or (moves_tiles(word) and len(view.hand) == 1):
        return "it takes no target here"
    if word.aim == "side":
        return f"{tile_text(word.tile)}'s direction is 1 (left) or -1 (right)"
    if move.target < 0 or not targets >> move.target & 1:
        if move.target == view.partner:
            return "your partner is not an opponent"
        mexican = ", or MEXICAN" * (word.aim == "train")
        return f"the target must be a seat from {1 - (targets & 1)} to {view.players - 1}{mexican}"
    if "target twists" in word.effects and view.lengths[move.target] < TILES_TO_TWIST:
        return f"{names.train(move.target)} has fewer than two tiles"
    if "you give" in word.effects:
        return "you must give one of your other tiles"
    return "it takes a target and nothing else"

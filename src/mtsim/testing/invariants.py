"""What must hold in every position, under every rule set."""

from collections import Counter

from mtsim.engine.hands import list_hand
from mtsim.game.game import Game
from mtsim.rules.ruleset import tile_points, tile_set
from mtsim.rules.tiles import MEXICAN, NONE, Kind, fits, is_word, tile
from mtsim.strategy.snapshot_fields import listed_tiles


def check_invariants(game: Game) -> None:
    """Check that a position is sound: its tiles, scores, views and moves.

    Parameters
    ----------
    game : Game

    Raises
    ------
    AssertionError
        Saying what is wrong.

    Examples
    --------
    >>> mtsim.testing.check_invariants(mtsim.Game(seed=1))
    """
    _check_tiles(game)
    _check_scores(game)
    _check_views(game)
    if not game.over:
        _check_moves(game)


def _require(holds: object, failure: str) -> None:
    # Not `assert`, which python -O would remove.
    if not holds:
        raise AssertionError(failure)


def _check_tiles(game: Game) -> None:
    view = game.view()
    played = Counter(listed_tiles(list_hand, game._state, game._state.played))
    held = Counter(each for hand in game.hands for each in hand)
    everything = played + held + Counter(game.boneyard)
    _require(everything == Counter(tile_set(game.rules)), "a tile is missing, or in two places")
    laid_on, lengths = game._state.laid_on[: game._state.laid_count], game._state.lengths[:]
    _require(lengths == [*map(laid_on.count, range(len(lengths)))], "a train's length is wrong")
    trains = [*view.trains, view.trains[MEXICAN]]
    on_table = Counter(
        [tile(view.engine, view.engine), *(each for train in trains for each in train)]
    )
    _require(on_table <= played, "a tile on the table is also somewhere else")


def _check_scores(game: Game) -> None:
    for result in game.rounds:
        left = tuple(sum(tile_points(game.rules, each) for each in hand) for hand in result.left)
        _require(result.scores == left, "a round's scores are not the points left in hand")
        emptied = [seat for seat, hand in enumerate(result.left) if not hand]
        _require(emptied == [result.went_out] * (result.went_out != NONE), "the wrong seat is out")
    totals = tuple(
        sum((result.scores[seat] for result in game.rounds), opening)
        for seat, opening in enumerate(game._opening_totals)
    )
    _require(game.scores == totals, "the totals are not the sums of the rounds")


def _check_views(game: Game) -> None:
    hands, boneyard = game.hands, game.boneyard
    for seat in range(game.players):
        view, around = game.view(seat), hands[seat:] + hands[:seat]
        hidden = sorted([*boneyard, *(each for hand in around[1:] for each in hand)])
        _require(view.hand == hands[seat], "a view shows the wrong hand")
        _require(list(view.unseen) == hidden, "unseen is not the boneyard and the other hands")
        _require(view.hand_sizes == tuple(map(len, around)), "a view's hand sizes are wrong")
    view = game.view(0)
    for seat, hand in enumerate(hands):
        lacking = [pip for pip in range(game.rules.max_pip + 1) if view.lacks(seat, pip)]
        holds = any(fits(each, pip) for each in hand for pip in lacking)
        _require(not holds, "a seat holds a number that it is said to lack")
        for word in filter(is_word, hand):
            _require(view.could_hold(seat, word) >= hand.count(word), "could_hold is too low")
        given = game.view(seat).traded
        is_right = all(
            t == NONE or t in hands[(seat + n) % game.players] for n, t in enumerate(given)
        )
        _require(is_right, "a seat lacks a tile that it is known to hold")


def _check_moves(game: Game) -> None:
    moves, view = game.moves, game.view()
    _require(moves and len(set(moves)) == len(moves), "there is no move, or one is listed twice")
    for move in moves:
        _require(move.kind == Kind.PASS or move.tile in view.hand, f"{move} needs a tile not held")
        _require(move.train == NONE or move.near == view.ends[move.train], f"{move} does not fit")
        covers = move.kind == Kind.PASS or move.train == view.open_double
        _require(view.open_double == NONE or covers, f"{move} ignores an open double")

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim import NONE, CompiledStrategy, Kind, Move, View, Weights
from mtsim.bots._expert import families
from mtsim.bots._expert.beliefs import init_context, weigh_partner, weigh_rivals
from mtsim.bots._expert.board import read_after, read_view
from mtsim.bots._expert.inputs import describe_board, describe_rules
from mtsim.bots._expert.network import forward, worth_of_outputs
from mtsim.bots._expert.records import (
    BOARD,
    CONTEXT,
    COVERED,
    MOVED,
    NOW,
    SHAPE,
    SHAPES,
    Record,
)
from mtsim.bots._expert.shape import shape_for

VERSION = 2
_ENDGAME_TILES = 3
#: What one more unseen tile costs me, as a share of its points.
_SHARE_OF_A_SURPLUS_TILE = 0.4


class Expert(CompiledStrategy):
    """Values the board after each move with a network that it learned by playing itself.

    It knows the rules in force, and minds who leads the game. `mtsim train` makes its model.
    """

    model: Weights = Weights(Path(__file__).with_suffix(".npz"))
    plays_to_win: bool = True  # or else for the round's margin alone
    spread: float = 30.0  # points behind the leader, in a last round, where a rival counts a third
    slack: float = 1.0  # points by which a word's likeliest use may trail, and the rest be tried

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        return moves[int(np.argmax(self.likely_values(view, moves)))]

    def values(self, view: View, moves: Sequence[Move]) -> NDArray[np.float64]:
        """The margin that each legal move should bring in this round, in points."""
        scratch = new_scratch(view, self.spread if self.plays_to_win else math.inf)
        values = np.empty(len(moves))
        for index in range(len(moves)):
            if view.goes_out(moves[index]):
                values[index] = _value_going_out(scratch[0][0], view.after(moves[index]))
            else:
                values[index] = value_move(self.model, scratch, view, moves[index], False)
        return values

    def likely_values(self, view: View, moves: Sequence[Move]) -> NDArray[np.float64]:
        """As `values`, but quicker: -inf for an unlikely move, or one that misses a way out."""
        scratch = new_scratch(view, self.spread if self.plays_to_win else math.inf)
        return value_moves(self.model, scratch, view, moves, self.slack)


def new_scratch(view: View, spread: float) -> Any:
    """A context, its boards and its shapes. Their arrays must outlive any use of a record."""
    contexts, boards, shapes = (
        np.zeros(1, CONTEXT),
        np.zeros(COVERED + 1, BOARD),
        np.empty(SHAPES, SHAPE),
    )
    context = contexts[0]
    init_context(context, view)
    if spread != math.inf or view.partner > 0:
        weigh_rivals(context, view, spread)
    if view.partner > 0:
        weigh_partner(context)
    describe_rules(context, view)
    read_view(boards[NOW], view)
    shape_for(context, shapes, boards[NOW], view, view)
    return contexts, boards, shapes


def _value_board(model: Weights, scratch: Any, board: Record, view: View, after: View) -> float:
    context = scratch[0][0]
    describe_board(context, board, shape_for(context, scratch[2], board, view, after), view)
    forward(context, model)
    surplus = board.surplus * context.mean_points * context.unit * _SHARE_OF_A_SURPLUS_TILE
    return float(worth_of_outputs(context) - surplus) * _scale(context)


def _scale(context: Record) -> float:
    return 0.5 if context.partner > 0 else 1.0


def _likeliest_wild(context: Record, board: Record, shape: Record) -> int:
    best = most = -1
    for far in range(context.numbers):
        promise = families.wild_promise(board, shape, board.open_double, far)
        if promise > most and far != board.ends[board.open_double]:
            best, most = far, promise
    return best


def _is_a_cover_to_try(cover: Move, has_numbered: bool, wild_far: int) -> bool:
    return cover.kind == Kind.PLACE if has_numbered else cover.far == wild_far


def value_move(model: Weights, scratch: Any, view: View, move: Move, keeps_best: bool) -> float:
    """Value `view.after(move)`, and a double with its best cover.

    With `keeps_best`, the context ends on the best board.
    """
    boards = scratch[1]
    boards[MOVED] = boards[NOW]
    if move.kind == Kind.PASS:
        boards[MOVED].has_passed = 1
        return _value_board(model, scratch, boards[MOVED], view, view)
    after = view.after(move)
    read_after(boards[MOVED], view, move, after)
    if (
        boards[MOVED].open_double == NONE
        or len(after.moves) == 0
        or after.moves[0].kind == Kind.PASS
    ):
        return _value_board(model, scratch, boards[MOVED], view, after)
    return _value_covers(model, scratch, view, after, keeps_best)


def _value_covers(model: Weights, scratch: Any, view: View, after: View, keeps_best: bool) -> float:
    """The best of my numbered covers or, with none, the likeliest Wild."""
    contexts, boards, shapes = scratch
    context, covers = contexts[0], after.moves
    has_numbered = covers[0].kind == Kind.PLACE
    wild_far = NONE if has_numbered else _likeliest_wild(context, boards[MOVED], shapes[NOW])
    best, best_index = -math.inf, 0
    for step in range(len(covers) + keeps_best):
        index = step if step < len(covers) else best_index
        if _is_a_cover_to_try(covers[index], has_numbered, wild_far):
            boards[COVERED] = boards[MOVED]
            covered = after.after(covers[index])
            read_after(boards[COVERED], after, covers[index], covered)
            value = _value_board(model, scratch, boards[COVERED], view, covered)
            if value > best:
                best, best_index = value, index
    return best


def _value_going_out(context: Record, after: View) -> float:
    """The points that the opponents are left with, if each of their tiles is an average one."""
    minds_leader, tiles = context.rivalry.sum() > 0, 0.0
    for seat in range(1, context.players):
        weight = context.rivalry[seat] if minds_leader else 1 / (context.players - 1)
        tiles += weight * after.hand_sizes[seat]
    return float(tiles * context.mean_points * context.unit) * _scale(context)


def value_moves(
    model: Weights, scratch: Any, view: View, moves: Sequence[Move], slack: float
) -> NDArray[np.float64]:
    """Value each move that goes out in this turn or, if none does, those that look likeliest."""
    values, can_go_out = np.full(len(moves), -math.inf), False
    for index in range(len(moves)):
        if view.goes_out(moves[index]):
            values[index] = _value_going_out(scratch[0][0], view.after(moves[index]))
            can_go_out = True
    if not can_go_out:
        _value_likeliest(model, scratch, view, moves, values, slack)
    return values


def _value_likeliest(
    model: Weights, scratch: Any, view: View, moves: Sequence[Move], values: Any, slack: float
) -> None:
    """Value each lone move and each family's likeliest, and then any close family."""
    contexts, boards, shapes = scratch
    likeliest = np.full((families.FAMILIES, 2), NONE)
    for index in range(len(moves)):
        family = families.family_of(moves[index])
        if family == families.ALONE:
            values[index] = value_move(model, scratch, view, moves[index], False)
            continue
        promise = families.promise_of(contexts[0], boards[NOW], shapes[NOW], moves[index])
        if likeliest[family, 0] == NONE or promise > likeliest[family, 1]:
            likeliest[family, 0], likeliest[family, 1] = index, promise
    for index in likeliest[:, 0]:
        if index != NONE:
            values[index] = value_move(model, scratch, view, moves[index], False)
    allowed = slack * contexts[0].unit * (2 if min(view.hand_sizes) <= _ENDGAME_TILES else 1)
    for family in range(families.FAMILIES):
        index = likeliest[family, 0]
        if index != NONE and values[index] >= values.max() - allowed * families.slack_of(
            moves[index]
        ):
            _climb(model, scratch, view, moves, values, index)


def _climb(
    model: Weights, scratch: Any, view: View, moves: Sequence[Move], values: Any, best: int
) -> None:
    """Try each detail in the likeliest place, and then each place with the best detail."""
    for by_detail in (True, False):
        fixed = moves[best]
        for index in range(len(moves)):
            move = moves[index]
            if by_detail:
                is_near = families.place_of(move) == families.place_of(fixed)
            else:
                is_near = families.detail_of(move) == families.detail_of(fixed)
            is_new = is_near and values[index] == -math.inf
            if is_new and families.family_of(move) == families.family_of(fixed):
                values[index] = value_move(model, scratch, view, move, False)
                best = index if values[index] > values[best] else best

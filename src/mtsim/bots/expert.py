import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim import NONE, CompiledStrategy, Kind, Move, View, Weights, Word, tile
from mtsim.bots._expert import families
from mtsim.bots._expert.beliefs import take_in, weigh_rivals
from mtsim.bots._expert.board import copy_view, lay, make
from mtsim.bots._expert.inputs import describe_board, describe_rules
from mtsim.bots._expert.network import forward, worth_of_outputs
from mtsim.bots._expert.records import (
    BOARD,
    CONTEXT,
    COVERED,
    MOVED,
    NOW,
    SHAPE,
    WILD_PLACE,
    Record,
    first_bit,
)
from mtsim.bots._expert.shape import find_shape

VERSION = 2
_ENDGAME_TILES = 3


class Expert(CompiledStrategy):
    """Values the board after each move with a network that it learned by playing itself.

    It knows the rules in force, and minds who leads the game. `mtsim train` makes its model.
    """

    model: Weights = Weights(Path(__file__).with_suffix(".npz"))
    plays_to_win: bool = True  # or else for the round's margin alone
    spread: float = 30.0  # points behind the leader, in a last round, where a rival counts a third
    slack: float = 1.0  # points by which a word's likeliest use may trail, and the rest be tried

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        return moves[int(np.argmax(self.values(view, moves)))]

    def values(self, view: View, moves: Sequence[Move]) -> NDArray[np.float64]:
        """The points that each move should gain; -inf for an unlikely one, or a missed way out."""
        scratch = new_scratch(view, moves, self.spread if self.plays_to_win else math.inf)
        return value_moves(self.model, scratch, view, moves, self.slack)


def new_scratch(view: View, moves: Sequence[Move], spread: float) -> Any:
    """A mind, its boards and its shapes. Their arrays must outlive any use of a record."""
    contexts, boards, shapes = (
        np.zeros(1, CONTEXT),
        np.zeros(COVERED + 1, BOARD),
        np.zeros(2, SHAPE),
    )
    context = contexts[0]
    take_in(context, view)
    if spread != math.inf:
        weigh_rivals(context, view, spread)
    context.may_stop = moves[-1].kind == Kind.PASS and moves[0].kind == Kind.PLACE
    describe_rules(context, view)
    copy_view(boards[NOW], view)
    shapes[NOW].end = shapes[MOVED].end = NONE
    find_shape(context, shapes[NOW], boards[NOW], view)
    return contexts, boards, shapes


def _value_board(model: Weights, context: Record, board: Record, shapes: Any, view: View) -> float:
    is_as_now = board.gone_count == 0 and board.ends[0] == shapes[NOW].end
    shape = shapes[NOW if is_as_now else MOVED]
    find_shape(context, shape, board, view)
    describe_board(context, board, shape, view)
    forward(context, model)
    return worth_of_outputs(context)


def _likeliest_wild(context: Record, board: Record, shape: Record) -> int:
    best = most = -1
    for far in range(context.numbers):
        promise = families.wild_promise(board, shape, board.open_double, far)
        if promise > most and far != board.ends[board.open_double]:
            best, most = far, promise
    return best


def value_move(model: Weights, scratch: Any, view: View, move: Move, settle: bool) -> float:
    """A double is valued with its best cover. With `settle`, the mind ends on the best board."""
    contexts, boards, shapes = scratch
    context, moved = contexts[0], boards[MOVED]
    boards[MOVED] = boards[NOW]
    make(context, moved, boards[NOW], move)
    train = moved.open_double if move.is_double else NONE
    pip = max(move.far, 0)
    covers = 0 if train == NONE else moved.fits[pip]
    is_wild = train != NONE and covers == 0 and moved.words[WILD_PLACE] > 0
    if is_wild:
        covers = 1 << _likeliest_wild(context, moved, shapes[NOW])
    if not covers:
        return _value_board(model, context, moved, shapes, view)
    best, best_far = -math.inf, 0
    while covers:
        far = first_bit(covers)
        covers &= covers - 1
        boards[COVERED] = moved
        lay(context, boards[COVERED], Word.WILD if is_wild else tile(pip, far), train, far)
        value = _value_board(model, context, boards[COVERED], shapes, view)
        if value > best:
            best, best_far = value, far
        if settle and not covers and far != best_far:
            covers, settle = 1 << best_far, False
    return best


def _value_going_out(scratch: Any, move: Move) -> float:
    """The points that the opponents are left with, if each of their tiles is an average one."""
    contexts, boards, _ = scratch
    context, moved, tiles = contexts[0], boards[MOVED], 0.0
    boards[MOVED] = boards[NOW]
    make(context, moved, boards[NOW], move)
    minds_leader = context.rivalry.sum() > 0
    for seat in range(1, context.players):
        weight = context.rivalry[seat] if minds_leader else 1 / (context.players - 1)
        tiles += weight * moved.sizes[seat]
    return float(tiles * context.mean_points * context.unit)


def value_moves(
    model: Weights, scratch: Any, view: View, moves: Sequence[Move], slack: float
) -> NDArray[np.float64]:
    """Value each move that goes out in this turn or, if none does, those that look likeliest."""
    values, can_go_out = np.full(len(moves), -math.inf), False
    for index in range(len(moves)):
        if view.goes_out(moves[index]):
            values[index], can_go_out = _value_going_out(scratch, moves[index]), True
    if not can_go_out:
        _value_likeliest(model, scratch, view, moves, values, slack)
    return values


def _value_likeliest(
    model: Weights, scratch: Any, view: View, moves: Sequence[Move], values: Any, slack: float
) -> None:
    """Each lone move and each family's likeliest is valued, and then any family that came close."""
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
        if index != NONE and values[index] >= values.max() - allowed * families.SLACKS[family]:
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

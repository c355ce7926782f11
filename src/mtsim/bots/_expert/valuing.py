"""What one move should bring: the table after it, as the network sees it."""

import math

import numpy as np

from mtsim import NONE, Kind, Move, View, Weights, high_end, is_word, low_end
from mtsim.bots._expert.beliefs import guess_the_usual, init_context
from mtsim.bots._expert.board import read_after
from mtsim.bots._expert.chances import (
    deviation_of_outputs,
    expect_hands,
    expect_outputs,
    margin_of,
    read_totals,
    share_out,
)
from mtsim.bots._expert.inputs import describe_board, describe_rules
from mtsim.bots._expert.network import forward, take_board, take_rules
from mtsim.bots._expert.records import MEMORY_BYTES, Record, bit_total, context_in
from mtsim.bots._expert.shape import shape_for

#: What a point of margin counts for beside the chance of winning. With it, a game that is as good
#: as decided is still played for points.
WORTH_OF_A_POINT = 0.0001


def ready_network(context: Record, model: Weights, view: View) -> None:
    guess_the_usual(context, view)
    describe_rules(context, view)
    take_rules(context, model)


def expect_later_rounds(context: Record, model: Weights) -> None:
    """With the rules and no board, the network describes a round that is not yet dealt.

    A quick choice goes without this, as it moves every chance alike.
    """
    forward(context, model)
    context.usual_deviation = deviation_of_outputs(context)


def worth_of(context: Record) -> float:
    """The worth of the expected `points`: by the chance of winning, unless there is no spread."""
    context.margin = margin_of(context)
    margin = context.margin * WORTH_OF_A_POINT * context.per_unit
    if not context.spread:
        return float(margin)
    share_out(context)
    return float(context.shares[0] + margin)


def _value_board(context: Record, model: Weights, board: Record, view: View, after: View) -> float:
    context.is_final = board.is_over
    if board.is_over:
        expect_hands(context, after, False)
    else:
        describe_board(context, board, shape_for(context, board, view, after), view)
        take_board(context, model)
        forward(context, model)
        expect_outputs(context)
    return worth_of(context)


def value_move(context: Record, model: Weights, view: View, move: Move) -> float:
    """Value `view.after(move)`, with the best cover or gift if I must go on to one.

    The context is left on that board.
    """
    context.moved = context.now
    board, after = context.moved, view
    if move.kind == Kind.PASS:
        board.has_passed = 1
    else:
        after = view.after(move)
        read_after(context, board, view, move, after)
        sequel = after.moves[0].kind if len(after.moves) else Kind.PASS
        if sequel == Kind.GIVE or (sequel != Kind.PASS and board.open_double != NONE):
            return _value_sequels(context, model, view, after)
    return _value_board(context, model, board, view, after)


def _value_sequels(context: Record, model: Weights, view: View, after: View) -> float:
    """The best of my numbered covers or, with none, the likeliest Wild or gift."""
    moves, count = after.moves, 0
    while count < len(moves) and moves[count].kind == Kind.PLACE:
        count += 1
    best, best_index = -math.inf, 0 if count else _likeliest(context, after)
    for step in range(count + 1):
        index = step if step < count else best_index
        if step == count and index == count - 1:  # the context is on the best already
            break
        context.followed = context.moved
        later = after.after(moves[index])
        read_after(context, context.followed, after, moves[index], later)
        value = _value_board(context, model, context.followed, view, later)
        if value > best:
            best, best_index = value, index
    return best


def _likeliest(context: Record, view: View) -> int:
    """By rule of thumb: the Wild that leads on furthest, or the costliest tile outside my chain."""
    board, shape, best, most = context.moved, context.shapes[0], 0, -1
    for index in range(len(view.moves)):
        move, promise = view.moves[index], 0
        if move.kind == Kind.GIVE and not is_word(move.tile):
            is_spare = shape.rest[high_end(move.tile)] >> low_end(move.tile) & 1
            promise = 1 + move.points << 4 * is_spare
        elif move.kind == Kind.WILD and not move.is_double:
            own = 4 * (bit_total(board.fits[move.far]) & 1) + 2 * shape.reach[move.far]
            promise = 32 * (8 * shape.rest_reach[move.far] + own * (move.train == 0)) + move.far + 1
        if promise > most:
            best, most = index, promise
    return best


def scale_of_a_round(model: Weights, view: View, spread: float) -> float:
    """The scale of the luck in one whole round under these rules. For Python alone."""
    context = context_in(np.empty(MEMORY_BYTES, np.uint8))
    init_context(context, view)
    read_totals(context, view, spread)
    describe_rules(context, view)
    take_rules(context, model)
    expect_later_rounds(context, model)
    context.deviation, context.rounds_after = context.usual_deviation, 0
    share_out(context)
    return float(context.scale)

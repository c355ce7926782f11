"""What one move should bring: the table after it, as the network sees it."""

import numpy as np

from mtsim import NONE, Kind, Move, View, Weights, high_end, is_word, low_end
from mtsim.bots._expert.beliefs import guess_the_usual, init_context
from mtsim.bots._expert.board import read_after
from mtsim.bots._expert.chances import (
    deviation_of_outputs,
    expect_hands,
    expect_outputs,
    read_totals,
    share_out,
)
from mtsim.bots._expert.figures import Figures, Notes, keep_if_better
from mtsim.bots._expert.inputs import describe_board, describe_rules
from mtsim.bots._expert.network import forward, take_board, take_rules
from mtsim.bots._expert.records import MEMORY_BYTES, Record, bit_total, context_in
from mtsim.bots._expert.shape import shape_for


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


def _expect(context: Record, model: Weights, board: Record, view: View, after: View) -> None:
    """Give each seat the `points` that it should end the round with."""
    if board.is_over:
        expect_hands(context, after, False)
    else:
        describe_board(context, board, shape_for(context, board, view, after), view)
        take_board(context, model)
        forward(context, model)
        expect_outputs(context)


def value_move(
    context: Record,
    model: Weights,
    view: View,
    move: Move,
    figures: Figures,
    notes: Notes,
    index: int,
) -> None:
    """Value `view.after(move)`, with the best cover or gift if I must go on to one."""
    context.moved = context.now
    after, first, stop = view, 0, 0
    if move.kind == Kind.PASS:
        context.moved.has_passed = 1
    else:
        after = view.after(move)
        read_after(context, context.moved, view, move, after)
        first, stop = _sequels(context, after)
    for sequel in range(first, max(stop, 1)):
        board, last = context.moved, after
        if stop:
            context.followed = context.moved
            board, last = context.followed, after.after(after.moves[sequel])
            read_after(context, board, after, after.moves[sequel], last)
        _expect(context, model, board, view, last)
        keep_if_better(context, figures, notes, index, board.is_over != 0)


def _sequels(context: Record, after: View) -> tuple[int, int]:
    """The range of `after.moves` to try: my numbered covers, or else one Wild or gift, or none."""
    moves, covers = after.moves, 0
    kind = moves[0].kind if len(moves) else Kind.PASS
    if kind != Kind.GIVE and (kind == Kind.PASS or context.moved.open_double == NONE):
        return 0, 0
    while covers < len(moves) and moves[covers].kind == Kind.PLACE:
        covers += 1
    first = 0 if covers else _likeliest(context, after)
    return first, max(covers, first + 1)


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

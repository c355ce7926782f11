"""One choice: which moves to value, and what their values come to."""

import math
from collections.abc import Sequence

from mtsim import Move, View, Weights
from mtsim.bots._expert.beliefs import init_context
from mtsim.bots._expert.board import read_view
from mtsim.bots._expert.chances import OPTIMISM, expect_hands, read_totals
from mtsim.bots._expert.figures import (
    CHANCE,
    GOES_OUT,
    GUESS,
    LISTED,
    VALUE,
    WORTH_OF_A_POINT,
    Figures,
    Notes,
    best_of,
    keep_if_better,
    turn_into_points,
)
from mtsim.bots._expert.records import Record
from mtsim.bots._expert.shape import shape_for
from mtsim.bots._expert.shortlist import guess_at_moves
from mtsim.bots._expert.valuing import expect_later_rounds, ready_network, value_move

#: For each unit of slack: how far a guess may trail the first, and how many moves follow that one.
_REACH, _RUNNERS = 1.55, 2.5
#: A move from a larger hand takes longer to value, and its value is less often right.
_LESS_FOR_A_TILE, _MOST_TILES = 0.044, 20
#: A way out is passed over only if it leaves less chance than this of winning, in the last round.
_HOPELESS = 0.02
#: A move that misses a way out is worth at least this much less.
_LEAST_COST = 0.01 * WORTH_OF_A_POINT


def appraise(
    context: Record,
    model: Weights,
    view: View,
    moves: Sequence[Move],
    spread: float,
    slack: float,
    figures: Figures,
    notes: Notes,
) -> None:
    """Fill a column of `figures` for each move, and a row of `notes` if that has any.

    With no `spread` it plays for the margin. Unless `slack` is infinite, only a shortlist is
    valued, and a shortlist of one has the value 0.
    """
    if not len(moves):
        return
    init_context(context, view)
    read_totals(context, view, spread)
    read_view(context, view)
    shape_for(context, context.now, view, view)
    has_a_way_out = False
    for index in range(len(moves)):
        figures[VALUE, index] = -math.inf
        figures[GOES_OUT, index] = view.goes_out(moves[index])
        has_a_way_out |= figures[GOES_OUT, index] != 0
    for index in range(len(notes)):
        notes[index, 0] = 0
    is_quick = slack < math.inf
    has_a_list = is_quick and not has_a_way_out
    if has_a_list or (len(notes) and not is_quick):
        guess_at_moves(context, model, view, moves, figures[GUESS], notes, not is_quick)
    if has_a_list:
        _value_shortlist(context, model, view, moves, max(slack, 0.0), figures, notes)
    else:
        _value_all(context, model, view, moves, is_quick, figures, notes)


def _value_shortlist(
    context: Record,
    model: Weights,
    view: View,
    moves: Sequence[Move],
    slack: float,
    figures: Figures,
    notes: Notes,
) -> None:
    reach = _REACH - _LESS_FOR_A_TILE * min(context.tile_count, _MOST_TILES)
    count = _list_likeliest(figures, reach * slack)
    if count == 1 and not len(notes):
        figures[VALUE, int(figures[LISTED, 0])] = 0.0
        return
    ready_network(context, model, view)
    for place in range(int(min(count, 1 + _RUNNERS * slack))):
        index = _take_likeliest(figures, place, count)
        value_move(context, model, view, moves[index], figures, notes, index)
    turn_into_points(context, figures)


def _list_likeliest(figures: Figures, reach: float) -> int:
    """List the moves whose guesses are within reach of the highest. Returns their number."""
    highest, count = -math.inf, 0
    for index in range(figures.shape[1]):
        highest = max(highest, figures[GUESS, index])
    for index in range(figures.shape[1]):
        figures[LISTED, count] = index
        count += not figures[GUESS, index] < highest - reach
    return count


def _take_likeliest(figures: Figures, start: int, stop: int) -> int:
    """Take the move with the highest guess out of this part of the list."""
    best, highest = start, -math.inf
    for place in range(start, stop):
        guess = figures[GUESS, int(figures[LISTED, place])]
        best, highest = (place, guess) if guess > highest else (best, highest)
    index, figures[LISTED, best] = figures[LISTED, best], figures[LISTED, start]
    return int(index)


def _value_all(
    context: Record,
    model: Weights,
    view: View,
    moves: Sequence[Move],
    is_quick: bool,
    figures: Figures,
    notes: Notes,
) -> None:
    """Value each way out and then, unless it `is_quick` and one will be taken, each other move."""
    ready_network(context, model, view)
    if context.spread:
        expect_later_rounds(context, model)
        context.totals[0] += OPTIMISM * context.usual_deviation
    for index in range(len(moves)):
        if figures[GOES_OUT, index]:
            expect_hands(context, view.after(moves[index]), True)
            keep_if_better(context, figures, notes, index, True)
    best = best_of(figures)
    goes_out = figures[GOES_OUT, best] != 0 and not _is_hopeless(context, figures[CHANCE, best])
    most = figures[VALUE, best] - _LEAST_COST if goes_out else math.inf
    for index in range(0 if is_quick and goes_out else len(moves)):
        if not figures[GOES_OUT, index]:
            value_move(context, model, view, moves[index], figures, notes, index)
            figures[VALUE, index] = min(figures[VALUE, index], most)
    turn_into_points(context, figures)


def _is_hopeless(context: Record, chance: float) -> bool:
    return bool(context.spread > 0 and context.rounds_after == 0 and chance < _HOPELESS)

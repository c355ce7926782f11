"""One choice: which moves to value, and what their values come to."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtsim import NONE, Move, View, Weights
from mtsim.bots._expert.beliefs import init_context
from mtsim.bots._expert.board import read_view
from mtsim.bots._expert.chances import OPTIMISM, expect_hands, read_totals
from mtsim.bots._expert.records import BOARD_INPUTS, OUTPUTS, RULE_INPUTS, SLOTS, Record
from mtsim.bots._expert.shape import shape_for
from mtsim.bots._expert.shortlist import guess_at_moves
from mtsim.bots._expert.valuing import (
    WORTH_OF_A_POINT,
    expect_later_rounds,
    ready_network,
    value_move,
    worth_of,
)

#: The rows of `figures`. A move that is not valued has the value -inf, and no other figure.
FIGURES = 7
VALUE, MARGIN, CHANCE, SCALE, _GUESS, _GOES_OUT, _LISTED = range(FIGURES)
#: For each unit of slack: how far a guess may trail the first, and how many moves follow that one.
_REACH, _RUNNERS = 1.4, 3.0
#: More is at stake once an opponent has this few tiles, so the reach is longer.
_ENDGAME_TILES, _ENDGAME_REACH = 2, 1.9
#: A way out is passed over only if it leaves less chance than this of winning, in the last round.
_HOPELESS = 0.02
#: A move that misses a way out is worth at least this much less.
_LEAST_COST = 0.01 * WORTH_OF_A_POINT
_OUTPUTS_IN_NOTE: int = 1 + SLOTS
_RULES_IN_NOTE: int = _OUTPUTS_IN_NOTE + OUTPUTS
_BOARD_IN_NOTE: int = _RULES_IN_NOTE + RULE_INPUTS

Figures = NDArray[np.float64]
Notes = NDArray[np.float32]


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
    if slack < math.inf or len(notes) > 1:
        guess_at_moves(context, model, view, moves, figures[_GUESS], notes)
    has_a_way_out = False
    for index in range(len(moves)):
        figures[VALUE, index] = -math.inf
        figures[_GOES_OUT, index] = view.goes_out(moves[index])
        has_a_way_out |= figures[_GOES_OUT, index] != 0
    if slack < math.inf and not has_a_way_out:
        _value_shortlist(context, model, view, moves, max(slack, 0.0), figures)
    else:
        _value_all(context, model, view, moves, slack < math.inf, figures, notes)


def _value_shortlist(
    context: Record,
    model: Weights,
    view: View,
    moves: Sequence[Move],
    slack: float,
    figures: Figures,
) -> None:
    reach = _ENDGAME_REACH if context.fewest <= _ENDGAME_TILES else _REACH
    count = _list_likeliest(figures, reach * slack)
    if count == 1:
        figures[VALUE, int(figures[_LISTED, 0])] = 0.0
        return
    ready_network(context, model, view)
    for place in range(int(min(count, 1 + _RUNNERS * slack))):
        index = _take_likeliest(figures, place, count)
        _keep(context, figures, index, value_move(context, model, view, moves[index]))
    _turn_into_points(context, figures)


def _list_likeliest(figures: Figures, reach: float) -> int:
    """List the moves whose guesses are within reach of the highest. Returns their number."""
    highest, count = -math.inf, 0
    for index in range(figures.shape[1]):
        highest = max(highest, figures[_GUESS, index])
    for index in range(figures.shape[1]):
        figures[_LISTED, count] = index
        count += not figures[_GUESS, index] < highest - reach
    return count


def _take_likeliest(figures: Figures, start: int, stop: int) -> int:
    """Take the move with the highest guess out of this part of the list."""
    best, highest = start, -math.inf
    for place in range(start, stop):
        guess = figures[_GUESS, int(figures[_LISTED, place])]
        best, highest = (place, guess) if guess > highest else (best, highest)
    index, figures[_LISTED, best] = figures[_LISTED, best], figures[_LISTED, start]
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
    way_out = NONE
    for index in range(len(moves)):
        if figures[_GOES_OUT, index]:
            expect_hands(context, view.after(moves[index]), True)
            _keep(context, figures, index, worth_of(context))
            if way_out == NONE or figures[VALUE, index] > figures[VALUE, way_out]:
                way_out = index
    takes_it = way_out != NONE and not _is_hopeless(context, figures[CHANCE, way_out])
    most = figures[VALUE, way_out] - _LEAST_COST if takes_it else math.inf
    for index in range(0 if is_quick and takes_it else len(moves)):
        if not figures[_GOES_OUT, index]:
            _keep(
                context, figures, index, min(value_move(context, model, view, moves[index]), most)
            )
            if len(notes):
                _note(context, notes[index])
    _turn_into_points(context, figures)


def _is_hopeless(context: Record, chance: float) -> bool:
    return bool(context.spread > 0 and context.rounds_after == 0 and chance < _HOPELESS)


def _keep(context: Record, figures: Figures, index: int, worth: float) -> None:
    figures[VALUE, index], figures[MARGIN, index] = worth, context.margin
    figures[CHANCE, index], figures[SCALE, index] = context.shares[0], context.scale


def _turn_into_points(context: Record, figures: Figures) -> None:
    """Count each move from the best, at what a point is worth there."""
    best = 0
    for index in range(figures.shape[1]):
        best = index if figures[VALUE, index] > figures[VALUE, best] else best
    top, chance = figures[VALUE, best], figures[CHANCE, best]
    slope = WORTH_OF_A_POINT * context.per_unit
    if context.spread:
        slope += chance * (1 - chance) / figures[SCALE, best]
    for index in range(figures.shape[1]):
        figures[VALUE, index] = figures[MARGIN, best] + (figures[VALUE, index] - top) / slope


def _note(context: Record, note: Notes) -> None:
    """Write a NOTE, but for its cues. Its unit is 0 if the move ends the round."""
    note[0] = context.unit * (not context.is_final)
    for slot in range(SLOTS):
        note[1 + slot] = context.slots[slot]
    for output in range(OUTPUTS):
        note[_OUTPUTS_IN_NOTE + output] = context.outputs[output]
    for index in range(RULE_INPUTS):
        note[_RULES_IN_NOTE + index] = context.rule_inputs[index]
    for index in range(BOARD_INPUTS):
        note[_BOARD_IN_NOTE + index] = context.last_inputs[index]

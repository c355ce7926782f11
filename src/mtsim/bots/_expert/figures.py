"""The figures of one choice, with a column for each move, and the notes that training reads."""

import numpy as np
from numpy.typing import NDArray

from mtsim.bots._expert.chances import margin_of, share_out
from mtsim.bots._expert.records import (
    BOARD_INPUTS,
    INPUTS_IN_NOTE,
    OUTPUTS,
    OUTPUTS_IN_NOTE,
    RULE_INPUTS,
    SLOTS,
    Record,
)

Figures = NDArray[np.float64]
Notes = NDArray[np.float32]

#: The rows. A move that is not valued has the value -inf, and no MARGIN, CHANCE or SCALE.
FIGURES = 7
VALUE, MARGIN, CHANCE, SCALE, GUESS, GOES_OUT, LISTED = range(FIGURES)
#: What a point of margin counts for beside the chance of winning. With it, a game that is as good
#: as decided is still played for points.
WORTH_OF_A_POINT = 0.0001
_BOARD_IN_NOTE: int = INPUTS_IN_NOTE + RULE_INPUTS


def best_of(figures: Figures) -> int:
    best, highest = 0, figures[VALUE, 0]
    for index in range(figures.shape[1]):
        value = figures[VALUE, index]
        best, highest = (index, value) if value > highest else (best, highest)
    return best


def keep_if_better(
    context: Record, figures: Figures, notes: Notes, index: int, is_final: bool
) -> None:
    """Give a move the worth of the expected `points`, unless it has a better sequel already."""
    margin = margin_of(context)
    worth = margin * WORTH_OF_A_POINT * context.per_unit
    if context.spread:
        share_out(context)
        worth += context.shares[0]
    if worth > figures[VALUE, index]:
        figures[VALUE, index], figures[MARGIN, index] = worth, margin
        figures[CHANCE, index], figures[SCALE, index] = context.shares[0], context.scale
        if len(notes):
            _note(context, notes, index, is_final)


def turn_into_points(context: Record, figures: Figures) -> None:
    """Count each move from the best, at what a point is worth there."""
    best = best_of(figures)
    top, margin, chance = figures[VALUE, best], figures[MARGIN, best], figures[CHANCE, best]
    slope = WORTH_OF_A_POINT * context.per_unit
    if context.spread:
        slope += chance * (1 - chance) / figures[SCALE, best]
    points = 1 / slope
    for index in range(figures.shape[1]):
        figures[VALUE, index] = margin + (figures[VALUE, index] - top) * points


def _note(context: Record, notes: Notes, index: int, is_final: bool) -> None:
    """Write all but the cues. The unit is 0 if the move ends the round."""
    notes[index, 0] = context.unit * (not is_final)
    for slot in range(SLOTS):
        notes[index, 1 + slot] = context.slots[slot]
    for output in range(OUTPUTS):
        notes[index, OUTPUTS_IN_NOTE + output] = context.outputs[output]
    for place in range(RULE_INPUTS):
        notes[index, INPUTS_IN_NOTE + place] = context.rule_inputs[place]
    for place in range(BOARD_INPUTS):
        notes[index, _BOARD_IN_NOTE + place] = context.last_inputs[place]

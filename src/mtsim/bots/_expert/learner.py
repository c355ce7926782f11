"""`expert` as it plays in training: it often draws lots between two moves, and notes both."""

import math
from collections.abc import Sequence

import numpy as np

from mtsim import NONE, Move, View, Weights
from mtsim.bots._expert.figures import VALUE, Figures, Notes, best_of
from mtsim.bots._expert.records import INPUTS, INPUTS_IN_NOTE
from mtsim.bots.expert import Expert

#: The columns of `marks`, for each choice. The last is the chance that the move passed over had.
ROUND, TAG, IS_BEST, OTHERS_CHANCE = range(4)
MADE, PASSED_OVER = range(2)
#: Inputs are kept in 16 bits, as multiples of one over this.
FIXED_POINT = 2048
#: How often every move is valued, for the shortlist to learn from; and how often a long shortlist.
_SURVEY_SHARE, _MOST_SURVEYED, _LONG_SHARE, _LONG_SLACK = 0.04, 200, 0.06, 3.0
#: A move that trails the best by this many points is tried half as often as an equal one.
_HALVING_POINTS = 1.5


class Learner(Expert):
    #: `estimates` and `inputs` have two rows for each choice: the move made, and the one passed
    #: over. `latest` has a note for each move of this choice, and `surveyed` for those of each
    #: survey, beside `values` and `is_first`. `counts` has the choices and surveyed moves so far.
    notes: Weights = Expert.model  # training always puts its own, writable, in this one's place
    tag: int = 0

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        count, start, luck = len(moves), self.notes.counts[1], view.rng.random()
        if count == 1 or self.notes.counts[0] == len(self.notes.marks):
            return moves[0]
        if luck < _SURVEY_SHARE and count <= min(_MOST_SURVEYED, len(self.notes.values) - start):
            rows = self.notes.surveyed[start : start + count]
            figures = self._noted(view, moves, self.spread, math.inf, rows)
            for index in range(count):
                self.notes.values[start + index] = figures[VALUE, index]
                self.notes.is_first[start + index] = index == 0
            self.notes.counts[1] += count
        else:
            rows = self.notes.latest[:count]
            slack = _LONG_SLACK if luck > 1 - _LONG_SHARE else self.slack
            figures = self._noted(view, moves, 0.0, slack, rows)
        return moves[self._draw_lots(view, figures, rows)]

    def _draw_lots(self, view: View, figures: Figures, rows: Notes) -> int:
        """Between the best move and another that was valued. A round's end teaches nothing."""
        best, other, seen = best_of(figures), NONE, 0
        if not rows[best, 0]:
            return best
        for index in range(len(rows)):
            seen += index != best and rows[index, 0] != 0
            if index != best and rows[index, 0] != 0 and view.rng.random() * seen < 1:
                other = index
        gap = figures[VALUE, best] - figures[VALUE, other] if seen else math.inf
        chance = 0.5 / (1 + gap / _HALVING_POINTS)
        is_best, place = view.rng.random() >= chance, self.notes.counts[0]
        self._keep(rows[best if is_best else other], place, MADE)
        if seen:
            self._keep(rows[other if is_best else best], place, PASSED_OVER)
        marks = self.notes.marks[place]
        marks[ROUND], marks[TAG], marks[IS_BEST] = view.round, self.tag, is_best
        marks[OTHERS_CHANCE] = chance if is_best else 1 - chance
        self.notes.counts[0] += 1
        return best if is_best else other

    def _keep(self, note: Notes, place: int, which: int) -> None:
        estimate, inputs = self.notes.estimates[place, which], self.notes.inputs[place, which]
        for index in range(INPUTS_IN_NOTE):
            estimate[index] = note[index]
        for index in range(INPUTS):
            inputs[index] = np.rint(note[INPUTS_IN_NOTE + index] * FIXED_POINT)

"""`expert` as it plays in training: it tries a random move now and then, and notes each choice."""

import math
from collections.abc import Sequence

from mtsim import Kind, Move, View, Weights
from mtsim.bots._expert.appraising import VALUE
from mtsim.bots.expert import Expert

#: The columns of `marks`, for each of `choices`. An untaken choice is followed by the one taken.
ROUND, TAG, IS_TAKEN = range(3)
_RANDOM_SHARE, _RANDOM_SLACK, _ANY_MOVE_SHARE = 0.025, 3.0, 0.1
#: How often every move is valued, for the shortlist to learn from.
_SURVEY_SHARE, _MOST_SURVEYED = 0.04, 200


class Learner(Expert):
    #: `choices` and `surveyed` have a NOTE in each row, and `counts` says how many are filled.
    #: `values` has each surveyed move's, and `is_first` whether it begins a choice.
    notes: Weights = Expert.model  # training always puts its own, writable, in this one's place
    tag: int = 0

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        is_forced, is_full = len(moves) == 1, self.notes.counts[0] + 2 > len(self.notes.choices)
        if is_full or (is_forced and moves[0].kind == Kind.PASS):
            return moves[0]
        best = 0 if is_forced else self._best(view, moves, False)
        if not self._note(view, moves, best) or is_forced:
            return moves[best]
        if view.rng.random() < _SURVEY_SHARE:
            self._survey(view, moves)
        if view.rng.random() < _RANDOM_SHARE:
            other = self._random(view, moves)
            if self._note(view, moves, other):
                self.notes.marks[self.notes.counts[0] - 2, IS_TAKEN] = False
                return moves[other]
        return moves[best]

    def _note(self, view: View, moves: Sequence[Move], index: int) -> bool:
        """Returns False if the move ends the round, which leaves nothing to learn."""
        place = self.notes.counts[0]
        row = self.notes.choices[place : place + 1]
        row[0, 0] = 0
        self._noted(view, moves[index : index + 1], 0.0, math.inf, row)
        marks = self.notes.marks
        marks[place, ROUND], marks[place, TAG], marks[place, IS_TAKEN] = view.round, self.tag, True
        self.notes.counts[0] += row[0, 0] != 0
        return bool(row[0, 0] != 0)

    def _random(self, view: View, moves: Sequence[Move]) -> int:
        """Mostly one from a long shortlist."""
        figures, index = (
            self._figures(view, moves, False, _RANDOM_SLACK),
            view.rng.integers(len(moves)),
        )
        takes_any = view.rng.random() < _ANY_MOVE_SHARE
        while figures[VALUE, index] == -math.inf and not takes_any:
            index = view.rng.integers(len(moves))
        return index

    def _survey(self, view: View, moves: Sequence[Move]) -> None:
        start, stop = self.notes.counts[1], self.notes.counts[1] + len(moves)
        if len(moves) > _MOST_SURVEYED or stop > len(self.notes.surveyed):
            return
        figures = self._noted(view, moves, self.spread, math.inf, self.notes.surveyed[start:stop])
        for index in range(len(moves)):
            self.notes.values[start + index] = figures[VALUE, index]
            self.notes.is_first[start + index] = index == 0
        self.notes.counts[1] = stop

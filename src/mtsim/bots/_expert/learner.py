"""`expert` as it plays in training: it tries a random move now and then, and notes each choice."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtsim import Kind, Move, View, Weights
from mtsim.bots._expert.network import POINTS_OUTPUTS, work_out
from mtsim.bots._expert.records import INPUTS, OUTPUTS, SLOTS, Record
from mtsim.bots.expert import Expert, new_scratch, value_move, value_moves

#: One choice. `best` is what the network gave the best move, and `outputs` the move made.
NOTE = np.dtype(
    [
        *((name, np.float32) for name in ("round", "tag", "unit")),
        ("slots", np.float32, SLOTS),
        ("best", np.float32, OUTPUTS),
        ("outputs", np.float32, OUTPUTS),
        ("inputs", np.float32, INPUTS),
    ]
)
_SLOTS, _BEST, _MADE, _INPUTS = np.cumsum([3, SLOTS, OUTPUTS, OUTPUTS]).tolist()
_RANDOM_SHARE = 0.025


def _note_outputs(context: Record, model: Weights, place: NDArray[np.float32]) -> None:
    work_out(context, model, POINTS_OUTPUTS)
    for output in range(OUTPUTS):
        place[output] = context.outputs[output]


class Learner(Expert):
    #: `rows` has a NOTE in each row, and `count` says how many are filled.
    notes: Weights = Expert.model  # training always puts its own, writable, in this one's place
    tag: int = 0

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        is_forced, is_full = len(moves) == 1, self.notes.count[0] == len(self.notes.rows)
        if is_full or (is_forced and moves[0].kind == Kind.PASS):
            return moves[0]
        scratch, chosen = new_scratch(view, np.inf), 0
        values = np.zeros(1)
        if not is_forced:
            values = value_moves(self.model, scratch, view, moves, self.slack)
            chosen = int(np.argmax(values))
        context, row = scratch[0][0], self.notes.rows[self.notes.count[0]]
        value_move(self.model, scratch, view, moves[chosen], True)
        _note_outputs(context, self.model, row[_BEST:])
        if not is_forced and view.rng.random() < _RANDOM_SHARE:
            chosen = view.rng.integers(len(moves))
            while values[chosen] == -np.inf and view.rng.random() > _RANDOM_SHARE:
                chosen = view.rng.integers(len(moves))
            value_move(self.model, scratch, view, moves[chosen], True)
        row[0], row[1], row[2] = view.round, self.tag, context.unit
        for index in range(SLOTS):
            row[_SLOTS + index] = context.slots[index]
        _note_outputs(context, self.model, row[_MADE:])
        for index in range(INPUTS):
            row[_INPUTS + index] = context.last_inputs[index]
        self.notes.count[0] += len(scratch[0])  # which keeps the context alive until here
        return moves[chosen]

"""`expert` as a judge: it also says how much less it thinks of the move that was played."""

from collections.abc import Sequence

import numpy as np

from mtsim.bots.expert import Expert, new_thought, value_move, value_moves
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.strategy.weights import Weights


class ExpertAsJudge(Expert):
    #: `played` is a place in `moves`, and `loss` receives the points that it gives up: NaN for a
    #: missed way out, as the network's values cannot be set against one that is worked out.
    slip: Weights = Expert.model  # a review always puts its own, writable, in this one's place
    plays_to_win: bool = False

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        thought = new_thought(view, moves, self.spread if self.plays_to_win else np.inf)
        values = value_moves(self.model, thought, view, moves, self.slack)
        best, played = int(np.argmax(values)), self.slip.played[0]
        if 0 <= played < len(moves):
            worth = values[played]
            if worth == -np.inf and view.goes_out(moves[best]):
                worth = np.nan
            elif worth == -np.inf:
                worth = value_move(self.model, thought, view, moves[played], False)
            self.slip.loss[0] = values[best] - worth
        return moves[best]

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtsim import Move, View
from mtsim.bots.expert import Expert, new_scratch, value_move

VERSION = 4
Numbers = NDArray[np.float64]

_BATCH = 8  # guesses at the hidden tiles between looks at the race
#: The variance of a difference between two rollouts, and how many rollouts that belief is worth.
_USUAL_VARIANCE, _USUAL_WEIGHT = 1600.0, 2.0
_LEAST_DOUBT = 1e-6  # a tuner may try 0


class Search(Expert):
    """Guesses the hidden tiles, and races its most promising moves by playing the round out.

    `expert`'s values, the hunches, pick the runners and give each a head start. All are rolled out
    on the same guesses, and a move drops out once it is clearly behind.
    """

    rollouts: int = 8000  # for a choice, divided by the smallest hand; with 0 it plays its hunch
    width: int = 4  # how many moves race
    doubt: float = 2.0  # how many points a hunch may be off, between two moves
    caution: float = 1.0  # how many standard errors behind a move must be to drop out

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        priors = self.likely_values(view, moves)
        runners = _best_few(priors, max(self.width, 1))
        if view.goes_out(moves[int(runners[0])]):
            return moves[int(runners[0])]
        return moves[int(runners[self.race(view, moves, runners, priors[runners])])]

    def race(
        self, view: View, moves: Sequence[Move], runners: NDArray[np.intp], priors: Numbers
    ) -> int:
        """The winner's place in `runners`."""
        totals, squares = np.zeros(len(runners)), np.zeros((len(runners), len(runners)))
        # Near a round's end rollouts are short and tell more, so that is where most of them go.
        budget = self.rollouts // min(view.hand_sizes)
        racing, guesses = list(range(len(runners))), 0
        leanings = np.zeros(len(runners))
        while True:
            racing = self.survivors(racing, priors, totals, squares, guesses)
            batch = min(_BATCH, budget // len(racing))
            if len(racing) == 1 or batch <= 0:
                return racing[0]
            if guesses == 0 and self.plays_to_win:
                leanings = self._leanings(view, moves, runners)
            for _ in range(batch):
                position, margins = view.sample(), np.zeros(len(runners))
                for runner in racing:
                    margins[runner] = position.rollout(moves[runners[runner]]) + leanings[runner]
                totals += margins
                squares += (margins.reshape(-1, 1) - margins) ** 2
            guesses += batch
            budget -= batch * len(racing)

    def _leanings(self, view: View, moves: Sequence[Move], runners: NDArray[np.intp]) -> Numbers:
        """What minding the leader adds to each runner, as a rollout counts all opponents alike."""
        added = np.zeros(len(runners))
        for spread, sign in ((self.spread, 1), (np.inf, -1)):
            scratch = new_scratch(view, spread)
            for runner in range(len(runners)):
                move = moves[runners[runner]]
                added[runner] += sign * value_move(self.model, scratch, view, move, False)
        return added

    def survivors(
        self, racing: list[int], priors: Numbers, totals: Numbers, squares: Numbers, guesses: int
    ) -> list[int]:
        """The leader, then the runners that might still beat it."""
        leader = racing[0]
        for other in racing[1:]:
            if self.lead(other, leader, priors, totals, squares, guesses) > 0:
                leader = other
        close = [leader]
        for other in racing:
            behind = self.lead(leader, other, priors, totals, squares, guesses)
            if other != leader and behind < self.caution:
                close.append(other)
        return close

    def lead(
        self,
        one: int,
        other: int,
        priors: Numbers,
        totals: Numbers,
        squares: Numbers,
        guesses: int,
    ) -> float:
        """How far `one` is ahead, in standard errors. Hunch and rollouts count by precision."""
        gained = totals[one] - totals[other]
        spread = squares[one, other] - gained * gained / max(guesses, 1)
        variance = (spread + _USUAL_VARIANCE * _USUAL_WEIGHT) / (guesses + _USUAL_WEIGHT)
        trust = 1 / max(abs(self.doubt), _LEAST_DOUBT) ** 2
        evidence = (priors[one] - priors[other]) * trust + gained / variance
        return float(evidence / np.sqrt(trust + guesses / variance))


def _best_few(priors: Numbers, most: int) -> NDArray[np.intp]:
    """The places of the highest, in order, leaving out any move that was not valued."""
    left, places, count = priors.copy(), np.zeros(len(priors), np.intp), 0
    while count < most and left.max() > -np.inf:
        places[count] = np.argmax(left)
        left[places[count]] = -np.inf
        count += 1
    return places[:count]

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtsim import NONE, Move, Position, View
from mtsim.bots._expert.figures import GOES_OUT, MARGIN, VALUE
from mtsim.bots.expert import Expert

VERSION = 6
Numbers = NDArray[np.float64]

_BATCH = 8  # guesses at the hidden tiles between looks at the race
#: The variance of a difference between two rollouts, and how many rollouts that belief is worth.
_USUAL_VARIANCE, _USUAL_WEIGHT = 160.0, 2.0
#: A rollout stops after this many turns. Longer ones add more noise than knowledge.
_TURNS = 10
_MOST_ROLLOUTS = 2000  # each makes a view, and a choice has room for only so many
#: It can afford a longer shortlist than `expert`.
_MORE_SLACK = 10.0
_LEAST_DOUBT = 1e-6  # a tuner may try 0


class Search(Expert):
    """Guesses the hidden tiles, and races its most promising moves by playing a few turns on.

    `expert`'s values, the hunches, pick the runners and give each a head start. All are rolled out
    on the same guesses, and a move drops out once it is clearly behind.
    """

    playout = Expert(plays_to_win=False, slack=0.0)

    rollouts: int = 8000  # for a choice, divided by the smallest hand; with 0 it plays its hunch
    width: int = 4  # how many moves race
    doubt: float = 2.0  # how many points a hunch may be off, between two moves
    caution: float = 1.0  # how many standard errors behind a move must be to drop out

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        slack = self.slack * (_MORE_SLACK if self.rollouts > 0 else 1.0)
        figures = self._figures(view, moves, self.plays_to_win, slack)
        runners = _best_few(figures[VALUE], max(self.width, 1))
        if len(runners) == 1 or figures[GOES_OUT, runners[0]]:
            return moves[runners[0]]
        return moves[self.race(view, moves, runners, figures[VALUE], figures[MARGIN])]

    def race(
        self, view: View, moves: Sequence[Move], runners: list[int], priors: Numbers, hoped: Numbers
    ) -> int:
        """The winner, of these places in `moves`. `hoped` has the margin behind each prior.

        A rollout gives only a margin, so each move keeps what playing to win adds to its own.
        """
        totals, margins = np.zeros(len(runners)), np.zeros(len(runners))
        squares, hunches = np.zeros((len(runners), len(runners))), np.zeros(len(runners))
        for runner in range(len(runners)):
            hunches[runner] = priors[runners[runner]]
        # Near a round's end rollouts tell more, so that is where most of them go.
        budget = min(self.rollouts // min(view.hand_sizes), _MOST_ROLLOUTS)
        racing, guesses = list(range(len(runners))), 0
        while True:
            racing = self.survivors(racing, hunches, totals, squares, guesses)
            batch = min(_BATCH, budget // len(racing))
            if len(racing) == 1 or batch <= 0:
                return runners[racing[0]]
            for _ in range(batch):
                position = view.sample()
                for runner in racing:
                    index = runners[runner]
                    later = position.after(moves[index]).play_until(view.turn + _TURNS)
                    margins[runner] = self.expected_margin(later) + priors[index] - hoped[index]
                for one in racing:
                    totals[one] += margins[one]
                    for other in racing:
                        gap = margins[one] - margins[other]
                        squares[one, other] += gap * gap
            guesses += batch
            budget -= batch * len(racing)

    def expected_margin(self, position: Position) -> float:
        """The round's, as `expert` would expect it in my seat. It is my move, unless it is over."""
        if position.to_move == NONE:
            return position.margin
        view = position.seen_by(0)
        best = self._best(view, view.moves, False)
        return float(self._figures(view, view.moves[best : best + 1], False, math.inf)[MARGIN, 0])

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
        return float(evidence / math.sqrt(trust + guesses / variance))


def _best_few(priors: Numbers, most: int) -> list[int]:
    """The places of the highest, in order, leaving out any move that was not valued."""
    places: list[int] = []
    for _ in range(most):
        best, highest = NONE, -math.inf
        for index in range(len(priors)):
            if priors[index] > highest and index not in places:
                best, highest = index, priors[index]
        if best == NONE:
            break
        places.append(best)
    return places

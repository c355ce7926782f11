"""What players do with each word. These figures describe, and do not show cause."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import WIN_PARTS, Array, Estimate, Sums, sum_terms
from mtsim.analysis.words.arrays import DealtWords, over_rounds
from mtsim.rules.ruleset import Rules

TARGET_HABITS = ("target_next", "target_fewest", "target_leader")
HABITS = ("played", "caught", "caught_cost", "plays", "turns_held", *TARGET_HABITS)
_MEANS = ("plays", "turns_held")


class Tally(NamedTuple):
    """The two sides of a ratio, by game, seat and word. For a target, `top` is in WIN_PARTS."""

    top: Array
    bottom: Array


class WordHabits:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        #: By habit and label: the fields of Sums, each by word.
        self._sums: dict[tuple[str, str], Array] = {}

    def add(self, hands: DealtWords, tallies: Mapping[str, Tally]) -> None:
        for habit, tally in tallies.items():
            for label, _, totals in hands.by_strategy(np.stack(tally, axis=2, dtype=float)):
                self._add((habit, label), sum_terms(*totals.transpose(1, 2, 0).copy()))

    def absorb(self, other: "WordHabits") -> None:
        for key, sums in other._sums.items():
            self._add(key, sums)

    def _add(self, key: tuple[str, str], sums: Array) -> None:
        self._sums[key] = self._sums.get(key, 0) + sums

    def estimate(self, habit: str, label: str, word: int) -> Estimate:
        terms = self._sums.get((habit, label))
        sums = Sums() if terms is None else Sums(*terms[:, word].tolist())
        if habit in _MEANS:
            mean = sums.mean()
            return mean._replace(low=max(mean.low, 0.0))
        if habit == "caught_cost":
            # A share of the most it could cost, as being caught can be too rare for a t interval.
            name = list(self._rules.words)[word]
            most = self._rules.count[name] * self._rules.points[name]
            return Estimate(*(most * end for end in sums.share()))
        return sums.scaled(WIN_PARTS if habit in TARGET_HABITS else 1).share()


def round_tallies(hands: DealtWords, rules: Rules) -> dict[str, Tally]:
    """The habits that the rounds table shows."""
    dealt, kept = hands.dealt_in_game, over_rounds(np.minimum(hands.dealt, hands.left))
    copies = np.array(list(rules.count.values()))
    return {
        "played": Tally(dealt - kept, dealt),
        "caught": Tally(over_rounds(np.sign(hands.left)), hands.rounds),
        "caught_cost": Tally(over_rounds(hands.left), hands.rounds * copies),
    }

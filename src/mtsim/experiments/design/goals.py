"""What a design must meet and should prefer, and how candidates rank by that."""

import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from scipy import special

from mtsim._util.errors import InputError, suggest
from mtsim._util.messages import counted, in_words
from mtsim._util.values import normal_name, plain_text, read_number
from mtsim.analysis.scorecard import MEASURES, Scorecard
from mtsim.analysis.stats.intervals import Estimate, Z

_CONDITION = re.compile(r"\s*([A-Za-z][\w -]*?)\s*(<=|>=|=<|=>|<|>|≤|≥)\s*(.+?)\s*(%?)\s*")
_SIGNS = {"=<": "<=", "=>": ">=", "≤": "<=", "≥": ">="}
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
#: Which end of an interval a ranking goes by: the worse for the goal, the estimate or the better.
CAUTIOUS, PLAIN, HOPEFUL = -1, 0, 1
_TINY = 1e-9


class Condition(NamedTuple):
    measure: str
    sign: str
    bound: float

    def __str__(self) -> str:
        return f"{self.measure}{self.sign}{self.bound:g}"

    @property
    def side(self) -> int:
        """1 if more is better, and else -1."""
        return 1 if ">" in self.sign else -1

    def is_met(self, card: Scorecard, outlook: int = PLAIN) -> bool:
        return bool(_TESTS[self.sign](_end(card[self.measure], self.side * outlook), self.bound))

    def shortfall(self, card: Scorecard, outlook: int) -> float:
        """How far it is missed, from 0 to 1. A measure with no value misses it wholly."""
        if self.is_met(card, outlook):
            return 0.0
        value = _end(card[self.measure], self.side * outlook)
        return (
            abs(value - self.bound) / (abs(value) + abs(self.bound) + _TINY) + _TINY
            if math.isfinite(value)
            else 1.0
        )

    def doubt(self, card: Scorecard) -> float:
        """Minus the logarithm of the chance that it is truly met."""
        value, low, high = card[self.measure]
        errors = self.side * (value - self.bound) / ((high - low) / (2 * Z) + _TINY)
        return -float(special.log_ndtr(errors)) if math.isfinite(errors) else 1.0


def _end(estimate: Estimate, side: int) -> float:
    """The estimate, or one end of its interval. An end that is unknown could be anything."""
    end = estimate.high if side > 0 else estimate.low if side < 0 else estimate.value
    return side * math.inf if side and math.isnan(end) else end


def read_measure(text: object) -> str:
    if (name := normal_name(str(text))) not in MEASURES:
        raise InputError(f"'{text}' is not a measure. {suggest(name, MEASURES)}")
    return name


def read_condition(text: object) -> Condition:
    found = _CONDITION.fullmatch(plain_text(str(text)))
    if not found:
        raise InputError(
            f"Cannot read '{text}' as a condition. Write a measure, <= or >=, and a number, and "
            "put it in quotes for the shell: 'minutes<=45'."
        )
    name, bound = read_measure(found[1]), read_number(f"The number in '{text}'", found[3])
    is_rate = MEASURES[name].form.endswith("%")
    if found[4] and not is_rate:
        raise InputError(f"{name} is not a share, so '{text}' takes no %.")
    if is_rate and not found[4] and abs(bound) > 1:
        raise InputError(f"{name} is a share, from 0 to 1. In '{text}', did you mean {found[3]}%?")
    return Condition(name, _SIGNS.get(found[2], found[2]), bound / 100 if found[4] else bound)


class Goal(NamedTuple):
    conditions: list[Condition]
    #: The measure to prefer by, if any, and 1 for the most of it or -1 for the least.
    preferred: str
    side: int

    @property
    def measures(self) -> list[str]:
        named = (*(each.measure for each in self.conditions), self.preferred)
        return [name for name in dict.fromkeys(named) if name]

    def missed(self, card: Scorecard, outlook: int = PLAIN) -> list[Condition]:
        return [each for each in self.conditions if not each.is_met(card, outlook)]

    def loss(self, card: Scorecard, outlook: int) -> float:
        """Lower is better. Rules that miss a condition come after all that do not."""
        if shortfall := sum(each.shortfall(card, outlook) for each in self.conditions):
            return math.pi + shortfall
        if not self.preferred:
            return math.atan(sum(each.doubt(card) for each in self.conditions))
        value = card[self.preferred].value
        return math.pi / 2 if math.isnan(value) else math.atan(-self.side * value)

    def ranked(self, cards: Sequence[Scorecard]) -> list[int]:
        """The cards' places, best first, taking turns among the three outlooks.

        Noise near a bound would otherwise keep only rules that just miss, or only dull safe ones.
        """
        orders = (
            sorted(range(len(cards)), key=[self.loss(card, outlook) for card in cards].__getitem__)
            for outlook in (PLAIN, CAUTIOUS, HOPEFUL)
        )
        return list(dict.fromkeys(place for trio in zip(*orders, strict=True) for place in trio))


def read_goal(want: str | Iterable[object], most: object, least: object) -> Goal:
    conditions = list(map(read_condition, [want] if isinstance(want, str) else want))
    if most and least:
        raise InputError("Give --most or --least, and not both. Make the other a --want.")
    if not (conditions or most or least):
        raise InputError("Say what to look for, as in --want 'minutes<=45' or --most skill.")
    return Goal(conditions, read_measure(most or least) if most or least else "", 1 if most else -1)


def verdict(best: Mapping[str, Any]) -> str:
    """A sentence on whether the best finalist meets the conditions, and what is in the way."""
    tried = counted(best["tried"], "rule set")
    if best["surely"]:
        return f"The best of {tried} tried meets every condition."
    if best["meets"]:
        return (
            f"The best of {tried} tried meets every condition, but one by less than its interval."
        )
    if never := best["never_met"].split():
        return f"None of {tried} tried meets {in_words(never, 'or')}. Loosen that, or vary more."
    return (
        f"In the way: {in_words(best['missed'].split())}. Some of {tried} tried meet each "
        "condition, but no finalist meets all of them on fresh games. Loosen that, or vary more."
    )

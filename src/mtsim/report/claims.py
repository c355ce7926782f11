"""What an interval allows a sentence to say, and what it says of the games behind it."""

import math
from typing import NamedTuple

from mtsim._util.limits import DEFAULT_MARGIN
from mtsim._util.messages import in_words
from mtsim.analysis.stats.intervals import Estimate
from mtsim.rules.files import differences
from mtsim.rules.ruleset import PRESETS, Rules
from mtsim.rules.switches import FOR_ALL_WORDS

#: A figure with more strategies than this could not be read. Its table has them all.
MOST_SHOWN = 16


def rules_name(rules: Rules, but: str = "") -> str:
    """What a page calls these rules. `but` has the keys that a sweep varies."""
    keys = [key for key in but.split(" & ") if key in rules.to_dict() | FOR_ALL_WORDS]
    if rules.name:
        return f"{rules.name}, otherwise" if keys else rules.name
    groups = tuple(key.removesuffix("all") for key in keys if key in FOR_ALL_WORDS)
    for name, preset in PRESETS.items():
        changed = differences(rules, preset)
        if all(key in keys or key.startswith(groups) for key in changed):
            return f"{name} rules otherwise" if keys else f"{name} rules"
    return "custom rules"


INTERVALS_NOTE = (
    "Par is what each seat would win if all played equally well. "
    "Brackets, bars and bands hold 95% intervals, with the game as the unit; a bar can be narrower "
    "than its dot. The sentences allow for all the comparisons on this page together, so they can "
    "be more cautious than one interval alone."
)
#: A page's 5% chance of a false claim is split evenly among this many topics, and each part among
#: that topic's intervals. A run's are win rates, head-to-head, words, seats and the opener. A
#: sweep's are its words, length, skill and luck, its winners, and its win rates and scores.
_TOPICS = 5
MOST_NAMED = 6
#: Unicode's isolates. They keep a right-to-left label from reordering its sentence.
NAME_START, NAME_END = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"


class Finding(NamedTuple):
    topic: str
    sentences: list[str]


def named(label: object) -> str:
    """A user's label for use in a sentence. The page sets it apart from the words around it."""
    return f"{NAME_START}{label}{NAME_END}"


def unnamed(sentence: str) -> str:
    """The sentence for a terminal, which sets no label apart."""
    return sentence.replace(NAME_START, "").replace(NAME_END, "")


def some_of(items: list[str]) -> str:
    if len(items) > MOST_NAMED:
        items = [*items[: MOST_NAMED - 1], f"{len(items) - MOST_NAMED + 1} others"]
    return in_words(items)


def scaled(estimate: Estimate, factor: float) -> Estimate:
    value, *ends = (each * factor for each in estimate)
    return Estimate(value, *sorted(ends))


def cautious(estimate: Estimate, among: int, games: float = math.inf) -> Estimate:
    """Wide enough to hold with all else on the page, as one of `among` in its topic."""
    return estimate.widened(_TOPICS * among, games)


def side_of(estimate: Estimate, reference: float, among: int, games: float = math.inf) -> int:
    """1 if it is clearly above the reference, -1 if clearly below, and else 0."""
    _, low, high = cautious(estimate, among, games)
    return (low > reference) - (high < reference)


def against_par(rate: Estimate, par: float, among: int) -> str:
    """The verdict on one of `among` win rates: above, below, level or unclear."""
    if side := side_of(rate, par, among):
        return "above" if side > 0 else "below"
    is_level = par - DEFAULT_MARGIN <= rate.low and rate.high <= par + DEFAULT_MARGIN
    return "level" if is_level else "unclear"


def close_rivals(rates: dict[str, Estimate], tables: int = 1) -> list[str]:
    """Those whom the first, and best, does not clearly beat, in one of so many `tables`."""
    best, *rivals = rates
    # Two strategies' rates mirror each other, so they pose only one question.
    among = tables * (len(rates) if len(rivals) > 1 else 1)
    floor = cautious(rates[best], among).low
    return [rival for rival in rivals if side_of(rates[rival], floor, among) >= 0]

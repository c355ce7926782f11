"""What an interval allows a sentence to say."""

from typing import Any

from scipy import special

from mtsim.analysis.intervals import ALPHA, Estimate, Z
from mtsim.messages import in_words

INTERVALS_NOTE = (
    "Brackets, bars and bands hold 95% intervals, with the game as the unit; a bar can be narrower "
    "than its dot. The sentences allow "
    "for the number of comparisons made, so they can be more cautious than one interval alone."
)
_MOST_NAMED = 6
#: Unicode's isolates. They keep a right-to-left label from reordering its sentence.
NAME_START, NAME_END = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"


def named(label: object) -> str:
    """A user's label for use in a sentence. The page sets it apart from the words around it."""
    return f"{NAME_START}{label}{NAME_END}"


def some_of(items: list[str]) -> str:
    if len(items) > _MOST_NAMED:
        items = [*items[: _MOST_NAMED - 1], f"{len(items) - _MOST_NAMED + 1} others"]
    return in_words(items)


def estimate_in(row: Any, name: str, prefix: str | None = None) -> Estimate:
    """From the fields `name`, `name_low` and `name_high`, or the ends of another prefix."""
    start = f"{name}_" if prefix is None else prefix
    return Estimate(float(row[name]), float(row[f"{start}low"]), float(row[f"{start}high"]))


def scaled(estimate: Estimate, factor: float) -> Estimate:
    value, *ends = (each * factor for each in estimate)
    return Estimate(value, *sorted(ends))


def widened(estimate: Estimate, among: int) -> Estimate:
    """An interval that holds together with `among` - 1 others, by Bonferroni's correction.

    Without it, one of twelve equal strategies would seem to stand out in nearly half of all runs.
    """
    value, low, high = estimate
    stretch = float(special.ndtri(1 - ALPHA / 2 / max(1, among))) / Z
    return Estimate(value, value - (value - low) * stretch, value + (high - value) * stretch)


def side_of(estimate: Estimate, reference: float, among: int) -> int:
    """1 if it is clearly above the reference, -1 if clearly below, and else 0."""
    _, low, high = widened(estimate, among)
    return (low > reference) - (high < reference)


def close_rivals(rates: dict[str, Estimate], tables: int = 1) -> list[str]:
    """Those whom the first, and best, does not clearly beat, in one of so many `tables`."""
    best, *rivals = rates
    # Two strategies' rates mirror each other, so they pose only one question.
    among = tables * (len(rates) if len(rivals) > 1 else 1)
    floor = widened(rates[best], among).low
    return [rival for rival in rivals if side_of(rates[rival], floor, among) >= 0]

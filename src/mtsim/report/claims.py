"""What an interval allows a sentence to say."""

from mtsim.analysis.intervals import Estimate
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


def scaled(estimate: Estimate, factor: float) -> Estimate:
    value, *ends = (each * factor for each in estimate)
    return Estimate(value, *sorted(ends))


def side_of(estimate: Estimate, reference: float, among: int) -> int:
    """1 if it is clearly above the reference, -1 if clearly below, and else 0."""
    _, low, high = estimate.widened(among)
    return (low > reference) - (high < reference)


def close_rivals(rates: dict[str, Estimate], tables: int = 1) -> list[str]:
    """Those whom the first, and best, does not clearly beat, in one of so many `tables`."""
    best, *rivals = rates
    # Two strategies' rates mirror each other, so they pose only one question.
    among = tables * (len(rates) if len(rivals) > 1 else 1)
    floor = rates[best].widened(among).low
    return [rival for rival in rivals if side_of(rates[rival], floor, among) >= 0]

"""Counts of whole numbers, gathered into bins of a round width."""

import itertools
from collections import Counter

import pandas as pd

_FEWEST_BINS, _MOST_BINS = 8, 60
_ROUND_STEPS = (1, 2, 5)


def binned(counts: Counter[tuple[str, int]], group: str, name: str) -> pd.DataFrame:
    """A row for every group and bin. A bin includes both NAME_from and NAME_to."""
    groups = sorted({each for each, _ in counts})
    lowest, highest = min(value for _, value in counts), max(value for _, value in counts)
    # More data can fill more bins without looking ragged.
    wanted = min(_MOST_BINS, _FEWEST_BINS + (counts.total() / len(groups)) ** 0.5)
    widths = (step * 10**power for power in itertools.count() for step in _ROUND_STEPS)
    width = next(each for each in widths if each * wanted > highest - lowest)
    totals: Counter[tuple[str, int]] = Counter()
    for (each, value), count in counts.items():
        totals[each, value - value % width] += count
    starts = range(lowest - lowest % width, highest + 1, width)
    rows = [(each, at, at + width - 1, totals[each, at]) for each in groups for at in starts]
    return pd.DataFrame(rows, columns=[group, f"{name}_from", f"{name}_to", "count"])

"""Where a curve of estimates falls to zero."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from mtsim._util.messages import interval
from mtsim.analysis.stats.intervals import UNKNOWN, Estimate

#: A place is given to about this many figures.
_FIGURES = 3


def zero_crossing(curve: Mapping[float, Estimate]) -> Estimate:
    """Going from the curve's higher end: where it first falls to zero, if either side is clear.

    Straight lines join the estimates, and their ends. The interval has the places at which the band
    between those ends holds zero, so it is valid however the estimates are correlated. An end that
    lies beyond the curve is NaN.
    """
    places = sorted(place for place, each in curve.items() if not math.isnan(each.low))
    is_rising = bool(places) and curve[places[0]].value < curve[places[-1]].value
    ordered = places[::-1] if is_rising else places
    onward = list(itertools.dropwhile(lambda place: curve[place].low <= 0, ordered)) or ordered
    if not onward:
        return UNKNOWN
    lines = zip(*(curve[place] for place in onward), strict=True)
    place, near, far = (_first_zero(onward, heights) for heights in lines)
    if math.isnan(place) or (math.isnan(near) and math.isnan(far)):
        return UNKNOWN
    return Estimate(place, far, near) if is_rising else Estimate(place, near, far)


def limit_text(key: str, curve: Mapping[float, Estimate], zero: Estimate) -> str:
    """Where the curve is below zero, as in `above points.wild = 412 (380 to 455)`.

    If every setting is a whole number, so is the limit: the last at which it is above zero.
    """
    places = sorted(place for place, each in curve.items() if not math.isnan(each.value))
    is_rising = curve[places[0]].value < curve[places[-1]].value
    side, whole = ("below", np.ceil) if is_rising else ("above", np.floor)
    if all(isinstance(place, int) for place in places):
        return f"{side} {key} = {crossing_text(Estimate(*whole(zero).tolist()), ',.0f')}"
    return f"{side} {key} = {crossing_text(zero)}"


def crossing_text(zero: Estimate, form: str = "") -> str:
    """`412 (380 to 455)` or, if the curve ends too soon, `412 (380 or more)`."""
    form = form or f",.{max(0, _FIGURES - 1 - math.floor(math.log10(abs(zero.value) or 1)))}f"
    if not math.isnan(zero.high - zero.low):
        return interval(*zero, form)
    end, more = (zero.high, "less") if math.isnan(zero.low) else (zero.low, "more")
    return f"{zero.value:{form}} ({end:{form}} or {more})"


def _first_zero(places: Sequence[float], heights: Sequence[float]) -> float:
    for (start, above), (stop, below) in itertools.pairwise(zip(places, heights, strict=True)):
        if above > 0 >= below:
            return start + (stop - start) * above / (above - below)
    return math.nan

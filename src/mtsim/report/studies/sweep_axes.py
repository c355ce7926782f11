"""A sweep's values along the x axis, and series of estimates over them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from mtsim.base.messages import as_text
from mtsim.report.drawing import lettering, marks
from mtsim.report.drawing.canvas import Canvas
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_measures import Reading, each_value, is_numeric

#: How much of the x axis each series' dot is moved aside, so that none hides another.
_NUDGE = 0.016
#: The most of the smallest gap between values that one value's dots may cover.
_MOST_OF_A_GAP = 0.25
_MOST_VALUES_NAMED, _KEY_LETTERS, _LEVEL_LETTERS_AN_INCH = 8, 36, 8
_VALUE_LETTERS = 24
#: A plot's height, for several series and for one.
TALL_INCHES, LOW_INCHES = 3.2, 2.0

Series = tuple[list[Reading], dict[str, Any]]


def plot_series(
    canvas: Canvas, sweep: StudySubject, series: list[Series], y_label: str
) -> dict[Any, float]:
    """Each is its readings and its look. Gives each value's place on the x axis."""
    places = _scale(canvas, sweep, len(series), y_label)
    gap, span = _gap_and_span(list(places.values()))
    spread = min(_NUDGE * len(series) * span, _MOST_OF_A_GAP * gap)
    line = "-" if is_numeric(sweep) else ""  # nothing lies between two options
    for (readings, look), offset in zip(series, marks.offsets(len(series), spread), strict=True):
        ordered = sorted(readings, key=lambda each: places[each.setting])
        at = [places[each.setting] + offset for each in ordered]
        levels = pd.DataFrame([each.level for each in ordered])
        style: dict[str, Any] = {"ls": line, "linewidth": 1} | look
        canvas.points(at, levels, **style)
    return places


def _gap_and_span(places: list[float]) -> tuple[float, float]:
    """Between the two closest places, and between the two farthest."""
    return min(np.diff(sorted(places)), default=1), np.ptp(places) or 1


def _scale(canvas: Canvas, sweep: StudySubject, series: int, y_label: str) -> dict[Any, float]:
    values, ax = each_value(sweep)["value"], canvas.ax
    places = list(values if is_numeric(sweep) else range(len(values)))
    gap, span = _gap_and_span(places)
    if gap * _MOST_VALUES_NAMED >= span or not is_numeric(sweep):
        names = [_drawn(canvas, as_text(value), _VALUE_LETTERS) for value in values]
        is_crowded = max(map(len, names)) * len(names) > canvas.width * _LEVEL_LETTERS_AN_INCH
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
        ax.set_xticks(places, names, **slant, **canvas.plain)
    else:
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=values.dtype.kind == "i"))
    margin = span * (0.06 + _NUDGE * series / 2)
    ax.set_xlim(min(places) - margin, max(places) + margin)
    canvas.grid("y")
    canvas.label_axes(f"Value of {_drawn(canvas, sweep.swept_key, _KEY_LETTERS)}", y_label)
    return dict(zip(values, places, strict=True))


def _drawn(canvas: Canvas, text: str, letters: int) -> str:
    return canvas.drawable(lettering.shortened(text, letters))

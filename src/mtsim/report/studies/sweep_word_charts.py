"""The figures of the words in a sweep."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from mtsim.analysis.words.notes import DRAWN_MEANING
from mtsim.report.drawing import palette
from mtsim.report.drawing.canvas import Canvas
from mtsim.report.drawing.charts import Chart
from mtsim.report.studies import sweep_measures as measures
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_axes import TALL_INCHES, plot_series
from mtsim.report.studies.sweep_measures import Measure, no_rounds
from mtsim.rules.tiles import WORD_NAMES


def _words(measure: Measure, y_label: str) -> Callable[[Canvas, StudySubject], None]:
    def plot(canvas: Canvas, sweep: StudySubject) -> None:
        readings, focus = measures.by_word(sweep, measure), measures.swept_word(sweep)
        looks = {word: _look_of(word, word == focus) for word in readings}
        order = [word for word in readings if word != focus]
        if focus in readings:  # in the middle, where its dots are not moved aside
            order.insert(len(order) // 2, focus)
        plot_series(canvas, sweep, [(readings[word], looks[word]) for word in order], y_label)
        keys: list[tuple[Artist, str]] = [
            (Line2D([], [], **look), word.title()) for word, look in looks.items()
        ]
        keys.append((canvas.reference(0), "a numbered tile"))
        if measure is measures.DEALT and focus in readings:
            keys += _mark_break_even(canvas, sweep, focus)
        canvas.height = TALL_INCHES
        canvas.legend(keys)

    return plot


def _mark_break_even(canvas: Canvas, sweep: StudySubject, word: str) -> list[tuple[Artist, str]]:
    zero = measures.break_even(sweep, word)
    if math.isnan(zero.high - zero.low):
        return []
    colour = _look_of(word, is_swept=True)["color"]
    band = canvas.ax.axvspan(zero.low, zero.high, color=colour, alpha=0.15, linewidth=0)
    return [(band, f"{word.title()} breaks even")]


def _look_of(word: str, is_swept: bool) -> dict[str, Any]:
    place = WORD_NAMES.index(word)
    look = {"color": palette.colour_of(place), "marker": palette.marker_of(place)}
    return look | ({"linewidth": 2.5, "zorder": 4} if is_swept else {"markersize": 4})


def _word_columns(pattern: str) -> Callable[[StudySubject], pd.DataFrame]:
    kept = f"^(setting|strategy|word|{pattern})"
    return lambda sweep: pd.DataFrame(sweep.word_rows).filter(regex=kept)


def _no_words(sweep: StudySubject) -> str:
    if reason := no_rounds(sweep) or ("" if sweep.runs else measures.RUNS_DELETED):
        return reason
    if not sweep.word_rows:
        return "These rules have no word dominoes."
    return "" if measures.by_word(sweep, measures.DEALT) else measures.TOO_FEW


def _none_drawn(sweep: StudySubject) -> str:
    if reason := _no_words(sweep):
        return reason
    if not all(run.has("turns") for run in sweep.runs.values()):
        return "This needs --log turns, and the sweep was stored with --log rounds."
    return "" if measures.by_word(sweep, measures.DRAWN) else measures.TOO_FEW


WORDS = Chart(
    "sweep_words",
    "What each word is worth at each value",
    "Above the dashed line, being dealt the word is better than being dealt a numbered tile. Every "
    "seat counts alike here; the data has each strategy's own values too.",
    _words(measures.DEALT, "Gain from being dealt it (points a round)"),
    _word_columns("value|low|high|break_even|note"),
    _no_words,
    by_strategy=False,
)
WORDS_DRAWN = Chart(
    "sweep_words_drawn",
    "What each word is worth when drawn",
    f"A word's value when dealt is the points that it gains in a round. {DRAWN_MEANING}",
    _words(measures.DRAWN, "Gain from drawing it (points a round)"),
    _word_columns("drawn"),
    _none_drawn,
    by_strategy=False,
)

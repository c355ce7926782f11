"""The figures of a sweep."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from mtsim.base.messages import as_text
from mtsim.report.drawing import lettering, marks, palette
from mtsim.report.drawing.canvas import Canvas
from mtsim.report.drawing.charts import Chart
from mtsim.report.studies.study_subject import StudySubject

_WIN_RATE, _SCORE = ["win_rate", "low", "high"], ["mean_score", "score_low", "score_high"]
_CHANGES = ("win_rate_change", "score_change", "turns_change", "blocked_change")
SWEEP_COLUMNS = (
    *("key", "value", "strategy", "games", "par", *_WIN_RATE, *_SCORE),
    *(column for name in ("turns", "blocked", *_CHANGES) for column in marks.with_ends(name)),
)
#: How much of the x axis each strategy's dot is moved aside, so that none hides another.
_NUDGE = 0.016
#: The most of the smallest gap between values that one value's dots may cover.
_MOST_OF_A_GAP = 0.25
_MOST_VALUES_NAMED, _KEY_LETTERS, _LEVEL_LETTERS_AN_INCH = 8, 36, 8


def each_value(sweep: StudySubject) -> pd.DataFrame:
    return sweep.results.drop_duplicates("value")


def _gap_and_span(places: list[float]) -> tuple[float, float]:
    """Between the two closest places, and between the two farthest."""
    return min(np.diff(sorted(places)), default=1), np.ptp(places) or 1


def _scale(canvas: Canvas, sweep: StudySubject, y_label: str) -> dict[Any, float]:
    """Lay out the x axis, and give each value's place on it."""
    values, ax = each_value(sweep)["value"], canvas.ax
    is_numeric = values.dtype.kind in "if"
    places = list(values if is_numeric else range(len(values)))
    gap, span = _gap_and_span(places)
    if gap * _MOST_VALUES_NAMED >= span or not is_numeric:
        names = [as_text(value) for value in values]
        is_crowded = max(map(len, names)) * len(names) > canvas.width * _LEVEL_LETTERS_AN_INCH
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
        ax.set_xticks(places, names, **slant, **canvas.plain)
    else:
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=values.dtype.kind == "i"))
    margin = span * (0.06 + _NUDGE * len(sweep.shown) / 2)
    ax.set_xlim(min(places) - margin, max(places) + margin)
    canvas.grid("y")
    key = canvas.drawable(lettering.shortened(sweep.swept_key, _KEY_LETTERS))
    canvas.label_axes(f"Value of {key}", y_label)
    return dict(zip(values, places, strict=True))


def _series(canvas: Canvas, rows: pd.DataFrame, at: Any, estimate: list[str], **look: Any) -> None:
    order = np.argsort(at.to_numpy())
    line = "-" if rows["value"].dtype.kind in "if" else ""  # nothing lies between two options
    canvas.points(at.iloc[order], rows[estimate].iloc[order], ls=line, linewidth=1, **look)


def _by_strategy(
    canvas: Canvas, sweep: StudySubject, estimate: list[str], y_label: str
) -> dict[Any, float]:
    places, count = _scale(canvas, sweep, y_label), len(sweep.shown)
    gap, span = _gap_and_span(list(places.values()))
    spread = min(_NUDGE * count * span, _MOST_OF_A_GAP * gap)
    for strategy, offset in zip(sweep.shown, marks.offsets(count, spread), strict=True):
        rows = sweep.results[sweep.results["strategy"] == strategy]
        _series(canvas, rows, rows["value"].map(places) + offset, estimate, **canvas.look(strategy))
    canvas.height = 3.2
    return places


def _win_rates(canvas: Canvas, sweep: StudySubject) -> None:
    places = _by_strategy(canvas, sweep, _WIN_RATE, "Games won, per seat (%)")
    pars = each_value(sweep).sort_values("par")
    par = canvas.reference(pars["par"].iloc[0])
    if pars["par"].nunique() > 1:
        par.set(data=(pars["value"].map(places), pars["par"]), transform=canvas.ax.transData)
    canvas.ax.set_ylim(bottom=0)
    marks.as_percent(canvas, "y")
    canvas.legend([*canvas.strategy_keys(sweep.shown), (par, "par")])


def _scores(canvas: Canvas, sweep: StudySubject) -> None:
    _by_strategy(canvas, sweep, _SCORE, "Mean final score (points; lower is better)")
    canvas.legend(canvas.strategy_keys(sweep.shown))


def _of_the_game(name: str, y_label: str) -> Callable[[Canvas, StudySubject], None]:
    def plot(canvas: Canvas, sweep: StudySubject) -> None:
        rows = each_value(sweep)
        at = rows["value"].map(_scale(canvas, sweep, y_label))
        _series(canvas, rows, at, marks.with_ends(name), color=palette.NEUTRAL)
        if name == "blocked":
            canvas.ax.set_ylim(bottom=0)
            marks.as_percent(canvas, "y")

    return plot


def _game_table(sweep: StudySubject) -> pd.DataFrame:
    return each_value(sweep).filter(regex="^(key|value|turns|blocked)")


def no_rounds(sweep: StudySubject) -> str:
    needs = "This needs --log rounds, and the sweep was stored with --log games."
    return needs if sweep.results["turns"].isna().all() else ""


_PAIRED = (
    "Every value is played from one seed and compared game by game, so the findings can see a "
    "change even where two bars overlap."
)
WIN_RATES = Chart("sweep", "Win rates at each value", _PAIRED, _win_rates, attrgetter("results"))
SCORES = Chart(
    "sweep_scores",
    "Mean scores at each value",
    "Dots at one value are moved a little apart, where the next value leaves room.",
    _scores,
    lambda sweep: sweep.results.filter(regex="^(key|value|strategy|games)$|score"),
)
LENGTHS = Chart(
    "sweep_lengths",
    "Game length at each value",
    "A skipped turn counts as a turn.",
    _of_the_game("turns", "Mean length of a game (turns)"),
    _game_table,
    no_rounds,
    by_strategy=False,
)
BLOCKED_ROUNDS = Chart(
    "sweep_blocked",
    "Blocked rounds at each value",
    "In a blocked round, nobody goes out.",
    _of_the_game("blocked", "Rounds blocked (%)"),
    _game_table,
    no_rounds,
    by_strategy=False,
)
SWEEP_SECTIONS = {"Strategies": [WIN_RATES, SCORES], "The game": [LENGTHS, BLOCKED_ROUNDS]}

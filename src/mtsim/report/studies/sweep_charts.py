"""The figures of a sweep."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import pandas as pd

from mtsim.report.drawing import marks, palette
from mtsim.report.drawing.canvas import TEXT_SIZE, Canvas
from mtsim.report.drawing.charts import Chart
from mtsim.report.studies import sweep_measures as measures
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_axes import LOW_INCHES, TALL_INCHES, plot_series
from mtsim.report.studies.sweep_measures import Measure, each_value, no_rounds, one_strategy
from mtsim.report.studies.sweep_word_charts import WORDS, WORDS_DRAWN

_CHANGES = ("win_rate_change", "score_change", "turns_change", "blocked_change")
SWEEP_COLUMNS = (
    *("key", "value", "run", "strategy", "games", "par"),
    *("win_rate", "low", "high", "mean_score", "score_low", "score_high"),
    *(column for name in ("turns", "blocked", *_CHANGES) for column in marks.with_ends(name)),
)

_Plot = Callable[[Canvas, StudySubject], None]


def _by_strategy(
    canvas: Canvas, sweep: StudySubject, measure: Measure, y_label: str
) -> dict[Any, float]:
    canvas.height = TALL_INCHES
    readings = measures.by_strategy(sweep, measure)
    series = [(readings[label], canvas.look(label)) for label in sweep.shown]
    return plot_series(canvas, sweep, series, y_label)


def _win_rates(canvas: Canvas, sweep: StudySubject) -> None:
    places = _by_strategy(canvas, sweep, measures.WIN_RATE, "Games won, per seat (%)")
    pars = each_value(sweep).sort_values("par")
    par = canvas.reference(pars["par"].iloc[0])
    if pars["par"].nunique() > 1:
        par.set(data=(pars["value"].map(places), pars["par"]), transform=canvas.ax.transData)
    canvas.ax.set_ylim(bottom=0)
    marks.as_percent(canvas, "y")
    canvas.legend([*canvas.strategy_keys(sweep.shown), (par, "par")])


def _scores(canvas: Canvas, sweep: StudySubject) -> None:
    measure = measures.score_measure(sweep)
    name = "Mean final score" if measure is measures.FINAL_SCORE else "Mean score in a round"
    _by_strategy(canvas, sweep, measure, f"{name} (points; lower is better)")
    canvas.legend(canvas.strategy_keys(sweep.shown))


def _of_the_game(measure: Measure, y_label: str) -> _Plot:
    def plot(canvas: Canvas, sweep: StudySubject) -> None:
        readings = measures.of_the_game(sweep, measure)
        plot_series(canvas, sweep, [(readings, {"color": palette.NEUTRAL})], y_label)
        canvas.height = LOW_INCHES
        # From zero, so that a small change looks small.
        canvas.ax.update_datalim([(0, 0)], updatex=False)
        canvas.ax.autoscale(axis="y")
        canvas.ax.set_ylim(bottom=0)
        if measure.is_rate:
            marks.as_percent(canvas, "y")

    return plot


def _lengths(canvas: Canvas, sweep: StudySubject) -> None:
    _of_the_game(measures.TURNS, "Turns in a game")(canvas, sweep)
    pace = sweep.results["minutes"] / sweep.results["turns"]
    if math.isclose(each := pace.min(), pace.max()):
        scale = (lambda turns: turns * each, lambda minutes: minutes / each)
        right = canvas.ax.secondary_yaxis("right", functions=scale)
        right.set_ylabel("Minutes", fontsize=TEXT_SIZE, color=palette.SOFT_INK)
        right.tick_params(color=palette.PALE_NEUTRAL, labelcolor=palette.INK, labelsize=TEXT_SIZE)
        right.spines["right"].set_color(palette.PALE_NEUTRAL)


def _columns(pattern: str) -> Callable[[StudySubject], pd.DataFrame]:
    return lambda sweep: each_value(sweep).filter(regex=f"^(key|value|{pattern})")


def _no_luck(sweep: StudySubject) -> str:
    if measures.of_the_game(sweep, measures.LUCK):
        return ""
    return measures.TOO_FEW if sweep.runs else measures.RUNS_DELETED


def _no_skill(sweep: StudySubject) -> str:
    advice = " Skill shows only between two that differ, such as expert and greedy."
    return measures.ONE_STRATEGY + advice if one_strategy(sweep) else _no_luck(sweep)


LENGTHS = Chart(
    "sweep_lengths",
    "Game length at each value",
    "A skipped turn counts as a turn, and each takes the rules' seconds_per_turn.",
    _lengths,
    _columns("turns|blocked|minutes"),
    no_rounds,
    by_strategy=False,
)
BLOCKED_ROUNDS = Chart(
    "sweep_blocked",
    "Blocked rounds at each value",
    "In a blocked round, nobody goes out.",
    _of_the_game(measures.BLOCKED, "Rounds blocked (%)"),
    _columns("turns|blocked"),
    no_rounds,
    by_strategy=False,
)
SKILL = Chart(
    "sweep_skill",
    "How much of the result is skill",
    "A player's result is their margin over a game: the mean of the opponents' scores less their "
    "own. This is the share of its variance that who is playing explains. The rest is luck.",
    _of_the_game(measures.SKILL, "Skill's share (%)"),
    _columns("skill"),
    _no_skill,
    by_strategy=False,
)
LUCK = Chart(
    "sweep_luck",
    "How far luck swings a result",
    "How far a player's final score, against the mean of the opponents', typically lies from what "
    "their strategy would lead one to expect. It is a standard deviation.",
    _of_the_game(measures.LUCK, "Points in a game"),
    _columns("luck"),
    _no_luck,
    by_strategy=False,
)
WIN_RATES = Chart(
    "sweep",
    "Win rates at each value",
    "Every value is played from one seed and compared game by game, so the findings can see a "
    "change even where two bars overlap.",
    _win_rates,
    attrgetter("results"),
    says_nothing=one_strategy,
)
SCORES = Chart(
    "sweep_scores",
    "Mean scores at each value",
    "Dots at one value are moved a little apart, where the next value leaves room.",
    _scores,
    lambda sweep: sweep.results.filter(regex="^(key|value|strategy|games)$|score"),
)
SWEEP_SECTIONS = {
    "The words": [WORDS, WORDS_DRAWN],
    "The game": [LENGTHS, BLOCKED_ROUNDS, SKILL, LUCK],
    "Strategies": [WIN_RATES, SCORES],
}

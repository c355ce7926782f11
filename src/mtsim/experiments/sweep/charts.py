"""The figures of a sweep."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mtsim._util.messages import as_text
from mtsim.analysis.patterns import seat_win_rates
from mtsim.analysis.stats.intervals import UNKNOWN, Estimate, estimate_in
from mtsim.analysis.words.notes import DRAWN_MEANING
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep import measures
from mtsim.experiments.sweep.measures import Measure, Reading, each_value, is_numeric, one_strategy
from mtsim.report import drawing, palette
from mtsim.report.charts import FEW_DOTS, Section
from mtsim.report.drawing import TEXT_SIZE, Canvas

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
    """Plot each series of readings in its look. Returns each value's place on the x axis."""
    places = _scale(canvas, sweep, len(series), y_label)
    gap, span = _gap_and_span(list(places.values()))
    spread = min(_NUDGE * len(series) * span, _MOST_OF_A_GAP * gap)
    line = "-" if is_numeric(sweep) else ""  # nothing lies between two options
    for (readings, look), offset in zip(series, drawing.offsets(len(series), spread), strict=True):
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
    return canvas.drawable(drawing.shortened(text, letters))


def _words(canvas: Canvas, sweep: StudySubject, measure: Measure, y_label: str) -> None:
    readings, focus = measures.by_word(sweep, measure), measures.swept_word(sweep)
    looks = {word: _look_of(sweep, word, word == focus) for word in readings}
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


def _mark_break_even(canvas: Canvas, sweep: StudySubject, word: str) -> list[tuple[Artist, str]]:
    zero = measures.break_even(sweep, word)
    if math.isnan(zero.high - zero.low):
        return []
    colour = _look_of(sweep, word, is_swept=True)["color"]
    band = canvas.ax.axvspan(zero.low, zero.high, color=colour, alpha=0.15, linewidth=0)
    return [(band, f"{word.title()} breaks even")]


def _look_of(sweep: StudySubject, word: str, is_swept: bool) -> dict[str, Any]:
    place = list(dict.fromkeys(row["word"] for row in sweep.word_rows)).index(word)
    look = {"color": palette.colour_of(place), "marker": palette.marker_of(place)}
    return look | ({"linewidth": 2.5, "zorder": 4} if is_swept else {"markersize": 4})


def _word_columns(pattern: str) -> Callable[[StudySubject], pd.DataFrame]:
    kept = f"^(setting|strategy|word|{pattern})"
    return lambda sweep: pd.DataFrame(sweep.word_rows).filter(regex=kept)


def _no_words(sweep: StudySubject) -> str:
    if not sweep.runs:
        return measures.RUNS_DELETED
    if not sweep.word_rows:
        return "These rules have no word dominoes."
    return "" if measures.by_word(sweep, measures.DEALT) else measures.TOO_FEW


def _none_drawn(sweep: StudySubject) -> str:
    if reason := _no_words(sweep):
        return reason
    return "" if measures.by_word(sweep, measures.DRAWN) else measures.TOO_FEW


_CHANGES = ("win_rate_change", "score_change", "turns_change", "blocked_change")
SWEEP_COLUMNS = (
    *("key", "value", "run", "strategy", "games", "par"),
    *("win_rate", "low", "high", "mean_score", "score_low", "score_high"),
    *(column for name in ("turns", "blocked", *_CHANGES) for column in drawing.with_ends(name)),
)


def _by_strategy(
    canvas: Canvas, sweep: StudySubject, measure: Measure, y_label: str
) -> dict[Any, float]:
    canvas.height = TALL_INCHES
    readings = measures.by_strategy(sweep, measure)
    series = [(readings[label], canvas.look(label)) for label in sweep.shown]
    return plot_series(canvas, sweep, series, y_label)


def _of_the_game(canvas: Canvas, sweep: StudySubject, measure: Measure, y_label: str) -> None:
    readings = measures.of_the_game(sweep, measure)
    plot_series(canvas, sweep, [(readings, {"color": palette.NEUTRAL})], y_label)
    canvas.height = LOW_INCHES
    # From zero, so that a small change looks small.
    canvas.ax.update_datalim([(0, 0)], updatex=False)
    canvas.ax.autoscale(axis="y")
    canvas.ax.set_ylim(bottom=0)
    if measure.is_rate:
        drawing.as_percent(canvas, "y")


def _columns(pattern: str) -> Callable[[StudySubject], pd.DataFrame]:
    return lambda sweep: each_value(sweep).filter(regex=f"^(key|value|{pattern})")


def _no_luck(sweep: StudySubject) -> str:
    if measures.of_the_game(sweep, measures.LUCK):
        return ""
    return measures.TOO_FEW if sweep.runs else measures.RUNS_DELETED


def _no_skill(sweep: StudySubject) -> str:
    advice = " Skill shows only between two that differ, such as expert and greedy."
    return measures.ONE_STRATEGY + advice if one_strategy(sweep) else _no_luck(sweep)


def _has_editions(sweep: StudySubject) -> str:
    return "The scorecards have this." if sweep.editions else ""


def _two_values(sweep: StudySubject) -> str:
    return "There are too few values." if len(sweep.settings) <= FEW_DOTS else _has_editions(sweep)


WORD_SECTION = Section[StudySubject]("The words", by_strategy=False, says_nothing=_has_editions)
GAME_SECTION = Section[StudySubject]("The game", by_strategy=False, says_nothing=_two_values)
STRATEGY_SECTION = Section[StudySubject]("Strategies")
SWEEP_SECTIONS = [WORD_SECTION, GAME_SECTION, STRATEGY_SECTION]


@WORD_SECTION.chart(
    _word_columns("value|low|high|break_even|note"),
    "What each word is worth at each value",
    "Above the dashed line, being dealt the word is better than being dealt a numbered tile. Every "
    "seat counts alike here; the data has each strategy's own values too.",
    _no_words,
    log="rounds",
)
def draw_sweep_words(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    _words(canvas, sweep, measures.DEALT, "Gain from being dealt it (points a round)")


@WORD_SECTION.chart(
    _word_columns("drawn"),
    "What each word is worth when drawn",
    f"A word's value when dealt is the points that it gains in a round. {DRAWN_MEANING}",
    _none_drawn,
    log="turns",
)
def draw_sweep_words_drawn(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    _words(canvas, sweep, measures.DRAWN, "Gain from drawing it (points a round)")


@GAME_SECTION.chart(
    _columns("turns|blocked|minutes"),
    "Game length at each value",
    "A skipped turn counts as a turn, and each takes the rules' seconds_per_turn.",
    log="rounds",
)
def draw_sweep_lengths(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    _of_the_game(canvas, sweep, measures.TURNS, "Turns in a game")
    pace = sweep.results["minutes"] / sweep.results["turns"]
    if math.isclose(each := pace.min(), pace.max()):
        scale = (lambda turns: turns * each, lambda minutes: minutes / each)
        right = canvas.ax.secondary_yaxis("right", functions=scale)
        right.set_ylabel("Minutes", fontsize=TEXT_SIZE, color=palette.SOFT_INK)
        right.tick_params(color=palette.PALE_NEUTRAL, labelcolor=palette.INK, labelsize=TEXT_SIZE)
        right.spines["right"].set_color(palette.PALE_NEUTRAL)


@GAME_SECTION.chart(
    _columns("turns|blocked"),
    "Blocked rounds at each value",
    "In a blocked round, nobody goes out.",
    log="rounds",
)
def draw_sweep_blocked(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    _of_the_game(canvas, sweep, measures.BLOCKED, "Rounds blocked (%)")


@GAME_SECTION.chart(
    _columns("skill"),
    "How much of the result is skill",
    "A player's result is their margin over a game: the mean of the opponents' scores less their "
    "own. This is the share of its variance that who is playing explains. The rest is luck.",
    _no_skill,
)
def draw_sweep_skill(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    _of_the_game(canvas, sweep, measures.SKILL, "Skill's share (%)")


@GAME_SECTION.chart(
    _columns("luck"),
    "How far luck swings a result",
    "How far a player's final score, against the mean of the opponents', typically lies from what "
    "their strategy would lead one to expect. It is a standard deviation.",
    _no_luck,
)
def draw_sweep_luck(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    _of_the_game(canvas, sweep, measures.LUCK, "Points in a game")


def _seat_rates(sweep: StudySubject) -> pd.DataFrame:
    tables = (seat_win_rates(run).assign(setting=value) for value, run in sweep.runs.items())
    return pd.concat(tables, ignore_index=True)


@GAME_SECTION.chart(
    _seat_rates,
    "Each seat's win rate at each value",
    "Seats count clockwise from round 1's first. Strategies are seated at random, so any real gap "
    "from par is the seat's doing.",
    lambda sweep: "" if sweep.runs else measures.RUNS_DELETED,
)
def draw_sweep_seats(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    series, keys = [], []
    for seat, rows in enumerate(rows for _, rows in table.groupby("seat")):
        look = {"color": palette.colour_of(seat), "marker": palette.marker_of(seat)}
        readings = [
            Reading(
                row["setting"],
                Estimate(*(n - row["par"] for n in estimate_in(row, "win_rate"))),
                UNKNOWN,
                row["games"],
            )
            for row in rows.to_dict("records")
        ]
        series.append((readings, look))
        keys.append((Line2D([], [], **look), f"seat {seat}"))  # type: ignore[arg-type]
    plot_series(canvas, sweep, series, "Win rate less par")
    drawing.as_percent(canvas, "y")
    canvas.legend([*keys, (canvas.reference(0), "par")])


@STRATEGY_SECTION.chart(
    attrgetter("results"),
    "Win rates at each value",
    "Every value is played from one seed and compared game by game, so the findings can see a "
    "change even where two bars overlap.",
    says_nothing=one_strategy,
)
def draw_sweep(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    places = _by_strategy(canvas, sweep, measures.WIN_RATE, "Games won, per seat (%)")
    pars = each_value(sweep).sort_values("par")
    par = canvas.reference(pars["par"].iloc[0])
    if pars["par"].nunique() > 1:
        par.set(data=(pars["value"].map(places), pars["par"]), transform=canvas.ax.transData)
    canvas.ax.set_ylim(bottom=0)
    drawing.as_percent(canvas, "y")
    canvas.legend([*canvas.strategy_keys(sweep.shown), (par, "par")])


@STRATEGY_SECTION.chart(
    lambda sweep: sweep.results.filter(regex="^(key|value|strategy|games)$|score"),
    "Mean scores at each value",
    "Dots at one value are moved a little apart, where the next value leaves room.",
    says_nothing=lambda sweep: _has_editions(sweep) or (one_strategy(sweep) and _two_values(sweep)),
)
def draw_sweep_scores(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame) -> None:
    measure = measures.score_measure(sweep)
    name = "Mean final score" if measure is measures.FINAL_SCORE else "Mean score in a round"
    _by_strategy(canvas, sweep, measure, f"{name} (points; lower is better)")
    canvas.legend(canvas.strategy_keys(sweep.shown))

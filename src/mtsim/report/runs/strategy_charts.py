"""Figures that set a run's strategies against each other."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from mtsim.analysis.patterns import final_scores, within_rounds
from mtsim.analysis.stats.intervals import Estimate
from mtsim.analysis.win_rates import win_rates
from mtsim.report.drawing import lettering, marks, palette
from mtsim.report.drawing.canvas import SMALL_SIZE, WIDE, Canvas
from mtsim.report.pages.claims import side_of
from mtsim.report.runs.run_subject import RunSubject
from mtsim.report.runs.section import RunSection

_ROW_INCHES, _RIDGE_INCHES, _CELL_INCHES = 0.38, 0.55, 0.44
_RIDGE_HEIGHT = 0.75
_EVEN = 0.5
_BEHIND_TO_AHEAD = LinearSegmentedColormap.from_list("ahead", ["#dba56b", "#ffffff", "#9d94c9"])
#: Up to this many strategies, names fit under the columns and cells have room for decimals.
_ROOMY_GRID = 3
_GRID_NAMES_INCHES = 2.2


STRATEGY_SECTION = RunSection(by_strategy=True)


def _no_rival(run: RunSubject) -> str:
    return "Only one strategy played." if len(run.ranking) == 1 else ""


@STRATEGY_SECTION.chart(
    win_rates,
    "games",
    "Win rates against par",
    "Par is what each seat would win if all were equally strong. A tie shares the win.",
    says_nothing=_no_rival,
)
def draw_win_rates(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    canvas.rows(canvas.names(run.shown, lettering.folded), _ROW_INCHES)
    rates = run.ranking[["win_rate", "low", "high"]]
    for row, strategy in enumerate(run.shown):
        rate, look = rates["win_rate"][strategy], canvas.look(strategy)
        canvas.ax.barh(row, rate, height=0.62, color=look["color"], alpha=0.25)
        canvas.points([row], rates.loc[[strategy]], across=True, **look)
        canvas.remark(row, f"{rate:.1%}", 1.015, "left")
    canvas.legend([(canvas.reference(run.par, across=True), f"par, {run.par:.1%}")])
    canvas.ax.set_xlim(0, max(run.par, rates["high"].max()) * 1.04)
    marks.as_percent(canvas, "x")
    canvas.label_axes("Games won, per seat (%)", "Strategy")


def grid_inches(run: RunSubject) -> float:
    """The least width at which `head_to_head` can be read."""
    return _GRID_NAMES_INCHES + _CELL_INCHES * len(run.shown)


@STRATEGY_SECTION.chart(
    final_scores.head_to_head,
    "games",
    "Who finishes ahead of whom",
    "How often the row's strategy ends a game with fewer points than the column's; a tie "
    "counts half. Purple is clearly above 50% and brown clearly below, allowing for the "
    "number of pairs.",
    _no_rival,
    least_inches=grid_inches,
)
def draw_head_to_head(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    shown, ax = run.shown, canvas.ax
    table = table.set_index(["strategy", "opponent"])
    pairs = table.reindex(pd.MultiIndex.from_product([shown, shown]))[marks.with_ends("ahead")]
    ahead, low, high = (pairs[column].to_numpy(float).reshape(len(shown), -1) for column in pairs)
    among = math.comb(len(shown), 2)
    sides = [side_of(Estimate(*cell), _EVEN, among) for cell in pairs.to_numpy(float).tolist()]
    shades = np.where(np.reshape(sides, ahead.shape) | np.isnan(ahead), ahead, _EVEN)
    edges = np.arange(len(shown) + 1) - 0.5
    colours = _BEHIND_TO_AHEAD.with_extremes(bad=palette.BAND)
    ax.pcolormesh(edges, edges, shades, cmap=colours, vmin=0, vmax=1, ec=palette.RULE, lw=0.5)
    is_roomy = len(shown) <= _ROOMY_GRID or canvas.width > 2 * grid_inches(run) - _GRID_NAMES_INCHES
    for row, column in np.argwhere(~np.isnan(ahead)):
        cell = Estimate(*(100 * each[row, column] for each in (ahead, low, high)))
        _write_cell(canvas, (column, row), cell, decimals=int(is_roomy))
    names = canvas.names(shown, lettering.folded, min(canvas.name_letters, 18))
    if len(shown) > _ROOMY_GRID or canvas.width < WIDE:
        names = [f"{name} [{place}]" for place, name in enumerate(names, start=1)]
        headings = [f"[{place}]" for place in range(1, len(shown) + 1)]
    else:
        headings = names
    canvas.rows(names, _CELL_INCHES * (1.25 if is_roomy else 1))
    ax.set_xticks(range(len(shown)), headings, **canvas.plain)
    ax.grid(visible=False)
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    canvas.label_axes("Opponent (cells: % of meetings finished ahead of it)", "Strategy")


def _write_cell(canvas: Canvas, at: tuple[int, int], cell: Estimate, decimals: int) -> None:
    value, low, high = cell
    style: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "color": palette.INK}
    ends = f"{low:.{decimals}f}\N{EN DASH}{high:.{decimals}f}"
    canvas.ax.annotate(f"{value:.{decimals}f}", at, (0, 1), weight="bold", size=10, **style)
    canvas.ax.annotate(ends, at, (0, -9.5), size=SMALL_SIZE if decimals else 7, **style)


@STRATEGY_SECTION.chart(
    final_scores.score_histogram,
    "games",
    "How final scores are spread",
    "Each shape is a histogram of one strategy's scores. The dot marks its mean.",
)
def draw_scores(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    canvas.rows(canvas.names(run.shown, lettering.folded), _RIDGE_INCHES)
    table = table[table["strategy"].isin(run.shown)]
    means = run.ranking[["mean_score", "score_low", "score_high"]]
    for row, strategy in enumerate(run.shown):
        own, look = table[table["strategy"] == strategy], canvas.look(strategy)
        tops = row - own["share"] / table["share"].max() * _RIDGE_HEIGHT
        fill = to_rgba(look["color"], 0.35)
        canvas.ax.stairs(tops, marks.bin_edges(own, "score"), baseline=row, fill=True, fc=fill)
        canvas.points([row], means.loc[[strategy]], across=True, **look)
        canvas.remark(row, f"{means['mean_score'][strategy]:,.0f}", 1.015, "left")
    canvas.ax.set_ylim(len(run.shown) - _RIDGE_HEIGHT, -1)
    canvas.label_axes("Final score (points; lower is better), with its mean", "Strategy")


@STRATEGY_SECTION.chart(
    within_rounds.hand_sizes,
    "turns",
    "Hand size over a round",
    "Tiles held after a turn, any drawn in the hunt for the engine included. "
    "Rounds differ in length, so each is divided into tenths.",
)
def draw_hand_sizes(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    for strategy in run.shown:
        own = table[table["strategy"] == strategy]
        tiles = own[marks.with_ends("tiles")]
        marks.line_with_band(canvas, own["progress"], tiles, **canvas.look(strategy))
    canvas.ax.set_xlim(0, 1)
    canvas.ax.set_ylim(bottom=0)
    canvas.height = 3.2
    canvas.grid("y")
    marks.as_percent(canvas, "x")
    canvas.legend(canvas.strategy_keys(run.shown))
    canvas.label_axes("Way through the round (% of its turns)", "Mean hand size (tiles)")

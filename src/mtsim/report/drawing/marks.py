"""Kinds of plot that several figures share."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from mtsim.report.drawing import palette
from mtsim.report.drawing.canvas import Canvas

#: How much of a row, or of the gap between two values, its strategies are spread over.
_ROW_SPREAD = 0.8
_DOT_INCHES, _ROW_PADDING_INCHES = 0.115, 0.17
_TICKS_AN_INCH, _LABEL_INCHES = 1.5, 1.4


def with_ends(name: str) -> list[str]:
    """The columns of an estimate and its interval."""
    return [name, f"{name}_low", f"{name}_high"]


def offsets(count: int, spread: float) -> list[float]:
    """Places around zero for `count` marks that would otherwise hide each other."""
    return [((place + 0.5) / count - 0.5) * spread for place in range(count)]


def as_percent(canvas: Canvas, axis: Literal["x", "y"]) -> None:
    scale = canvas.ax.xaxis if axis == "x" else canvas.ax.yaxis
    inches = canvas.width - _LABEL_INCHES if axis == "x" else 2 * canvas.height
    most = max(2, min(8, round(inches * _TICKS_AN_INCH)))
    scale.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    scale.set_major_formatter(lambda value, _: f"{round(100 * value, 6) + 0:g}%")


def dots_by_strategy(
    canvas: Canvas,
    table: pd.DataFrame,
    estimate: Sequence[str],
    rows: Mapping[Any, str],
    strategies: Sequence[str],
    band: int = 1,
) -> None:
    """A row for each of `rows`, which index `table`, with a dot and a bar for each strategy.

    Every other `band` rows are shaded.
    """
    measured = table.dropna(subset=estimate[0])
    measured = measured[measured["strategy"].isin(strategies) & measured.index.isin(list(rows))]
    strategies = [each for each in strategies if each in set(measured["strategy"])] or strategies
    canvas.rows(list(rows.values()), _ROW_PADDING_INCHES + _DOT_INCHES * len(strategies))
    for top in range(0, len(rows), 2 * band):
        canvas.ax.axhspan(top - 0.5, top + band - 0.5, color=palette.BAND, linewidth=0, zorder=0)
    for strategy, offset in zip(strategies, offsets(len(strategies), _ROW_SPREAD), strict=True):
        own = table[table["strategy"] == strategy].reindex(list(rows))
        places = np.arange(len(rows)) + offset
        canvas.points(places, own[list(estimate)], across=True, **canvas.look(strategy))
    if measured.empty:
        canvas.say_empty("Too few games to say")
        return
    for place, key in enumerate(rows):
        if key not in measured.index:
            canvas.remark(place, "no estimate", 0.99, "right")
    canvas.legend(canvas.strategy_keys(strategies))


def line_with_band(canvas: Canvas, x: Any, estimates: pd.DataFrame, **style: Any) -> None:
    value, low, high = estimates.to_numpy(float).T
    canvas.ax.fill_between(x, low, high, color=style["color"], alpha=0.16, linewidth=0)
    canvas.ax.plot(x, value, linewidth=1.5, markersize=4.5, **style)


def bin_edges(bins: pd.DataFrame, name: str) -> list[float]:
    """The bins hold whole numbers, so each edge lies halfway between two."""
    return [*(bins[f"{name}_from"] - 0.5), bins[f"{name}_to"].iloc[-1] + 0.5]

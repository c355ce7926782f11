"""The heat maps of a sweep that crosses two keys."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from mtsim._util.messages import as_text, interval
from mtsim.analysis.scorecard import MEASURES
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep.table import JOINT, column_of
from mtsim.report import drawing, palette
from mtsim.report.charts import Section
from mtsim.report.drawing import SMALL_SIZE, Canvas

_SHADES = LinearSegmentedColormap.from_list("more", ["#ffffff", "#8fbfe0"])
_CELL_INCHES, _ROW_INCHES, _NAMES_INCHES, _NAME_LETTERS = 0.95, 0.48, 1.3, 14
_MOST_CELLS = 150
_SHOWN = ("minutes", "skill", "comeback", "word_gap")


def _keys(sweep: StudySubject) -> list[str]:
    return sweep.swept_key.split(JOINT)


def _not_a_grid(sweep: StudySubject) -> str:
    is_grid = len(_keys(sweep)) == 2 and len(sweep.settings) <= _MOST_CELLS
    return "" if is_grid else f"A heat map needs two keys, and up to {_MOST_CELLS} combinations."


HEAT_MAP_SECTION = Section[StudySubject]("The two keys together", False, _not_a_grid)


def _draw(canvas: Canvas, sweep: StudySubject, table: pd.DataFrame, name: str) -> None:
    (row_key, column_key), ax = _keys(sweep), canvas.ax
    (rows, row_names), (columns, column_names) = (pd.factorize(table.iloc[:, n]) for n in range(2))
    shades = np.full((len(row_names), len(column_names)), np.nan)
    shades[rows, columns] = table[name]
    edges = (np.arange(len(each) + 1) - 0.5 for each in (column_names, row_names))
    ax.pcolormesh(*edges, shades, cmap=_SHADES.with_extremes(bad=palette.BAND), ec="white", lw=1)
    style: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "color": palette.INK}
    for at, cell in zip(
        zip(columns, rows, strict=True), table.iloc[:, 2:].to_numpy(float), strict=True
    ):
        if not np.isnan(cell[0]):
            value, _, ends = interval(cell[0], cell[1], cell[2], MEASURES[name].form).partition(" ")
            ax.annotate(value, at, (0, 1), weight="bold", size=10, **style)
            ax.annotate(
                ends.strip("()").replace(" to ", "\N{EN DASH}"),
                at,
                (0, -9.5),
                size=SMALL_SIZE - 1,
                **style,
            )
    row_texts, column_texts = (
        [
            canvas.drawable(drawing.shortened(as_text(each), _NAME_LETTERS))
            for each in names.tolist()
        ]
        for names in (row_names, column_names)
    )
    canvas.rows(row_texts, _ROW_INCHES)
    canvas.height += _ROW_INCHES
    ax.set_xticks(range(len(column_names)), column_texts, **canvas.plain)
    ax.grid(visible=False)
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    canvas.label_axes(canvas.drawable(column_key), canvas.drawable(row_key))


def _declare(name: str) -> None:
    def table(sweep: StudySubject) -> pd.DataFrame:
        columns = [*map(column_of, _keys(sweep)), *drawing.with_ends(name)]
        return sweep.results.drop_duplicates("run")[columns]

    def obstacle(sweep: StudySubject) -> str:
        is_alone = name == "skill" and len(sweep.labels) == 1
        return "These games cannot give it." if is_alone or table(sweep)[name].isna().all() else ""

    def least_inches(sweep: StudySubject) -> float:
        return _NAMES_INCHES + _CELL_INCHES * table(sweep).iloc[:, 1].nunique()

    def draw(canvas: Canvas, sweep: StudySubject, rows: pd.DataFrame) -> None:
        _draw(canvas, sweep, rows, name)

    draw.__name__, measure = f"sweep_map_{name}", MEASURES[name]
    caption = f"This is {measure.meaning}. Darker is more."
    title = f"{measure.heading}, for each pair of values"
    HEAT_MAP_SECTION.chart(
        table, title, caption, obstacle, log=measure.log, least_inches=least_inches
    )(draw)


for _name in _SHOWN:
    _declare(_name)

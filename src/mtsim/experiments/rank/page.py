"""The figure, findings and table of a ranking."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from mtsim._util.messages import interval
from mtsim.analysis.stats.intervals import estimate_in
from mtsim.experiments.rank.race import first_place
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.report import drawing, palette
from mtsim.report.charts import Section
from mtsim.report.claims import Finding, named
from mtsim.report.drawing import Canvas
from mtsim.report.page import Grid, GridRow, Overview

RANK_COLUMNS = (
    *("strategy", "tier", "games", "against"),
    *("margin", "low", "high", "win_rate", "win_rate_low", "win_rate_high"),
)
_ROW_INCHES, _UNNAMED_INCHES = 0.38, 5.5
#: With more strategies than this, the rows go by their place and not their name.
_MOST_NAMED = 30
_PLACE_TICKS = 6
#: Tier 1 stands out, and the later ones alternate.
_FIRST_COLOUR, _LATER_COLOURS = palette.colour_of(0), (palette.NEUTRAL, palette.colour_of(1))
#: A tier is named only if it fills this much of the plot's height.
_SHARE_FOR_A_NAME = 0.025


def _colour(tier: int) -> str:
    return _FIRST_COLOUR if tier == 1 else _LATER_COLOURS[tier % len(_LATER_COLOURS)]


def rank_findings(study: StudySubject) -> list[Finding]:
    return [Finding("First place", [first_place(study.results, named)])]


def rank_tables(study: StudySubject) -> list[Grid]:
    rows = [
        GridRow(
            row["strategy"],
            _colour(row["tier"]),
            [
                str(row["tier"]),
                f"{row['games']:,}",
                interval(*estimate_in(row, "margin", ""), "+.2f"),
                interval(*estimate_in(row, "win_rate"), ".1%"),
            ],
        )
        for row in study.results.head(_MOST_NAMED).to_dict("records")
    ]
    note = f"These are the first {len(rows)}. The figure's data has all {len(study.results)}."
    is_cut = len(rows) < len(study.results)
    return [Grid(["Tier", "Games", "Margin", "Win rate"], rows, note if is_cut else "")]


def with_opponents_apart(overview: Overview, study: StudySubject) -> Overview:
    """A ranking stores its opponents after the strategies that it ranks."""
    specs, ranked = study.study.entrants, len(study.results)
    recipe = overview.recipe._replace(entrants=specs[:ranked], opponents=specs[ranked:])
    return overview._replace(recipe=recipe)


RANK_SECTION = Section[StudySubject]("Ranking", by_strategy=False)


@RANK_SECTION.chart(
    lambda study: study.results,
    "The strategies in order, best first",
    "Further right is better, and the dashed line is level with the opponents. Strategies in one "
    "tier could not be told apart. Those that fell behind played fewer games, so their bars are "
    "longer.",
)
def draw_rank(canvas: Canvas, study: StudySubject, results: pd.DataFrame) -> None:
    count = len(results)
    style: dict[str, Any] = {}
    if count <= _MOST_NAMED:
        canvas.rows(canvas.names(study.labels, drawing.folded), _ROW_INCHES)
    else:
        canvas.rows([""] * count, _UNNAMED_INCHES / count)
        ticks = MaxNLocator(_PLACE_TICKS, steps=[1, 2, 5, 10]).tick_values(1, count)
        places = [1, *(int(each) for each in ticks if 1 < each <= count)]
        canvas.ax.set_yticks([place - 1 for place in places], list(map(str, places)))
        canvas.ax.set_ylim(count + 1, -2)  # room for the outermost dots
        style = {"markersize": 2.5, "elinewidth": 0.6}
    for tier in results["tier"].unique():
        rows = np.flatnonzero(results["tier"] == tier)
        estimates = results.iloc[rows][["margin", "low", "high"]]
        canvas.points(rows, estimates, across=True, color=_colour(tier), **style)
        if tier % 2:
            canvas.ax.axhspan(rows[0] - 0.5, rows[-1] + 0.5, color=palette.BAND, lw=0, zorder=0)
        if len(rows) >= _SHARE_FOR_A_NAME * count:
            canvas.remark(float(rows.mean()), f"tier {tier}", 1.015, "left")
    canvas.reference(0, across=True)
    canvas.label_axes("Margin (points a round)", "Strategy" if count <= _MOST_NAMED else "Place")

"""Each figure of a report, as a function.

Each takes a Run or its folder, or the folder of a study. It draws on `ax`, or else on a new pyplot
figure, and returns the Axes. No display is needed.
"""

import os
import textwrap
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes

from mtsim._util.deferred import pyplot
from mtsim._util.errors import InputError
from mtsim._util.values import read_path
from mtsim.experiments.report.run_charts import RUN_SECTIONS
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.experiments.report.study_page import STUDY_KINDS, open_study
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.review.page import ReviewSubject, draw_review
from mtsim.experiments.runs import Run
from mtsim.report.charts import Chart, S
from mtsim.report.drawing import WIDE
from mtsim.store.studies import is_study

_DOCSTRING = """Draw the figure "{title}".

{caption}

Parameters
----------
{source}
ax : matplotlib.axes.Axes, optional
    Where to draw. By default, on a new pyplot figure.

Returns
-------
matplotlib.axes.Axes
"""


def _for_runs(chart: Chart[RunSubject]) -> Callable[..., Axes]:
    def figure(run: Run | str | os.PathLike[str], ax: Axes | None = None) -> Axes:
        if not isinstance(run, Run | str | os.PathLike):
            raise InputError(
                f"figures.{chart.name} needs a Run or its folder, not a {type(run).__name__}."
            )
        return _draw(chart, RunSubject((run if isinstance(run, Run) else Run(run))._stored), ax)

    return _named(figure, chart, f"run : Run or path\n    Stored with --log {chart.log} or finer.")


def _for_studies(kind: str, chart: Chart[StudySubject]) -> Callable[..., Axes]:
    wanted = f"the folder of a `mtsim {kind}`, or what mtsim.{kind} returned"

    def figure(study: pd.DataFrame | str | os.PathLike[str], ax: Axes | None = None) -> Axes:
        path = study.attrs.get("path") if isinstance(study, pd.DataFrame) else study
        folder = read_path(path) if isinstance(path, str | os.PathLike) else None
        tables = open_study(folder) if folder and is_study(folder) else None
        if tables is None or not any(
            chart in each.charts for each in STUDY_KINDS[tables.study.kind].sections
        ):
            raise InputError(f"figures.{chart.name} needs {wanted}.")
        return _draw(chart, tables, ax)

    return _named(figure, chart, f"study : path or DataFrame\n    Give {wanted}.")


def _for_reviews(chart: Chart[ReviewSubject]) -> Callable[..., Axes]:
    wanted = "what mtsim.review returned for a whole run"

    def figure(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
        if not isinstance(table, pd.DataFrame) or "worst" not in table.attrs:
            raise InputError(f"figures.{chart.name} needs {wanted}.")
        return _draw(chart, ReviewSubject(table), ax)

    return _named(figure, chart, f"table : DataFrame\n    Give {wanted}.")


def _named(figure: Callable[..., Axes], chart: Chart[S], source: str) -> Callable[..., Axes]:
    figure.__name__ = figure.__qualname__ = chart.name
    caption = textwrap.fill(chart.caption)
    figure.__doc__ = _DOCSTRING.format(title=chart.title, caption=caption, source=source)
    return figure


def _draw(chart: Chart[S], subject: S, ax: Axes | None) -> Axes:
    if reason := chart.obstacle(subject):
        raise InputError(f"Cannot draw figures.{chart.name}. {reason}")
    is_alone = ax is None
    if ax is None:
        width = max(WIDE, chart.least_inches(subject))
        ax = pyplot.figure(figsize=(width, width), layout="constrained").add_subplot()
    chart.draw(subject, ax, is_alone)
    return ax


def _every_figure() -> Iterator[Callable[..., Axes]]:
    yield from (_for_runs(chart) for section in RUN_SECTIONS for chart in section.charts)
    for kind, page in STUDY_KINDS.items():
        yield from (_for_studies(kind, chart) for each in page.sections for chart in each.charts)
    yield _for_reviews(draw_review)


_FIGURES = {figure.__name__: figure for figure in _every_figure()}
__all__ = sorted(_FIGURES)
globals().update(_FIGURES)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Axes]: ...

"""A section of a run's report, and how a figure joins one."""

from collections.abc import Callable

import pandas as pd

from mtsim.report.drawing.canvas import Canvas
from mtsim.report.drawing.charts import Chart
from mtsim.report.runs.run_subject import RunSubject, TableMaker

Obstacle = Callable[[RunSubject], str]
Plot = Callable[[Canvas, RunSubject, pd.DataFrame], None]


class RunSection:
    """`obstacle` says why none of its figures can be drawn, if that is so."""

    def __init__(self, by_strategy: bool, obstacle: Obstacle = lambda run: "") -> None:
        self._by_strategy, self._obstacle = by_strategy, obstacle
        self.charts: list[Chart[RunSubject]] = []

    def chart(
        self,
        make: TableMaker,
        log: str,
        title: str,
        caption: str,
        obstacle: Obstacle = lambda run: "",
        columns: str = "",
        least_inches: Callable[[RunSubject], float] = lambda run: 0,
        says_nothing: Obstacle = lambda run: "",
    ) -> Callable[[Plot], Chart[RunSubject]]:
        """Decorates `draw_NAME`, for the figure NAME. `columns` is a pattern for those to keep."""

        def table(run: RunSubject) -> pd.DataFrame:
            return run.table(make).filter(regex=columns or ".")

        def any_obstacle(run: RunSubject) -> str:
            level = run.stored.manifest.log
            too_coarse = f"This needs --log {log}, and the run was stored with --log {level}."
            return self._obstacle(run) or (obstacle(run) if run.stored.has(log) else too_coarse)

        def add(plot: Plot) -> Chart[RunSubject]:
            def draw(canvas: Canvas, run: RunSubject) -> None:
                plot(canvas, run, table(run))

            details = (any_obstacle, least_inches, log, self._by_strategy, says_nothing)
            name = plot.__name__.removeprefix("draw_")
            self.charts.append(Chart(name, title, caption, draw, table, *details))
            return self.charts[-1]

        return add

"""The run that a report is about, and how a figure joins its page."""

from collections.abc import Callable
from functools import cached_property

import pandas as pd

from mtsim._util.limits import POOLED
from mtsim._util.messages import counted
from mtsim.analysis import patterns
from mtsim.analysis.win_rates import win_rates
from mtsim.report.charts import Chart
from mtsim.report.claims import MOST_SHOWN, rules_name
from mtsim.report.drawing import Canvas
from mtsim.rules.ruleset import words_in
from mtsim.store.reader import StoredRun

TableMaker = Callable[[StoredRun], pd.DataFrame]


class RunSubject:
    def __init__(self, stored: StoredRun) -> None:
        stored.require("games")
        self.stored, self.labels = stored, stored.manifest.labels
        self.par = 1 / stored.manifest.players
        self.words = words_in(stored.manifest.rules)
        self._tables: dict[TableMaker, pd.DataFrame] = {}

    def table(self, make: TableMaker) -> pd.DataFrame:
        """Each is worked out once, for its figure and for the findings."""
        if make not in self._tables:
            with self.stored.suspecting_files():
                self._tables[make] = make(self.stored)
        return self._tables[make]

    def scope(self, log: str = "games") -> str:
        """What a figure drawn from this table of the log rests on."""
        stored = self.stored
        count = counted(stored.game_count, "game")
        if stored.is_partial:
            count += " (a partial run)"
        if log == "turns" and stored.game_count > patterns.SAMPLE_GAMES:
            count = f"The first {patterns.SAMPLE_GAMES:,} of {count}"
        return f"{count} · {stored.manifest.players} players · {rules_name(stored.manifest.rules)}"

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The win rates of the strategies that played, best first, indexed by label."""
        played = self.table(win_rates).query("games > 0").set_index("strategy")
        return played.sort_values(["win_rate", "mean_score"], ascending=[False, True])

    @property
    def shown(self) -> list[str]:
        return list(self.ranking.index[:MOST_SHOWN])

    @property
    def overall_rounds(self) -> "pd.Series[float]":
        return self.table(patterns.round_summary).set_index("round").T[POOLED]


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

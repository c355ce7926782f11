"""The run that a report is about."""

from collections.abc import Callable
from functools import cached_property

import pandas as pd

from mtsim._util.limits import POOLED
from mtsim._util.messages import counted
from mtsim.analysis import patterns
from mtsim.analysis.teams import par_of
from mtsim.analysis.win_rates import win_rates
from mtsim.report.claims import MOST_SHOWN, rules_name
from mtsim.rules.ruleset import words_in
from mtsim.store.reader import StoredRun

TableMaker = Callable[[StoredRun], pd.DataFrame]


class RunSubject:
    def __init__(self, stored: StoredRun) -> None:
        stored.require("games")
        self.stored, self.labels = stored, stored.manifest.labels
        self.par = par_of(stored.manifest.rules, stored.manifest.players)
        self.words = words_in(stored.manifest.rules)
        self._tables: dict[TableMaker, pd.DataFrame] = {}

    def table(self, make: TableMaker) -> pd.DataFrame:
        """Make a table once, for its figure and for the findings."""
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

    def lacks(self, log: str) -> str:
        level = self.stored.manifest.log
        too_coarse = f"This needs --log {log}, and the run was stored with --log {level}."
        return "" if self.stored.has(log) else too_coarse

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


def of_run(make: TableMaker, columns: str = ".") -> Callable[[RunSubject], pd.DataFrame]:
    """A figure's table: those of `make`'s columns that match a pattern."""
    return lambda run: run.table(make).filter(regex=columns)

"""The run that a report is about."""

from collections.abc import Callable
from functools import cached_property

import pandas as pd

from mtsim.analysis.patterns import round_endings, within_rounds
from mtsim.analysis.win_rates import win_rates
from mtsim.base.limits import POOLED
from mtsim.base.messages import counted
from mtsim.report.drawing.scope import MOST_SHOWN, rules_name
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
        if log == "turns" and stored.game_count > within_rounds.SAMPLE_GAMES:
            count = f"The first {within_rounds.SAMPLE_GAMES:,} of {count}"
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
        return self.table(round_endings.round_summary).set_index("round").T[POOLED]

"""What a sweep measures at each value, and the words for it."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from mtsim.analysis.intervals import Estimate, estimate_in
from mtsim.report.subjects import StudyTables
from mtsim.report.sweep_charts import each_value, no_rounds

Record = dict[Hashable, Any]


class Measure(NamedTuple):
    heading: str
    #: Its column, and how those of its interval and of its change start.
    column: str
    ends: str
    name: str
    form: str
    unit: str
    #: What a sentence calls it, if it belongs to the whole game and not to a strategy.
    subject: str = ""

    def level(self, row: Record) -> Estimate:
        return estimate_in(row, self.column, self.ends)

    def change(self, row: Record) -> Estimate:
        return estimate_in(row, f"{self.name}_change")

    def rows(self, sweep: StudyTables) -> dict[str, list[Record]]:
        """By strategy, or under "" for the whole game. Changes are from the first row."""
        if self.subject:
            return {"": each_value(sweep).to_dict("records")}
        results = sweep.results
        return {
            label: results[results["strategy"] == label].to_dict("records") for label in sweep.shown
        }


_OF_A_RATE = ".1%", "percentage points"
WIN_RATE = Measure("Win rate per seat", "win_rate", "", "win_rate", *_OF_A_RATE)
SCORE = Measure("Mean score", "mean_score", "score_", "score", ",.1f", "points")
OF_THE_GAME = (
    Measure("Turns a game", "turns", "turns_", "turns", ",.1f", "turns", "A game's length"),
    Measure(
        "Rounds blocked",
        "blocked",
        "blocked_",
        "blocked",
        *_OF_A_RATE,
        "The share of rounds blocked",
    ),
)


def measures_in(sweep: StudyTables) -> list[Measure]:
    return [WIN_RATE, SCORE] if no_rounds(sweep) else [WIN_RATE, SCORE, *OF_THE_GAME]

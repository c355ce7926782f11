"""What a sweep measures at each value, and the words for it."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.base.messages import as_text, interval
from mtsim.report.pages.grids import Grid, GridRow, grid_row
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_charts import each_value, no_rounds

#: A longer table is cut. The data beneath its figure has every row.
_MOST_ROWS = 200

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

    def rows(self, sweep: StudySubject) -> dict[str, list[Record]]:
        """By strategy, or under "" for the whole game. Changes are from the first row."""
        if self.subject:
            return {"": each_value(sweep).to_dict("records")}
        results = sweep.results
        return {
            label: results[results["strategy"] == label].to_dict("records") for label in sweep.shown
        }


_OF_A_RATE = ".1%", "percentage points"
WIN_RATE = Measure("Win rate per seat", "win_rate", "", "win_rate", *_OF_A_RATE)
FINAL_SCORE = Measure("Mean score", "mean_score", "score_", "score", ",.1f", "points")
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


def measures_in(sweep: StudySubject) -> list[Measure]:
    return [WIN_RATE, FINAL_SCORE] if no_rounds(sweep) else [WIN_RATE, FINAL_SCORE, *OF_THE_GAME]


def sweep_tables(sweep: StudySubject) -> list[Grid]:
    return [_at_each_value(sweep, measure) for measure in measures_in(sweep)]


def _at_each_value(sweep: StudySubject, measure: Measure) -> Grid:
    rows = []
    for strategy, own in measure.rows(sweep).items():
        for place, row in enumerate(own):
            change = interval(*measure.change(row), f"+{measure.form}") if place else ""
            cells = [as_text(row["value"]), interval(*measure.level(row), measure.form), change]
            rows.append(
                grid_row(sweep.labels, strategy, cells) if strategy else GridRow("", "", cells)
            )
    note = ""
    if len(rows) > _MOST_ROWS:
        note = f"The first {_MOST_ROWS} of {len(rows):,} rows. The figure's data has them all."
    return Grid(["Value", measure.heading, "Change"], rows[:_MOST_ROWS], note)

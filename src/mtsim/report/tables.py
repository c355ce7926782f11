"""The tables that a page shows beneath its findings."""

from typing import NamedTuple

from mtsim.analysis.intervals import estimate_in
from mtsim.messages import as_text, interval
from mtsim.report import palette
from mtsim.report.subjects import RunTables, StudyTables
from mtsim.report.sweep_measures import Measure, measures_in

#: A longer table is cut. The data beneath its figure has every row.
_MOST_ROWS = 200


class Row(NamedTuple):
    #: Empty if the row is about the whole game.
    strategy: str
    colour: str
    cells: list[str]


class Table(NamedTuple):
    headings: list[str]
    rows: list[Row]
    note: str = ""


def _row(labels: list[str], strategy: str, cells: list[str]) -> Row:
    return Row(strategy, palette.colour_of(labels.index(strategy)), cells)


def standings(run: RunTables) -> Table:
    rows = []
    for label, row in run.ranking.iterrows():
        win_rate = interval(*estimate_in(row, "win_rate", ""), ".1%")
        score = interval(*estimate_in(row, "mean_score", "score_"), ",.1f")
        rows.append(_row(run.labels, str(label), [f"{int(row['games']):,}", win_rate, score]))
    return Table(["Games", "Win rate per seat", "Mean score"], rows)


def sweep_tables(sweep: StudyTables) -> list[Table]:
    return [_at_each_value(sweep, measure) for measure in measures_in(sweep)]


def _at_each_value(sweep: StudyTables, measure: Measure) -> Table:
    rows = []
    for strategy, own in measure.rows(sweep).items():
        for place, row in enumerate(own):
            change = interval(*measure.change(row), f"+{measure.form}") if place else ""
            cells = [as_text(row["value"]), interval(*measure.level(row), measure.form), change]
            rows.append(_row(sweep.labels, strategy, cells) if strategy else Row("", "", cells))
    note = ""
    if len(rows) > _MOST_ROWS:
        note = f"The first {_MOST_ROWS} of {len(rows):,} rows. The figure's data has them all."
    return Table(["Value", measure.heading, "Change"], rows[:_MOST_ROWS], note)

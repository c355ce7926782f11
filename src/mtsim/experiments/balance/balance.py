"""`mtsim balance`: the scorecard of a run, or of each run of a sweep or a design."""

import os
from collections.abc import Callable
from operator import itemgetter

import pandas as pd

from mtsim._util.messages import as_text, interval
from mtsim.analysis.scorecard import MEASURES, scorecard_rows
from mtsim.cli.options import Format
from mtsim.cli.output import Row, print_data, print_notes, print_table, rows_of
from mtsim.experiments.report.study_subject import runs_in
from mtsim.experiments.runs import Run, folder_of
from mtsim.store.reader import StoredRun
from mtsim.store.studies import is_study


def balance(run: Run | pd.DataFrame | str | os.PathLike[str]) -> pd.DataFrame:
    """Measure a game's length, skill, comebacks and balance.

    Parameters
    ----------
    run : Run, path or DataFrame
        A run, or the folder or the table of a `sweep` or a `design`.

    Returns
    -------
    DataFrame
        A row for each `measure`, and for a study each `setting`, with a 95% interval. `note` says
        what a measure needs, if it has no value.

    Examples
    --------
    >>> card = mtsim.balance(mtsim.run("greedy", 20, seed=1, log="rounds")).set_index("measure")
    >>> card.note["hunt"]
    'needs --log turns'
    """
    folder = folder_of(run)
    if not is_study(folder):
        return pd.DataFrame(scorecard_rows(StoredRun(folder)))
    cards = ((setting, scorecard_rows(stored)) for setting, stored in runs_in(folder).items())
    return pd.DataFrame({"setting": setting, **row} for setting, rows in cards for row in rows)


def _cell(row: Row) -> str:
    form = MEASURES[row["measure"]].form
    return str(row["note"] or interval(row["value"], row["low"], row["high"], form))


def print_balance(card: pd.DataFrame, output: Format) -> None:
    if print_data(card, output):
        return
    cells = {
        (as_text(row.get("setting", "Value")), row["measure"]): _cell(row) for row in rows_of(card)
    }

    def column(setting: str) -> Callable[[Row], str]:
        return lambda row: cells[setting, row["measure"]]

    columns = {setting: column(setting) for setting, _ in cells}
    print_table(card.drop_duplicates("measure"), {"Measure": itemgetter("measure"), **columns})
    key = " ".join(f"{name}: {measure.meaning}." for name, measure in MEASURES.items())
    print_notes([f"Brackets hold 95% intervals. {key}"])

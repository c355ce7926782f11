"""A sweep's findings in plain sentences."""

from collections.abc import Sequence

import pandas as pd

from mtsim.analysis.intervals import estimate_in
from mtsim.messages import as_text, in_words, interval
from mtsim.report.claims import close_rivals, named, scaled, side_of, some_of
from mtsim.report.findings import Finding
from mtsim.report.subjects import StudyTables
from mtsim.report.sweep_charts import each_value, no_rounds

#: Each measure's unit, and what to multiply it by to get that.
_UNITS = {
    "win_rate": ("percentage points", 100),
    "score": ("points", 1),
    "turns": ("turns", 1),
    "blocked": ("percentage points", 100),
}


def sweep_findings(sweep: StudyTables) -> list[Finding]:
    results, key = sweep.results, sweep.swept_key
    found = [Finding("Who wins", _winners(sweep))] * (len(sweep.labels) > 1)
    if results["value"].nunique() == 1:
        return [*found, Finding("Changes", ["There is only one value, so nothing to compare."])]
    strategies = [(named(label), results[results["strategy"] == label]) for label in sweep.shown]
    rates = _changes(key, "win_rate", strategies)
    if results["par"].nunique() > 1:
        rates.append("Par falls as the table grows, which accounts for some of any change.")
    found += [
        Finding("Win rates", rates),
        Finding("Mean scores", _changes(key, "score", strategies)),
    ]
    if not no_rounds(sweep):
        length = _changes(key, "turns", [("A game's length", each_value(sweep))])
        blocked = _changes(key, "blocked", [("The share of rounds blocked", each_value(sweep))])
        found.append(Finding("The game", length + blocked))
    return found


def _winners(sweep: StudyTables) -> list[str]:
    values: dict[str, list[str]] = {}
    for value, rows in sweep.results[sweep.results["games"] > 0].groupby("value", sort=False):
        ranked = rows.sort_values("win_rate", ascending=False).to_dict("records")
        rates = {named(row["strategy"]): estimate_in(row, "win_rate", "") for row in ranked}
        verdict = f"{next(iter(rates))} clearly wins most"
        if close_rivals(rates, tables=sweep.results["value"].nunique()):
            verdict = "There is no clear winner"
        values.setdefault(verdict, []).append(as_text(value))
    key = sweep.swept_key
    return [f"{verdict} at {key} = {some_of(at)}." for verdict, at in values.items()]


def _changes(key: str, measure: str, subjects: Sequence[tuple[str, pd.DataFrame]]) -> list[str]:
    """Each subject's rows start with that of the first value, from which changes are measured."""
    among = sum(len(rows) - 1 for _, rows in subjects)
    unit, factor = _UNITS[measure]
    sentences, steady = [], []
    for subject, rows in subjects:
        first, *later = rows.to_dict("records")
        changes = {as_text(row["value"]): estimate_in(row, f"{measure}_change") for row in later}
        sides = {value: side_of(change, 0, among) for value, change in changes.items()}
        for verb, side in (("rises", 1), ("falls", -1)):
            if values := [value for value in changes if sides[value] == side]:
                # The last value is quoted, since the largest of several would be biased.
                *others, last = values
                size = interval(*scaled(changes[last], side * factor), ",.1f")
                span = f"from {key} = {as_text(first['value'])} to {last}"
                also = f" It also {verb} at {some_of(others)}." if others else ""
                sentences.append(f"{subject} {verb} by {size} {unit} {span}.{also}")
        steady += [subject] * (not any(sides.values()))
    if steady:
        sentences.append(f"{in_words(steady)} show{'s' * (len(steady) == 1)} no clear change.")
    return sentences

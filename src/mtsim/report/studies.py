"""The kinds of stored study that have a report."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mtsim.analysis.timing_advice import TIMING_NOTES
from mtsim.report import sweep_charts, timing_charts
from mtsim.report.charts import Chart
from mtsim.report.claims import INTERVALS_NOTE
from mtsim.report.findings import Finding
from mtsim.report.subjects import StudyTables
from mtsim.report.sweep_findings import sweep_findings
from mtsim.report.tables import Table, sweep_tables
from mtsim.store.manifest import damaged
from mtsim.store.studies import load_study
from mtsim.terminal import notify


class StudyKind(NamedTuple):
    topic: str
    sections: Mapping[str, Sequence[Chart[StudyTables]]]
    findings: Callable[[StudyTables], list[Finding]]
    #: Those of its results that the report reads.
    columns: Sequence[str]
    notes: Sequence[str]
    tables: Callable[[StudyTables], list[Table]] = lambda study: []


STUDY_KINDS = {
    "sweep": StudyKind(
        "a sweep of {key}",
        sweep_charts.SECTIONS,
        sweep_findings,
        sweep_charts.COLUMNS,
        (INTERVALS_NOTE, "Changes are from the first value, whose rules are listed at the end."),
        sweep_tables,
    ),
    "timing": StudyKind(
        "when to play each word",
        timing_charts.SECTIONS,
        timing_charts.findings,
        timing_charts.COLUMNS,
        TIMING_NOTES,
    ),
}


def open_study(path: Path) -> StudyTables:
    study = load_study(path)
    if study.kind not in STUDY_KINDS:
        raise damaged(path, ValueError(f"'{study.kind}' is no kind of study"))
    for column in STUDY_KINDS[study.kind].columns:
        if column not in study.results:
            raise damaged(path, KeyError(column))
    tables = StudyTables(study, path.resolve().name)
    if tables.partial_note:
        notify(f"{tables.partial_note} To play it all: {study.command}")
    return tables

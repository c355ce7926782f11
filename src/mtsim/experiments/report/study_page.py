"""What the page of each kind of stored study holds."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mtsim._util.errors import InputError
from mtsim._util.terminal import notify
from mtsim.experiments.design.page import EDITION_SECTION, with_editions
from mtsim.experiments.rank.page import (
    RANK_COLUMNS,
    RANK_SECTION,
    rank_findings,
    rank_tables,
    with_opponents_apart,
)
from mtsim.experiments.rank.race import RANKING_NOTES
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep.charts import SWEEP_COLUMNS, SWEEP_SECTIONS
from mtsim.experiments.sweep.findings import sweep_findings
from mtsim.experiments.sweep.heat_maps import HEAT_MAP_SECTION
from mtsim.experiments.sweep.page import with_sweep
from mtsim.experiments.sweep.table import JOINT
from mtsim.experiments.timing.page import TIMING_COLUMNS, TIMING_SECTION, timing_findings
from mtsim.experiments.timing.table import TIMING_NOTES
from mtsim.report.charts import Section
from mtsim.report.claims import INTERVALS_NOTE, Finding
from mtsim.report.page import Grid, Overview, Recipe
from mtsim.store.json_files import damaged
from mtsim.store.manifest import resume_command
from mtsim.store.studies import load_study


class StudyKind(NamedTuple):
    topic: str
    sections: Sequence[Section[StudySubject]]
    findings: Callable[[StudySubject], list[Finding]]
    #: Those of its results that the report reads.
    columns: Sequence[str]
    notes: Sequence[str]
    tables: Callable[[StudySubject], list[Grid]] = lambda study: []
    #: Adds what only this kind's page has.
    complete: Callable[[Overview, StudySubject], Overview] = lambda overview, study: overview


def _with_sweep(overview: Overview, sweep: StudySubject) -> Overview:
    overview = with_sweep(overview, sweep)
    return with_editions(overview, sweep) if sweep.editions else overview


def sections_of(study: StudySubject) -> list[Section[StudySubject]]:
    """Those of its kind, less any that are for another kind of sweep."""
    is_for = {EDITION_SECTION: bool(study.editions), HEAT_MAP_SECTION: JOINT in study.swept_key}
    return [each for each in STUDY_KINDS[study.study.kind].sections if is_for.get(each, True)]


STUDY_KINDS = {
    "sweep": StudyKind(
        "a sweep",
        [EDITION_SECTION, HEAT_MAP_SECTION, *SWEEP_SECTIONS],
        sweep_findings,
        SWEEP_COLUMNS,
        (INTERVALS_NOTE,),
        complete=_with_sweep,
    ),
    "design": StudyKind(
        "a design",
        [EDITION_SECTION],
        lambda study: [],
        ("edition", "run", "meets"),
        (),
        complete=with_editions,
    ),
    "timing": StudyKind(
        "when to play each word",
        [TIMING_SECTION],
        timing_findings,
        TIMING_COLUMNS,
        TIMING_NOTES,
    ),
    "rank": StudyKind(
        "a ranking",
        [RANK_SECTION],
        rank_findings,
        RANK_COLUMNS,
        RANKING_NOTES,
        rank_tables,
        complete=with_opponents_apart,
    ),
}


def open_study(path: Path) -> StudySubject:
    study = load_study(path)
    if study.kind in ("compare", "tune"):
        raise InputError(
            f"{path} holds one row, with no figure. To print it: {resume_command(path)}"
        )
    if study.kind not in STUDY_KINDS:
        raise damaged(path, ValueError(f"'{study.kind}' is no kind of study"))
    for column in STUDY_KINDS[study.kind].columns:
        if column not in study.results:
            raise damaged(path, KeyError(column))
    tables = StudySubject(study, path)
    if tables.partial_note:
        notify(f"{tables.partial_note} {tables.how_to_finish}")
    return tables


def study_overview(tables: StudySubject) -> Overview:
    study, kind = tables.study, STUDY_KINDS[tables.study.kind]
    recipe = Recipe(study.entrants, study.rules, study.seed, study.versions, study.command)
    findings = kind.findings(tables)
    title = f"{tables.name}: {kind.topic}"
    warnings = [tables.partial_note] if tables.partial_note else []
    overview = Overview(
        title, tables.scope(), findings, recipe, warnings, kind.notes, kind.tables(tables)
    )
    return kind.complete(overview, tables)

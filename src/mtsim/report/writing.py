"""`mtsim report`."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mtsim.messages import counted, in_words
from mtsim.report import folder, lettering
from mtsim.report.charts import Chart, S
from mtsim.report.claims import INTERVALS_NOTE
from mtsim.report.findings import run_findings
from mtsim.report.page import Overview, Recipe, filled
from mtsim.report.rendering import render
from mtsim.report.run_charts import RUN_SECTIONS
from mtsim.report.studies import STUDY_KINDS, open_study
from mtsim.report.subjects import RunTables, StudyTables
from mtsim.report.tables import standings
from mtsim.rules.values import read_path
from mtsim.store.reader import StoredRun
from mtsim.store.spreadsheets import to_csv
from mtsim.terminal import notify

Out = str | os.PathLike[str] | None

_PAGE, _KINDS = "index.html", ("png", "svg", "csv")


def write_report(stored: StoredRun, out: Out) -> Path:
    return _write(RunTables(stored), RUN_SECTIONS, _run_overview, _folder_for(stored.path, out))


def write_study_report(path: Path, out: Out) -> Path:
    study = open_study(path)
    sections = STUDY_KINDS[study.study.kind].sections
    return _write(study, sections, _study_overview, _folder_for(path, out))


def _folder_for(source: Path, out: Out) -> Path:
    return Path("reports", source.resolve().name) if out is None else read_path(out)


def _run_overview(run: RunTables) -> Overview:
    stored, manifest = run.stored, run.stored.manifest
    specs = [entrant.spec for entrant in manifest.entrants]
    recipe = Recipe(specs, manifest.rules, manifest.seed, manifest.versions, manifest.command)
    warnings = [stored.partial_note] if stored.is_partial else []
    if in_memory := dict.fromkeys(each.label for each in manifest.entrants if not each.target):
        warnings.append(
            f"The code of {in_words(in_memory)} was not in a file. To make this run again, pass "
            "the same code to mtsim.run, with the options of the command at the end."
        )
    title, findings = stored.path.resolve().name, run_findings(run)
    return Overview(
        title, run.scope(), findings, recipe, warnings, [INTERVALS_NOTE], [standings(run)]
    )


def _study_overview(tables: StudyTables) -> Overview:
    study, kind = tables.study, STUDY_KINDS[tables.study.kind]
    recipe = Recipe(study.entrants, study.rules, study.seed, study.versions, study.command)
    findings = kind.findings(tables)
    title = f"{tables.name}: {kind.topic.format(key=tables.swept_key)}"
    warnings = [tables.partial_note] if tables.partial_note else []
    return Overview(
        title, tables.scope(), findings, recipe, warnings, kind.notes, kind.tables(tables)
    )


def _write(
    subject: S,
    sections: Mapping[str, Sequence[Chart[S]]],
    describe: Callable[[S], Overview],
    out: Path,
) -> Path:
    charts: list[Chart[S]] = []
    left_out: dict[str, list[str]] = {}
    for chart in (chart for section in sections.values() for chart in section):
        if reason := chart.obstacle(subject):
            left_out.setdefault(reason, []).append(chart.title)
        else:
            charts.append(chart)
    # Refuse now, and not after the slow part.
    folder.check_free(out, [_PAGE, *(f"{each.name}.{kind}" for each in charts for kind in _KINDS)])
    notify(f"Drawing {counted(len(charts), 'figure')} into {out}.")
    overview = describe(subject)
    images = {chart.name: render(chart, subject) for chart in charts}
    files: dict[str, bytes] = {}
    for chart in charts:
        image, table = images[chart.name], to_csv(chart.table(subject)).encode(errors="replace")
        names = (f"{chart.name}.{kind}" for kind in _KINDS)
        files.update(zip(names, (image.png, image.svg, table), strict=True))
    stand_ins = _stand_ins(subject.labels)
    page = filled(
        "page.html",
        **overview._replace(notes=[*overview.notes, *stand_ins])._asdict(),
        entrants=Counter(overview.recipe.entrants),
        sections=sections,
        images=images,
        files=files,
        left_out=left_out,
    )
    folder.publish(out, files | {_PAGE: page.encode()})
    for reason, titles in left_out.items():
        notify(f"Not drawn: {'; '.join(titles)}. {reason}")
    for note in stand_ins:
        notify(note)
    return out / _PAGE


def _stand_ins(labels: Sequence[str]) -> list[str]:
    return [
        f"Matplotlib has no font for {label}, so the figures call it strategy #{number}."
        for number, label in enumerate(labels, start=1)
        if lettering.fonts_for([lettering.one_line(label)])[1]
    ]

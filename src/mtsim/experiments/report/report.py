"""`mtsim report`: the figures, tables and page of a run or a study."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from mtsim._util.messages import counted
from mtsim._util.terminal import notify
from mtsim._util.values import read_path
from mtsim.experiments.report.run_charts import RUN_SECTIONS
from mtsim.experiments.report.run_page import run_overview
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.experiments.report.study_page import open_study, sections_of, study_overview
from mtsim.report import drawing, folder
from mtsim.report.charts import Chart, S, Section, render
from mtsim.report.page import Overview, filled
from mtsim.store.layout import Out
from mtsim.store.reader import StoredRun
from mtsim.store.spreadsheets import to_csv

_PAGE, _KINDS = "index.html", ("png", "svg", "csv")


def write_report(stored: StoredRun, out: Out, title: str | None = None) -> Path:
    place = _folder_for(stored.path, out)
    return _write(RunSubject(stored), RUN_SECTIONS, run_overview, place, title)


def write_study_report(path: Path, out: Out, title: str | None = None) -> Path:
    study = open_study(path)
    return _write(study, sections_of(study), study_overview, _folder_for(path, out), title)


def _folder_for(source: Path, out: Out) -> Path:
    return Path("reports", source.resolve().name) if out is None else read_path(out)


def _write(
    subject: S,
    sections: Sequence[Section[S]],
    describe: Callable[[S], Overview],
    out: Path,
    title: str | None,
) -> Path:
    charts: list[Chart[S]] = []
    left_out: dict[str, list[str]] = {}
    for chart in (chart for section in sections for chart in section.charts):
        if reason := chart.obstacle(subject):
            left_out.setdefault(reason, []).append(chart.title)
        else:
            charts.append(chart)
    # Refuse now, and not after the slow part.
    folder.check_free(out, [_PAGE, *(f"{each.name}.{kind}" for each in charts for kind in _KINDS)])
    notify(f"Drawing {counted(len(charts), 'figure')} into {out}.")
    overview = describe(subject)
    if title and title.strip():
        overview = overview._replace(title=title.strip())
    images = {chart.name: render(chart, subject) for chart in charts}
    files: dict[str, bytes] = {}
    for chart in charts:
        image, table = images[chart.name], to_csv(chart.table(subject)).encode(errors="replace")
        names = (f"{chart.name}.{kind}" for kind in _KINDS)
        files.update(zip(names, (image.png, image.svg, table), strict=True))
    stand_ins = _stand_ins(subject.labels)
    page = filled(
        "report/page.html",
        **overview._replace(notes=[*overview.notes, *stand_ins])._asdict(),
        entrants=Counter(overview.recipe.entrants),
        opponents=Counter(overview.recipe.opponents),
        sections={section.heading: section.charts for section in sections},
        images={each.name: images[each.name] for each in charts if not each.says_nothing(subject)},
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
        if drawing.fonts_for([drawing.one_line(label)])[1]
    ]

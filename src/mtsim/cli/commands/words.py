"""`mtsim words`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtsim.base.errors import InputError
from mtsim.base.terminal import notify
from mtsim.base.values import read_path
from mtsim.cli import options as opt
from mtsim.cli.output import (
    print_data,
    print_notes,
    rows_of,
)
from mtsim.cli.word_tables import print_by_setting, print_habits, print_values

if TYPE_CHECKING:
    from mtsim.store.manifest import Manifest

_MORE = "--details adds the effects on going out and winning, and how the words were played."


def words(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run or a sweep.")],
    details: opt.Details = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Print what each word domino is worth, with intervals."""
    from mtsim.analysis.words.tuning import tuning_note
    from mtsim.store.layout import MANIFEST

    folder = read_path(run)
    is_run = os.path.isfile(folder / MANIFEST) or not _is_study(folder)  # noqa: PTH113 (never raises)
    manifests = (_of_run if is_run else _of_sweep)(folder, details, output)
    if caution := tuning_note(manifests):
        notify(caution)


def _is_study(folder: Path) -> bool:
    from mtsim.store.studies import is_study  # it needs pandas, and a run does not

    return is_study(folder)


def _of_sweep(folder: Path, details: bool, output: opt.Format) -> list[Manifest]:
    from mtsim.analysis.sweep_rows import runs_of, sweep_word_rows
    from mtsim.analysis.words.notes import DRAWN_MEANING, MEANING, break_even_notes, shown_rows
    from mtsim.analysis.words.worth import NOT_IN_SET
    from mtsim.report.studies.study_subject import StudySubject
    from mtsim.store.studies import load_study

    stored = load_study(folder)
    if stored.kind != "sweep":
        raise InputError(f"{folder} is from `mtsim {stored.kind}`. Give a run or a sweep.")
    study = StudySubject(stored, folder)
    if study.partial_note:
        notify(f"{study.partial_note} {study.how_to_finish}")
    runs = runs_of(folder, stored.results)
    values = sweep_word_rows(runs.items(), with_habits=True)
    has_turns = all(run.has("turns") for run in runs.values())
    if not print_data(values, output):
        shown = shown_rows([row for row in values if row["note"] != NOT_IN_SET])
        print_by_setting(study.swept_key, rows_of(shown), details)
        meanings = [MEANING, DRAWN_MEANING] if has_turns else [MEANING]
        zeros = break_even_notes(study.swept_key, shown)
        print_notes([*zeros, *meanings] if shown else ["These sets have no words."])
        if shown and details:
            print_habits(shown, has_turns, study.swept_key)
    return [run.manifest for run in runs.values()]


def _of_run(folder: Path, details: bool, output: opt.Format) -> list[Manifest]:
    from mtsim.analysis.words.notes import shown_rows, word_notes
    from mtsim.analysis.words.worth import NOT_IN_SET, word_rows
    from mtsim.store.reader import StoredRun

    stored = StoredRun(folder)
    values = word_rows(stored)
    if print_data(values, output):
        return [stored.manifest]
    shown = shown_rows([row for row in values if row["note"] != NOT_IN_SET])
    if shown:
        print_values(shown, stored.has("turns"), details)
    print_notes(word_notes(stored, values))
    if shown and details:
        print_habits(shown, stored.has("turns"))
    elif shown:
        print_notes([_MORE])
    return [stored.manifest]

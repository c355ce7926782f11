"""`mtsim words` for a sweep."""

from pathlib import Path

from mtsim._util.errors import InputError
from mtsim._util.terminal import notify
from mtsim.analysis.words.notes import (
    DRAWN_MEANING,
    MEANING,
    break_even_notes,
    shown_rows,
)
from mtsim.analysis.words.values import NOT_IN_SET
from mtsim.cli import options as opt
from mtsim.cli.output import print_data, print_notes, rows_of
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep.table import runs_of, sweep_word_rows
from mtsim.experiments.words.tables import print_by_setting, print_habits
from mtsim.store.manifest import Manifest
from mtsim.store.studies import load_study


def print_sweep_words(folder: Path, details: bool, output: opt.Format) -> list[Manifest]:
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

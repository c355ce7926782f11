"""`mtsim words`: what each word is worth, in a run or over a sweep."""

from pathlib import Path

from mtsim._util.deferred import Deferred
from mtsim._util.terminal import notify
from mtsim.analysis.words.notes import (
    shown_rows,
    tuning_note,
    word_notes,
)
from mtsim.analysis.words.values import NOT_IN_SET, word_rows
from mtsim.cli import options as opt
from mtsim.cli.output import print_data, print_notes
from mtsim.experiments.words.tables import print_habits, print_values
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun
from mtsim.store.studies import is_study

_MORE = "--details adds the effects on going out and winning, and how the words were played."


#: It needs pandas and polars, and a run does not.
_sweep = Deferred("mtsim.experiments.words.of_sweep")


def print_words(folder: Path, details: bool, output: opt.Format) -> None:
    manifests = (_sweep.print_sweep_words if is_study(folder) else _of_run)(folder, details, output)
    if caution := tuning_note(manifests):
        notify(caution)


def _of_run(folder: Path, details: bool, output: opt.Format) -> list[Manifest]:
    stored = StoredRun(folder)
    values = word_rows(stored, with_habits=details or output != opt.Format.TABLE)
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

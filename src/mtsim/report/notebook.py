"""What a run looks like in a notebook."""

from mtsim.report.findings import who_wins
from mtsim.report.page import filled, standings
from mtsim.report.subjects import RunTables
from mtsim.store.reader import StoredRun


def summary_html(stored: StoredRun) -> str:
    sentences, rows = [stored.partial_note] * stored.is_partial, []
    scope = f"seed {stored.manifest.seed}"
    if stored.game_count:
        run = RunTables(stored)
        sentences += who_wins(run)
        scope, rows = f"{run.scope()} \N{MIDDLE DOT} {scope}", standings(run)
    return filled(
        "summary.html", path=stored.path, scope=scope, sentences=sentences, standings=rows
    )

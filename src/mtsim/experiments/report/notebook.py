"""What a run looks like in a notebook."""

from mtsim.experiments.report.run_findings import who_wins
from mtsim.experiments.report.run_page import standings
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.report.page import filled
from mtsim.store.reader import StoredRun


def summary_html(stored: StoredRun) -> str:
    sentences = [stored.partial_note] if stored.is_partial else []
    table = None
    scope = f"seed {stored.manifest.seed}"
    if stored.game_count:
        run = RunSubject(stored)
        sentences += who_wins(run)
        scope, table = f"{run.scope()} \N{MIDDLE DOT} {scope}", standings(run)
    return filled(
        "report/summary.html", path=stored.path, scope=scope, sentences=sentences, table=table
    )

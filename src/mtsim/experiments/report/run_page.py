"""What a run's page holds."""

from mtsim._util.messages import in_words, interval
from mtsim.analysis.stats.intervals import estimate_in
from mtsim.analysis.words.notes import tuning_note
from mtsim.experiments.report.run_findings import run_findings
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.report.claims import INTERVALS_NOTE
from mtsim.report.page import Grid, Overview, Recipe, grid_row


def run_overview(run: RunSubject) -> Overview:
    stored, manifest = run.stored, run.stored.manifest
    specs = [entrant.spec for entrant in manifest.entrants]
    recipe = Recipe(specs, manifest.rules, manifest.seed, manifest.versions, manifest.command)
    warnings = [stored.partial_note] if stored.is_partial else []
    if in_memory := dict.fromkeys(each.label for each in manifest.entrants if not each.target):
        warnings.append(
            f"The code of {in_words(in_memory)} was not in a file. To make this run again, pass "
            "the same code to mtsim.run, with the options of the command at the end."
        )
    if stored.has("rounds") and (caution := tuning_note([manifest])):
        warnings.append(caution)
    title, findings = stored.path.resolve().name, run_findings(run)
    return Overview(
        title, run.scope(), findings, recipe, warnings, [INTERVALS_NOTE], [standings(run)]
    )


def standings(run: RunSubject) -> Grid:
    rows, has_rivals = [], len(run.labels) > 1
    for label, row in run.ranking.iterrows():
        win_rate = interval(*estimate_in(row, "win_rate", ""), ".1%")
        score = interval(*estimate_in(row, "mean_score", "score_"), ",.1f")
        cells = [f"{int(row['games']):,}", *[win_rate] * has_rivals, score]
        rows.append(grid_row(run.labels, str(label), cells))
    return Grid(["Games", *["Win rate per seat"] * has_rivals, "Mean score"], rows)

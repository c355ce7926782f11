"""The figures and findings of a timing study."""

import pandas as pd

from mtsim.analysis.timing import CHOSEN, MIN_GAMES, TARGETED_WORDS
from mtsim.analysis.timing_advice import timing_advice
from mtsim.report import marks
from mtsim.report.canvas import Canvas
from mtsim.report.charts import Chart
from mtsim.report.findings import Finding
from mtsim.report.subjects import StudyTables
from mtsim.rules.stages import ANY_STAGE, STAGES, TARGETS

COLUMNS = (
    *("strategy", "word", "stage", "target", "games", "versus"),
    *("gain", "low", "high", "edge", "edge_low", "edge_high"),
)
_RULES_OF_THUMB = tuple(target for target in TARGETS if target != CHOSEN)


def findings(study: StudyTables) -> list[Finding]:
    return [Finding(*each) for each in timing_advice(study.results).items()]


def _by_stage(study: StudyTables) -> pd.DataFrame:
    return study.results[study.results["target"] == CHOSEN]


def _by_target(study: StudyTables) -> pd.DataFrame:
    results = study.results
    return results[(results["stage"] == ANY_STAGE) & results["target"].isin(_RULES_OF_THUMB)]


def _gains(
    canvas: Canvas, study: StudyTables, table: pd.DataFrame, split: str, parts: tuple[str, ...]
) -> None:
    words = dict.fromkeys(table["word"])
    rows = {(word, part): f"{word.title()}, {part}" for word in words for part in parts}
    estimate, indexed = ("gain", "low", "high"), table.set_index(["word", split])
    marks.dots_by_strategy(canvas, indexed, estimate, rows, study.shown, band=len(parts))
    canvas.reference(0, across=True)
    canvas.label_axes("Gain from playing it now (points a round)", f"Word and {split}")


def _no_targets(study: StudyTables) -> str:
    if not set(study.words) & set(TARGETED_WORDS):
        return "No word in these rules has a target."
    return "With two players there is only one opponent." if study.study.players == 2 else ""


_NO_ESTIMATE = f"A strategy has no dot where fewer than {MIN_GAMES} games gave it that choice."

SECTIONS = {
    "Timing": [
        Chart(
            "timing",
            "Play a word now, or wait a move?",
            f"Right of the dashed line, playing it now is better. {_NO_ESTIMATE}",
            lambda canvas, study: _gains(canvas, study, _by_stage(study), "stage", STAGES),
            _by_stage,
        ),
        Chart(
            "timing_targets",
            "Whom to aim a word at",
            "The target is the next player, the opponent with fewest tiles, or the one with the "
            "lowest total. A word's targets are tried on the same positions, so the findings can "
            "tell two apart even where their bars overlap.",
            lambda canvas, study: _gains(
                canvas, study, _by_target(study), "target", _RULES_OF_THUMB
            ),
            _by_target,
            _no_targets,
        ),
    ]
}

"""The figures and findings of a timing study."""

import pandas as pd

from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.timing.table import (
    ANY_STAGE,
    CHOSEN,
    MIN_GAMES,
    STAGES,
    TARGETS,
    timing_advice,
)
from mtsim.report import drawing
from mtsim.report.charts import Section
from mtsim.report.claims import Finding
from mtsim.report.drawing import Canvas

TIMING_COLUMNS = (
    *("strategy", "word", "stage", "target", "games", "versus"),
    *("gain", "low", "high", "edge", "edge_low", "edge_high"),
)
_RULES_OF_THUMB = tuple(target for target in TARGETS if target != CHOSEN)


def timing_findings(study: StudySubject) -> list[Finding]:
    return [Finding(*each) for each in timing_advice(study.results).items()]


def _by_stage(study: StudySubject) -> pd.DataFrame:
    return study.results[study.results["target"] == CHOSEN]


def _by_target(study: StudySubject) -> pd.DataFrame:
    results = study.results
    return results[(results["stage"] == ANY_STAGE) & results["target"].isin(_RULES_OF_THUMB)]


def _gains(
    canvas: Canvas, study: StudySubject, table: pd.DataFrame, split: str, parts: tuple[str, ...]
) -> None:
    words = dict.fromkeys(table["word"])
    rows = {(word, part): f"{word.title()}, {part}" for word in words for part in parts}
    estimate, indexed = ("gain", "low", "high"), table.set_index(["word", split])
    drawing.dots_by_strategy(canvas, indexed, estimate, rows, study.shown, band=len(parts))
    canvas.reference(0, across=True)
    canvas.label_axes("Gain from playing it now (points a round)", f"Word and {split}")


def _no_targets(study: StudySubject) -> str:
    if (study.results["target"] == CHOSEN).all():
        return "No word in these rules has a target."
    return "With two players there is only one opponent." if study.study.players == 2 else ""


_NO_ESTIMATE = f"A strategy has no dot where fewer than {MIN_GAMES} games gave it that choice."

TIMING_SECTION = Section[StudySubject]("Timing")


@TIMING_SECTION.chart(
    _by_stage,
    "Play a word now, or wait a move?",
    f"Right of the dashed line, playing it now is better. {_NO_ESTIMATE}",
)
def draw_timing(canvas: Canvas, study: StudySubject, table: pd.DataFrame) -> None:
    _gains(canvas, study, table, "stage", STAGES)


@TIMING_SECTION.chart(
    _by_target,
    "Whom to aim a word at",
    "The target is the next player, the opponent with fewest tiles, or the one with the "
    "lowest total. A word's targets are tried on the same positions, so the findings can "
    "tell two apart even where their bars overlap.",
    _no_targets,
)
def draw_timing_targets(canvas: Canvas, study: StudySubject, table: pd.DataFrame) -> None:
    _gains(canvas, study, table, "target", _RULES_OF_THUMB)

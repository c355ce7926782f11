"""Figures about the words."""

import pandas as pd

from mtsim.analysis.patterns import within_rounds
from mtsim.analysis.words.notes import DRAWN_MEANING, MEANING
from mtsim.analysis.words.worth import effects_in_sample, values_in_set
from mtsim.base.limits import POOLED
from mtsim.report.drawing import marks
from mtsim.report.drawing.canvas import Canvas
from mtsim.report.runs.run_subject import RunSubject
from mtsim.report.runs.section import RunSection
from mtsim.store.reader import StoredRun

_NO_WORDS = "These rules have no word dominoes."

WORD_SECTION = RunSection(by_strategy=True, obstacle=lambda run: "" if run.words else _NO_WORDS)


def _by_word(
    canvas: Canvas, run: RunSubject, table: pd.DataFrame, estimate: list[str], pooled: bool = False
) -> None:
    words = {word: word.title() for word in run.words}
    strategies = [*run.shown, POOLED] if pooled else run.shown
    marks.dots_by_strategy(canvas, table.set_index("word"), estimate, words, strategies)


@WORD_SECTION.chart(
    values_in_set,
    "rounds",
    "What each word is worth to each strategy",
    f"{MEANING} A strategy that was dealt a word in too few games has no dot.",
    columns="^(strategy|word|value|low|high|indistinct_from|note)$",
)
def draw_word_values(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _by_word(canvas, run, table, ["value", "low", "high"], pooled=len(run.labels) > 1)
    canvas.reference(0, across=True)
    canvas.label_axes("Gain from being dealt it (points a round)", "Word")


def _dealt_and_drawn(stored: StoredRun) -> pd.DataFrame:
    return effects_in_sample(stored, within_rounds.SAMPLE_GAMES)


@WORD_SECTION.chart(
    _dealt_and_drawn,
    "turns",
    "What each word is worth, dealt and drawn",
    f"A word's value when dealt is the points that it gains in a round. {DRAWN_MEANING}",
    columns="^(strategy|word|value|low|high)$|drawn",
)
def draw_words_drawn(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    estimate, keys = ["value", "low", "high"], ["strategy", "word"]
    drawn = table[[*keys, *marks.with_ends("drawn")]].set_axis([*keys, *estimate], axis=1)
    both = pd.concat(
        part.set_index(part["word"].str.title() + f", {how}")
        for how, part in (("dealt", table), ("drawn", drawn))
    )
    names = [f"{word.title()}, {how}" for word in run.words for how in ("dealt", "drawn")]
    marks.dots_by_strategy(
        canvas, both, estimate, dict(zip(names, names, strict=True)), run.shown, band=2
    )
    canvas.reference(0, across=True)
    canvas.label_axes("Gain from getting it (points a round)", "Word")


@WORD_SECTION.chart(
    within_rounds.word_plays,
    "turns",
    "When words are played",
    "A word that is drawn late can only be played late, so compare the strategies within a "
    "row. This describes what they do; mtsim timing measures what is best.",
)
def draw_word_plays(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _by_word(canvas, run, table, marks.with_ends("progress"))
    canvas.ax.set_xlim(0, 1)
    marks.as_percent(canvas, "x")
    canvas.label_axes("Mean moment of play (% of the way through the round)", "Word")


@WORD_SECTION.chart(
    values_in_set,
    "rounds",
    "Who is caught holding words",
    "A word that is still in hand when the round ends counts against its holder.",
    columns="^(strategy|word)$|caught",
)
def draw_words_caught(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _by_word(canvas, run, table, marks.with_ends("caught"))
    canvas.ax.set_xlim(left=0)
    marks.as_percent(canvas, "x")
    canvas.label_axes("Rounds ended with the word in hand (%)", "Word")

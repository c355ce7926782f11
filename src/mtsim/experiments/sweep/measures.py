"""What a sweep measures at each value, and the words for it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from mtsim._util.limits import POOLED
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep.table import rounds_differ

ONE_STRATEGY = "Only one strategy played."
TOO_FEW = "Too few games were played."
RUNS_DELETED = "This needs each value's run, and one has been deleted from the sweep's folder."


class Reading(NamedTuple):
    """A measure at one value of the key."""

    setting: Any
    level: Estimate
    #: From the first reading.
    change: Estimate
    games: float


class Measure(NamedTuple):
    heading: str
    #: Its column, and how those of its interval and of its change start.
    column: str
    ends: str
    name: str
    form: str
    unit: str
    #: What a sentence calls it. A strategy or a word may fill the braces.
    subject: str
    #: For going up, and for going down.
    verbs: tuple[str, str] = ("rises", "falls")

    @property
    def is_rate(self) -> bool:
        return self.form.endswith("%")

    def reading(self, setting: object, row: Mapping[str, Any], games: float) -> Reading:
        level = estimate_in(row, self.column, self.ends)
        return Reading(setting, level, estimate_in(row, f"{self.name}_change"), games)


def _plain(heading: str, name: str, form: str, unit: str, subject: str) -> Measure:
    return Measure(heading, name, f"{name}_", name, form, unit, subject)


_OF_A_RATE, _OF_A_WORD = (".1%", "percentage points"), ("+z.1f", "points a round")
WIN_RATE = Measure("Win rate per seat", "win_rate", "", "win_rate", *_OF_A_RATE, "{}'s win rate")
FINAL_SCORE = Measure(
    *("Mean score", "mean_score", "score_", "score", ",.1f", "points", "{}'s mean score"),
    verbs=("worsens", "improves"),
)
ROUND_SCORE = _plain("Points a round", "round_score", ",.1f", "points a round", "{}'s score")
ROUND_SCORE = ROUND_SCORE._replace(verbs=FINAL_SCORE.verbs)
MINUTES = _plain("Minutes a game", "minutes", ",.1f", "minutes", "A game's length")
TURNS = _plain("Turns a game", "turns", ",.1f", "turns", "A game's length")
BLOCKED = _plain("Rounds blocked", "blocked", *_OF_A_RATE, "The share of rounds blocked")
SKILL = _plain("Skill's share", "skill", *_OF_A_RATE, "Skill's share of the result")
LUCK = _plain("Luck, in points", "luck", ",.1f", "points", "The swing that luck gives a result")
DEALT = Measure("When dealt", "value", "", "value", *_OF_A_WORD, "{}'s value")
DRAWN = _plain("When drawn", "drawn", *_OF_A_WORD, "{}'s value when drawn")


def score_measure(sweep: StudySubject) -> Measure:
    return ROUND_SCORE if rounds_differ(sweep.results) else FINAL_SCORE


def each_value(sweep: StudySubject) -> pd.DataFrame:
    return sweep.results.drop_duplicates("value")


def of_the_game(sweep: StudySubject, measure: Measure) -> list[Reading]:
    """A measure of the whole table at each value; none if it can say nothing."""
    rows = [row for row in sweep.records if row["strategy"] == sweep.labels[0]]
    readings = [measure.reading(row["value"], row, sweep.study.games) for row in rows]
    return [] if measure is SKILL and one_strategy(sweep) else _if_measured(readings)


def by_strategy(sweep: StudySubject, measure: Measure) -> dict[str, list[Reading]]:
    found: dict[str, list[Reading]] = {label: [] for label in sweep.shown}
    for row in sweep.records:
        if row["strategy"] in found:
            found[row["strategy"]].append(measure.reading(row["value"], row, row["games"]))
    return found


def by_word(sweep: StudySubject, measure: Measure, label: str = POOLED) -> dict[str, list[Reading]]:
    """Each word's readings, at the settings whose set has it. One with no value is left out."""
    found: dict[str, list[Reading]] = {}
    for row in sweep.word_rows:
        if row["strategy"] == label:
            found.setdefault(row["word"], []).append(
                measure.reading(row["setting"], row, sweep.study.games)
            )
    return {word: readings for word, readings in found.items() if _if_measured(readings)}


def _if_measured(readings: list[Reading]) -> list[Reading]:
    return [] if all(math.isnan(each.level.value) for each in readings) else readings


def break_even(sweep: StudySubject, word: str, label: str = POOLED) -> Estimate:
    row = next(row for row in sweep.word_rows if (row["strategy"], row["word"]) == (label, word))
    return estimate_in(row, "break_even")


def swept_word(sweep: StudySubject) -> str:
    """The word that the sweep varies, if it is of one."""
    group, word, *_ = *sweep.swept_key.split("."), ""
    return word if group in ("points", "count", "words") and word in sweep.study.rules.words else ""


def is_numeric(sweep: StudySubject) -> bool:
    return sweep.results["value"].dtype.kind in "if"


def one_strategy(sweep: StudySubject) -> str:
    return ONE_STRATEGY if len(sweep.labels) == 1 else ""

"""How a measure moves over a sweep, in sentences that give both levels."""

from collections.abc import Iterator

from mtsim.base.messages import as_text, interval
from mtsim.report.pages.claims import MOST_NAMED, scaled, side_of, some_of
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_measures import Measure, Reading, is_numeric


class Movements:
    """Tells the clear changes, and keeps a list of what showed none."""

    def __init__(self, sweep: StudySubject) -> None:
        self._key, self._settings = sweep.swept_key, sweep.settings
        self._is_a_span = is_numeric(sweep) or len(self._settings) == 2
        self.steady: list[str] = []

    @property
    def lead(self) -> str:
        """What the sentences take as read."""
        first, last = as_text(self._settings[0]), as_text(self._settings[-1])
        if self._is_a_span:
            return f"From {self._key} = {first} to {last}:"
        return f"Compared with {self._key} = {first}:"

    def at(self, readings: list[Reading]) -> str:
        return f"at {self._key} = {some_of([as_text(each.setting) for each in readings])}"

    def tell(
        self, measure: Measure, readings: list[Reading], among: int, of: str = ""
    ) -> list[str]:
        """`among` counts the intervals of its topic."""
        subject = measure.subject.format(of)
        told = [f"{subject} {each}" for each in self._clear(measure, readings, among)]
        if not told and len(readings) > 1:
            level = interval(*readings[0].level, measure.form)
            unit = "" if measure.is_rate else f" {measure.unit}"
            self.steady.append(subject if of else f"{subject}, which starts at {level}{unit}")
        return told

    def _clear(self, measure: Measure, readings: list[Reading], among: int) -> Iterator[str]:
        for side, verb in zip((1, -1), measure.verbs, strict=True):
            moved = [
                each for each in readings[1:] if side_of(each.change, 0, among, each.games) == side
            ]
            # Of numbers the last is quoted, since the largest change of several would be biased.
            quoted = moved[-1:] if self._is_a_span or len(moved) > MOST_NAMED else moved
            for each in quoted:
                sentence = f"{verb} {self._how_far(measure, side, readings[0], each)}."
                is_partway = each.setting != self._settings[-1] or not self._is_a_span
                if is_partway and (others := moved[: -len(quoted)]):
                    sentence += f" It also {verb} {self.at(others)}."
                yield sentence

    def _how_far(self, measure: Measure, side: int, first: Reading, later: Reading) -> str:
        before, after = (format(each.level.value, measure.form) for each in (first, later))
        is_rate = measure.is_rate
        if not is_rate:
            after += f" {measure.unit}"
        is_late = first.setting != self._settings[0]  # a word that the first set lacks
        if is_late:
            before += f" {self.at([first])}"
        if is_late or later.setting != self._settings[-1] or not self._is_a_span:
            after += f" {self.at([later])}"
        size = interval(*scaled(later.change, side * (100 if is_rate else 1)), ",.1f")
        return f"from {before} to {after}, by {size}" + (f" {measure.unit}" if is_rate else "")

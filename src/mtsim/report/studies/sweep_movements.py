"""How a measure moves over a sweep, in sentences that give both levels."""

import itertools
import math
from collections.abc import Iterator
from operator import attrgetter

from mtsim.analysis.stats.intervals import Estimate
from mtsim.base.messages import as_text, interval
from mtsim.report.pages.claims import MOST_NAMED, scaled, side_of, some_of
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_measures import Measure, Reading, is_numeric


def change_between(start: Reading, stop: Reading, first: Reading) -> Estimate:
    """Only changes from `first` are paired. Any other gets an interval that is safely wide."""
    if start is first or stop is first:
        return stop.change if start is first else scaled(start.change, -1)

    def reach(estimate: Estimate) -> float:
        return max(estimate.high - estimate.value, estimate.value - estimate.low)

    unpaired = math.hypot(reach(start.level), reach(stop.level))
    least = min(unpaired, reach(start.change) + reach(stop.change))
    change = stop.level.value - start.level.value
    return Estimate(change, change - least, change + least)


class Movements:
    """Tells the clear changes, and keeps lists of the doubtful and of what showed none."""

    def __init__(self, sweep: StudySubject) -> None:
        self._key, self._is_numeric = sweep.swept_key, is_numeric(sweep)
        self._settings = sorted(sweep.settings) if self._is_numeric else sweep.settings
        self._is_a_span = self._is_numeric or len(self._settings) == 2
        self.steady: list[str] = []
        self.doubtful: list[str] = []

    @property
    def lead(self) -> str:
        """What the sentences take as read."""
        first, last = as_text(self._settings[0]), as_text(self._settings[-1])
        if self._is_a_span:
            return f"From {self._key} = {first} to {last}:"
        return f"Compared with {self._key} = {first}:"

    def at(self, readings: list[Reading]) -> str:
        settings = [each.setting for each in readings]
        ordered = sorted(settings) if self._is_numeric else settings
        return f"at {self._key} = {some_of(list(map(as_text, ordered)))}"

    def tests(self, readings: list[Reading]) -> int:
        """How many changes `tell` may test: along a range, that between any two values."""
        return math.comb(len(readings), 2) if self._is_numeric else len(readings[1:])

    def tell(
        self, measure: Measure, readings: list[Reading], among: int, of: str = ""
    ) -> list[str]:
        """`among` counts the tests of its topic."""
        subject = measure.subject.format(of)
        if len(readings) < 2:
            return []
        clear = self._along if self._is_a_span else self._each_from_the_first
        if told := [f"{subject} {each}" for each in clear(measure, readings, among)]:
            return told
        if moved := [each for each in readings[1:] if each.change.low > 0 or each.change.high < 0]:
            self.doubtful.append(
                f"{subject} may differ {self.at(moved)} from {self._level(measure, readings[0])} "
                f"at {as_text(readings[0].setting)}."
            )
        else:
            level = f", which is {self._level(measure, readings[0])} {self.at(readings[:1])}"
            self.steady.append(subject if of else subject + level)
        return []

    def _level(self, measure: Measure, reading: Reading) -> str:
        unit = "" if measure.is_rate else f" {measure.unit}"
        return interval(*reading.level, measure.form) + unit

    def _each_from_the_first(
        self, measure: Measure, readings: list[Reading], among: int
    ) -> Iterator[str]:
        first, *others = readings
        for side in (1, -1):
            moved = [each for each in others if side_of(each.change, 0, among, each.games) == side]
            for each in moved[-1:] if len(moved) > MOST_NAMED else moved:
                sentence = f"{self._leg(measure, first, each, first, True)}."
                if len(moved) > MOST_NAMED:
                    sentence += f" It also {measure.verbs[side < 0]} {self.at(moved[:-1])}."
                yield sentence

    def _along(self, measure: Measure, readings: list[Reading], among: int) -> Iterator[str]:
        """One sentence for the whole range in order, with each value at which it turns."""
        first, known = readings[0], [each for each in readings if not math.isnan(each.level.value)]
        ordered = sorted(known, key=attrgetter("setting")) if self._is_numeric else known
        points = _turning_points(ordered, first, among)
        if not points:
            return
        is_whole = [each.setting for each in points] == [self._settings[0], self._settings[-1]]
        legs = [self._leg(measure, points[0], points[1], first, not is_whole)]
        legs += [
            self._leg(measure, start, stop, first, True, is_onward=True)
            for start, stop in itertools.pairwise(points[1:])
        ]
        yield f"{'; then '.join(legs)}."

    def _leg(
        self,
        measure: Measure,
        start: Reading,
        stop: Reading,
        first: Reading,
        names_settings: bool,
        is_onward: bool = False,
    ) -> str:
        change, is_rate = change_between(start, stop, first), measure.is_rate
        before, after = (format(each.level.value, measure.form) for each in (start, stop))
        after += "" if is_rate else f" {measure.unit}"
        if names_settings:
            before += f" {self.at([start])}" if start.setting != self._settings[0] else ""
            after += f" {self.at([stop])}"
        side = 1 if change.value > 0 else -1
        size = interval(*scaled(change, side * (100 if is_rate else 1)), ",.1f")
        span = f"to {after}" if is_onward else f"from {before} to {after}"
        unit = f" {measure.unit}" if is_rate else ""
        return f"{measure.verbs[side < 0]} {span}, by {size}{unit}"


def _turning_points(ordered: list[Reading], first: Reading, among: int) -> list[Reading]:
    """The two ends of each clear rise and fall, in order. None, if there is none."""

    def side(start: Reading, stop: Reading) -> int:
        return side_of(change_between(start, stop, first), 0, among, min(start.games, stop.games))

    points: list[Reading] = []
    going = 0
    for place, each in enumerate(ordered):
        if not going:
            start = next((old for old in ordered[:place] if side(old, each)), None)
            points, going = ([start, each], side(start, each)) if start else ([], 0)
        elif going * (each.level.value - points[-1].level.value) > 0:
            points[-1] = each if side(points[-2], each) == going else points[-1]
        elif side(points[-1], each) == -going:
            points, going = [*points, each], -going
    # The range's own end is quoted where it will do, as the most extreme of several is flattered.
    if points and side(points[-2], ordered[-1]) == going:
        points[-1] = ordered[-1]
    return points

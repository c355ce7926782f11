"""A sweep's findings in plain sentences: what changed, and then what did not."""

import itertools
import math
from collections.abc import Iterator
from operator import attrgetter, itemgetter

from mtsim._util.limits import POOLED
from mtsim._util.messages import as_text, in_words, interval
from mtsim.analysis.stats.crossing import limit_text
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.stats.regression import FEWEST_GAMES
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep import measures
from mtsim.experiments.sweep.measures import (
    DEALT,
    DRAWN,
    Measure,
    Reading,
    break_even,
    by_strategy,
    by_word,
    is_numeric,
    of_the_game,
    swept_word,
)
from mtsim.report.claims import MOST_NAMED, Finding, close_rivals, named, scaled, side_of, some_of


def change_between(start: Reading, stop: Reading, first: Reading) -> Estimate:
    """The change from one reading to another.

    Only changes from `first` are paired. Any other gets an interval that is safely wide.
    """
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
        # A crossed sweep has many settings, and its heat maps show each.
        self._most_told = 1 if "keys" in sweep.results else MOST_NAMED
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
        """Sentences on a measure's clear changes. `among` counts the tests of its topic."""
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
            for each in moved[-1:] if len(moved) > self._most_told else moved:
                sentence = f"{self._leg(measure, first, each, first, True)}."
                if len(moved) > self._most_told:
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


#: By word and strategy.
_Series = dict[tuple[str, str], list[Reading]]


def sweep_word_findings(sweep: StudySubject, moves: Movements) -> tuple[Finding, Finding]:
    """How their values change, and where they are worth having."""
    dealt, drawn, quiet = _when_dealt(sweep), by_word(sweep, DRAWN), Movements(sweep)
    # Each value when dealt is tested against zero, and those of any kind for a change.
    among = sum(len(each) + moves.tests(each) for each in dealt.values())
    among += sum(map(moves.tests, drawn.values()))
    changes, limits, steady = [], [], []
    verdicts: dict[str, list[str]] = {}
    for (word, label), readings in dealt.items():
        name = word.title() if label == POOLED else f"To {named(label)}, {word.title()}"
        doubts = len(quiet.doubtful)
        moved = quiet.tell(DEALT, readings, among, name)
        helps, hurts = (_on_side(readings, side, among) for side in (1, -1))
        zero = break_even(sweep, word, label)
        if not math.isnan(zero.value) and (moved or (helps and hurts)):
            limits.append(
                f"{name} {_limit(sweep.swept_key, readings, zero, bool(helps and hurts))}"
            )
        elif label == POOLED or hurts:
            whose = name if label == POOLED else f"{word.title()} to {named(label)}"
            at = moves.at(hurts) if moved and hurts else "at some values"
            everywhere = "tried" if len(readings) == len(sweep.settings) else "whose set has it"
            verdict = _verdict(readings, helps, hurts, at, f"at every value {everywhere}")
            verdicts.setdefault(verdict, []).append(whose)
        if label == POOLED:
            moved += quiet.tell(DRAWN, drawn.get(word, []), among, name)
            steady += [name] if len(readings) > 1 and not (moved or quiet.doubtful[doubts:]) else []
        changes += moved
    moves.doubtful += quiet.doubtful
    if steady:
        moves.steady.append(f"The value of {in_words(steady)}")
    limits += [f"{verdict}: {in_words(names)}." for verdict, names in verdicts.items()]
    topic = "The words, over all strategies" if len(sweep.labels) > 1 else "The words"
    return Finding(topic, changes), Finding("Worth having?", limits)


def _when_dealt(sweep: StudySubject) -> _Series:
    """The words' values to all strategies, after the swept word's to each strategy too."""
    focus, pooled = swept_word(sweep), by_word(sweep, DEALT)
    labels = [POOLED, *sweep.shown] if len(sweep.labels) > 1 else [POOLED]
    series = {(focus, label): by_word(sweep, DEALT, label).get(focus, []) for label in labels}
    series |= {(word, POOLED): readings for word, readings in pooled.items()}
    return {key: readings for key, readings in series.items() if readings}


def _on_side(readings: list[Reading], side: int, among: int) -> list[Reading]:
    return [each for each in readings if side_of(each.level, 0, among, each.games) == side]


def _limit(key: str, readings: list[Reading], zero: Estimate, is_sure: bool) -> str:
    curve = {each.setting: each.level for each in readings}
    place = f"being worth having {limit_text(key, curve, zero)}"
    return f"stops {place}." if is_sure else f"seems to stop {place}, but that is not yet sure."


def _verdict(
    readings: list[Reading], helps: list[Reading], hurts: list[Reading], at: str, everywhere: str
) -> str:
    if hurts:
        return f"Worse than a numbered tile {everywhere if hurts == readings else at}"
    if helps == readings:
        return f"Worth having {everywhere}"
    return "Too near zero to tell, at one value or more"


def sweep_findings(sweep: StudySubject) -> list[Finding]:
    moves = Movements(sweep)
    words, worth = sweep_word_findings(sweep, moves)
    found = [words, worth] if words.sentences else []
    length = measures.MINUTES if of_the_game(sweep, measures.MINUTES) else measures.TURNS
    found.append(Finding("Length", _length(sweep, moves, length)))
    if sweep.study.games >= FEWEST_GAMES:
        told = _of_the_game(sweep, moves, measures.SKILL, measures.LUCK)
        found.append(Finding("Luck" if measures.one_strategy(sweep) else "Skill and luck", told))
    if not measures.one_strategy(sweep):
        rates = _of_strategies(sweep, moves, measures.WIN_RATE)
        if rates and sweep.results["par"].nunique() > 1:
            rates.append("Par falls as the table grows, which accounts for some of any change.")
        found.append(Finding("Who wins", rates + _winners(sweep)))
    found.append(Finding("Scores", _of_strategies(sweep, moves, measures.score_measure(sweep))))
    found += [] if words.sentences else [worth]
    found.append(Finding("Not yet sure", moves.doubtful))
    found.append(Finding("No clear change", [f"{each}." for each in moves.steady]))
    if len(sweep.settings) == 1:
        found.append(Finding("Changes", ["There is only one value, so nothing to compare."]))
    return [finding for finding in found if finding.sentences]


def _length(sweep: StudySubject, moves: Movements, length: Measure) -> list[str]:
    """Sentences on a game's length, which give it whether or not it changes."""
    lengths, blocked = (of_the_game(sweep, each) for each in (length, measures.BLOCKED))
    among, own = moves.tests(lengths) + moves.tests(blocked), Movements(sweep)
    told = own.tell(length, lengths, among)
    told += [*own.doubtful, *(f"{each}, shows no clear change." for each in own.steady)]
    return told + moves.tell(measures.BLOCKED, blocked, among)


def _of_the_game(sweep: StudySubject, moves: Movements, *topic: Measure) -> list[str]:
    series = {measure: of_the_game(sweep, measure) for measure in topic}
    among = sum(map(moves.tests, series.values()))
    return [each for measure in topic for each in moves.tell(measure, series[measure], among)]


def _of_strategies(sweep: StudySubject, moves: Movements, measure: Measure) -> list[str]:
    """Win rates and scores are one topic."""
    series = by_strategy(sweep, measure)
    among = 2 * sum(map(moves.tests, series.values()))
    quiet = Movements(sweep)
    told = [
        sentence
        for label, readings in series.items()
        for sentence in quiet.tell(measure, readings, among, named(label))
    ]
    moves.doubtful += quiet.doubtful
    if len(quiet.steady) == len(series) > 1:
        moves.steady.append(measure.subject.format("Each strategy"))
    elif quiet.steady:
        moves.steady.append(in_words(quiet.steady))
    return told


def _winners(sweep: StudySubject) -> list[str]:
    values: dict[str, list[str]] = {}
    played = [row for row in sweep.records if row["games"]]
    if measures.is_numeric(sweep):
        played.sort(key=itemgetter("value"))
    for value, rows in itertools.groupby(played, itemgetter("value")):
        ranked = sorted(rows, key=itemgetter("win_rate"), reverse=True)
        rates = {named(row["strategy"]): estimate_in(row, "win_rate", "") for row in ranked}
        verdict = f"{next(iter(rates))} clearly wins most"
        if close_rivals(rates, tables=len(sweep.settings)):
            verdict = "There is no clear winner"
        values.setdefault(verdict, []).append(as_text(value))
    key = sweep.swept_key
    return [f"{verdict} at {key} = {some_of(at)}." for verdict, at in values.items()]

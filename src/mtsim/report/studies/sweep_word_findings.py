"""What a sweep shows about the words, in plain sentences."""

import math

from mtsim.analysis.stats.crossing import limit_text
from mtsim.analysis.stats.intervals import Estimate
from mtsim.base.limits import POOLED
from mtsim.base.messages import in_words
from mtsim.report.pages.claims import Finding, named, side_of
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_measures import (
    DEALT,
    DRAWN,
    Reading,
    break_even,
    by_word,
    swept_word,
)
from mtsim.report.studies.sweep_movements import Movements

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
    """To all strategies together. The word that is swept comes first, and to each strategy too."""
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

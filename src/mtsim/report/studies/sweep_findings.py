"""A sweep's findings in plain sentences: what changed, and then what did not."""

import itertools
from operator import itemgetter

from mtsim.analysis.stats.intervals import estimate_in
from mtsim.analysis.stats.regression import FEWEST_GAMES
from mtsim.base.messages import as_text, in_words
from mtsim.report.pages.claims import Finding, close_rivals, named, some_of
from mtsim.report.studies import sweep_measures as measures
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_measures import Measure, by_strategy, of_the_game
from mtsim.report.studies.sweep_movements import Movements
from mtsim.report.studies.sweep_word_findings import sweep_word_findings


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
    """It gives the length whether or not that changes."""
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

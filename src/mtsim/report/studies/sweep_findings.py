"""A sweep's findings in plain sentences."""

from mtsim.analysis.stats.intervals import estimate_in
from mtsim.base.messages import as_text, in_words, interval
from mtsim.report.pages.claims import Finding, close_rivals, named, scaled, side_of, some_of
from mtsim.report.studies.study_subject import StudySubject
from mtsim.report.studies.sweep_charts import no_rounds
from mtsim.report.studies.sweep_measures import FINAL_SCORE, OF_THE_GAME, WIN_RATE, Measure, Record


def sweep_findings(sweep: StudySubject) -> list[Finding]:
    found = [Finding("Who wins", _winners(sweep))] if len(sweep.labels) > 1 else []
    if sweep.results["value"].nunique() == 1:
        return [*found, Finding("Changes", ["There is only one value, so nothing to compare."])]
    rates = _changes(sweep, WIN_RATE)
    if sweep.results["par"].nunique() > 1:
        rates.append("Par falls as the table grows, which accounts for some of any change.")
    found += [Finding("Win rates", rates), Finding("Mean scores", _changes(sweep, FINAL_SCORE))]
    if not no_rounds(sweep):
        length, blocked = (_changes(sweep, measure) for measure in OF_THE_GAME)
        found.append(Finding("The game", length + blocked))
    return found


def _winners(sweep: StudySubject) -> list[str]:
    values: dict[str, list[str]] = {}
    for value, rows in sweep.results[sweep.results["games"] > 0].groupby("value", sort=False):
        ranked = rows.sort_values("win_rate", ascending=False).to_dict("records")
        rates = {named(row["strategy"]): estimate_in(row, "win_rate", "") for row in ranked}
        verdict = f"{next(iter(rates))} clearly wins most"
        if close_rivals(rates, tables=sweep.results["value"].nunique()):
            verdict = "There is no clear winner"
        values.setdefault(verdict, []).append(as_text(value))
    key = sweep.swept_key
    return [f"{verdict} at {key} = {some_of(at)}." for verdict, at in values.items()]


def _changes(sweep: StudySubject, measure: Measure) -> list[str]:
    subjects = measure.rows(sweep)
    among = sum(len(rows) - 1 for rows in subjects.values())
    sentences, steady = [], []
    for strategy, (first, *later) in subjects.items():
        subject = measure.subject or named(strategy)
        sides = [side_of(measure.change(row), 0, among, row["games"]) for row in later]
        for side in (1, -1):
            if rows := [row for row, found in zip(later, sides, strict=True) if found == side]:
                sentences.append(f"{subject} {_movement(measure, side, first, rows)}")
        if not any(sides):
            steady.append(subject)
    if steady:
        verb = "shows" if len(steady) == 1 else "show"
        sentences.append(f"{in_words(steady)} {verb} no clear change.")
    return sentences


def _movement(measure: Measure, side: int, first: Record, rows: list[Record]) -> str:
    # The last value is quoted, since the largest of several would be biased.
    *others, last = rows
    factor = 100 if measure.form.endswith("%") else 1
    size = f"by {interval(*scaled(measure.change(last), side * factor), ',.1f')} {measure.unit}"
    before, after = (format(measure.level(row).value, measure.form) for row in (first, last))
    if measure is FINAL_SCORE:  # a score that falls is a gain
        verb = "worsens" if side > 0 else "improves"
        how = f"from {before} to {after}, {size}"
    else:
        verb = "rises" if side > 0 else "falls"
        how = f"{size}, from {before} to {after}"
    span = f"{last['key']} goes from {as_text(first['value'])} to {as_text(last['value'])}"
    sentence = f"{verb} {how}, as {span}."
    if others:
        sentence += f" It also {verb} at {some_of([as_text(row['value']) for row in others])}."
    return sentence

"""What a sweep's page has besides its findings and figures: what was tried, and the tables."""

import math
from collections.abc import Iterator

from mtsim._util.messages import as_text, in_words, interval
from mtsim.analysis.words.notes import tuning_note
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep import measures
from mtsim.experiments.sweep.findings import Movements
from mtsim.experiments.sweep.measures import Measure, Reading
from mtsim.report.claims import named, some_of
from mtsim.report.page import Grid, GridRow, Overview, grid_row
from mtsim.rules.switches import FOR_ALL_WORDS, switches_of

#: A longer table is cut. The data beneath its figure has every row.
_MOST_ROWS = 200
_TITLES = {
    "rules": "How the rules change the game",
    "players": "How the number of players changes the game",
}
_WORD_NOTE = (
    "A word's value is the points that a player gains in a round, against the mean of their "
    "opponents, by being dealt it in place of a numbered tile. It is worth having while that is "
    "above zero."
)


def with_sweep(overview: Overview, sweep: StudySubject) -> Overview:
    key = sweep.swept_key
    caution = tuning_note([run.manifest for run in sweep.runs.values()])
    notes = [_WORD_NOTE] if measures.by_word(sweep, measures.DEALT) else []
    recipe = overview.recipe._replace(rules_heading="Rules at the first value")
    if sweep.base_rules:
        recipe = recipe._replace(rules=sweep.base_rules, rules_heading="Rules before the sweep")
    return overview._replace(
        recipe=recipe,
        summary=_summary(sweep),
        title=_TITLES.get(key, f"How {key} changes the game"),
        about=list(_what_was_tried(sweep)),
        warnings=[*overview.warnings, *([caution] if caution else [])],
        heading="What changed",
        lead=Movements(sweep).lead if len(sweep.settings) > 1 else "",
        notes=[*notes, *overview.notes],
        beneath=_tables(sweep),
    )


def _what_was_tried(sweep: StudySubject) -> Iterator[str]:
    key, values = sweep.swept_key, [as_text(each) for each in sweep.settings]
    tried = some_of(values) if not measures.is_numeric(sweep) else _numbers(values)
    players = some_of([named(label) for label in sweep.labels])
    held = f", and {in_words(sweep.held)}" if sweep.held else ""
    yield f"Simulated games of {players}, with {key} set to {tried}{held}."
    if switch := (switches_of(tuple(sweep.study.rules.words)) | FOR_ALL_WORDS).get(key):
        word = measures.swept_word(sweep).title() or "each word"
        yield f"{named(key)}: {switch.meaning.replace('each word', word)}{_swept_away(sweep)}"


def _swept_away(sweep: StudySubject) -> str:
    key, rules = sweep.swept_key, sweep.base_rules
    if rules is None:
        return ""
    if key not in FOR_ALL_WORDS:
        return f" Before the sweep it was {as_text(rules[key])}."
    words: dict[int, list[str]] = {}
    for word in rules.words:
        words.setdefault(rules[key.replace("all", word)], []).append(word.title())
    if len(words) == 1:
        return f" Before the sweep it was {next(iter(words))}."
    was = "; ".join(f"{value} for {in_words(names)}" for value, names in words.items())
    return f" Before the sweep it was {was}."


def _summary(sweep: StudySubject) -> Grid:
    """Each measure at every value."""
    settings = sorted(sweep.settings) if measures.is_numeric(sweep) else sweep.settings
    of_the_game = (measures.MINUTES, measures.BLOCKED, measures.SKILL, measures.LUCK)
    series = [(each.heading, each, measures.of_the_game(sweep, each)) for each in of_the_game]
    for word, readings in measures.by_word(sweep, measures.DEALT).items():
        series.append((f"{word.title()}'s value", measures.DEALT, readings))
    of_strategies = [measures.score_measure(sweep)]
    for each in (
        of_strategies if measures.one_strategy(sweep) else [measures.WIN_RATE, *of_strategies]
    ):
        for label, readings in measures.by_strategy(sweep, each).items():
            series.append(
                (f"{label}: {each.heading.lower().removesuffix(' per seat')}", each, readings)
            )
    rows = []
    for heading, measure, readings in series:
        cells = {each.setting: _cell(*each.level, measure.form) for each in readings}
        if cells:
            rows.append(GridRow("", "", [heading, *(cells.get(each, "-") for each in settings)]))
    return Grid([sweep.swept_key, *map(as_text, settings)], rows)


def _numbers(values: list[str]) -> str:
    listed = some_of(values)
    return listed if listed.endswith(values[-1]) else f"{listed}, ending with {values[-1]}"


def _tables(sweep: StudySubject) -> dict[str, list[Grid]]:
    """The page's tables, by the figure that they go beneath."""

    def of_words(measure: Measure) -> list[Grid]:
        series = measures.by_word(sweep, measure)
        return [
            _grid(sweep, measure, {"": series[word]}, f"{word.title()}'s value")
            for word in sorted(series, key=lambda word: word != measures.swept_word(sweep))
        ]

    def of_the_game(*wanted: Measure) -> list[Grid]:
        series = {measure: measures.of_the_game(sweep, measure) for measure in wanted}
        return [_grid(sweep, each, {"": series[each]}) for each in wanted if series[each]]

    def by_strategy(measure: Measure) -> list[Grid]:
        return [_grid(sweep, measure, measures.by_strategy(sweep, measure))]

    return {
        "sweep_words": of_words(measures.DEALT),
        "sweep_words_drawn": of_words(measures.DRAWN),
        "sweep_lengths": of_the_game(measures.MINUTES, measures.TURNS),
        "sweep_blocked": of_the_game(measures.BLOCKED),
        "sweep_skill": of_the_game(measures.SKILL),
        "sweep_luck": of_the_game(measures.LUCK),
        "sweep": by_strategy(measures.WIN_RATE),
        "sweep_scores": by_strategy(measures.score_measure(sweep)),
    }


def _grid(
    sweep: StudySubject, measure: Measure, series: dict[str, list[Reading]], heading: str = ""
) -> Grid:
    """A table of readings. `series` is by strategy, or under "" if it belongs to none."""
    rows = []
    for strategy, readings in series.items():
        for place, each in enumerate(readings):
            level = _cell(*each.level, measure.form)
            change = _cell(*each.change, f"+z{measure.form.lstrip('+z')}") if place else ""
            cells = [as_text(each.setting), level, change]
            rows.append(
                grid_row(sweep.labels, strategy, cells) if strategy else GridRow("", "", cells)
            )
    note = ""
    if len(rows) > _MOST_ROWS:
        note = f"The first {_MOST_ROWS} of {len(rows):,} rows. The figure's data has them all."
    return Grid(
        ["Setting", heading or measure.heading, "Change from the first"], rows[:_MOST_ROWS], note
    )


def _cell(value: float, low: float, high: float, form: str) -> str:
    return interval(None if math.isnan(value) else value, low, high, form)

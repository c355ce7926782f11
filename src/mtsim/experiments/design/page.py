"""The page for a publisher: editions side by side, from a design or a sweep of rule sets."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from mtsim._util.limits import POOLED
from mtsim._util.messages import as_text, in_words, interval
from mtsim.analysis.scorecard import MEASURES
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.words.notes import MEANING, tuning_note
from mtsim.cli.output import rows_of
from mtsim.experiments.design.goals import verdict
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.report import drawing, palette
from mtsim.report.charts import Section
from mtsim.report.claims import Finding, named, some_of
from mtsim.report.drawing import Canvas
from mtsim.report.page import Edition, Grid, GridRow, Overview
from mtsim.rules.files import to_toml
from mtsim.rules.sentences import differences_in_words, rules_in_words
from mtsim.store.manifest import strategy_command

#: With a place for this edition's figure, and for the other's.
_SENTENCES = {
    "minutes": "A game takes {} minutes, against {}.",
    "minutes_long": "One game in twenty takes over {} minutes, against {}.",
    "skill": "Skill, or who is playing, explains {} of the result, against {}.",
    "comeback": "The leader at half-time fails to win {} of games, against {}.",
    "stuck": "Someone cannot play for five turns running in {} of games, against {}.",
    "hunt": "Finding the engine takes {} tiles a round, against {}.",
    "blocked": "Nobody goes out in {} of rounds, against {}.",
    "first_seat": "The first seat wins {} more than an equal share of games, against {}.",
    "word_gap": "Being dealt the best word beats the worst by {} points a round, against {}.",
}
_NOTE = (
    "Brackets and bars hold 95% intervals. The sentences allow for all the comparisons on this "
    "page together. The figures hold for the computer players named, at {} seconds a turn."
)


def _differs(one: Estimate, other: Estimate, among: int) -> bool:
    """Whether two estimates differ, taken as independent. Shared deals only make that safer."""
    lower, higher = (each.widened(among) for each in sorted([one, other]))
    return higher.value - lower.value > math.hypot(
        higher.value - higher.low, lower.high - lower.value
    )


def _effects(study: StudySubject, name: str) -> Iterator[str]:
    first, *others = study.editions
    card, base, unclear = study.scorecards[name], study.scorecards[first], []
    for key, measure in MEASURES.items():
        if _differs(card[key], base[key], len(MEASURES) * len(others)):
            yield _SENTENCES[key].format(
                *(interval(*each[key], measure.form) for each in (card, base))
            )
        elif not math.isnan(card[key].value - base[key].value):
            unclear.append(measure.heading.lower())
    if unclear:
        yield f"No clear change in: {'; '.join(unclear)}."


def edition_findings(study: StudySubject) -> list[Finding]:
    (_, base), *others = study.editions.items()
    found = []
    for name, run in others:
        whose = f"{name}: what" if len(others) > 1 else "What"
        changes = differences_in_words(run.manifest.rules, base.manifest.rules)
        found.append(Finding(f"{whose} differs", changes or ["The rules are the same."]))
        found.append(Finding(f"{whose} that does", list(_effects(study, name))))
    return found


def _cell(estimate: Estimate, form: str) -> str:
    return "-" if math.isnan(estimate.value) else interval(*estimate, form)


def _scorecards(study: StudySubject) -> Grid:
    cards = study.scorecards
    known = {
        k: m for k, m in MEASURES.items() if any(not math.isnan(c[k].value) for c in cards.values())
    }
    rows = [
        GridRow(
            "", "", [measure.heading, *(_cell(card[key], measure.form) for card in cards.values())]
        )
        for key, measure in known.items()
    ]
    key = " ".join(f"{measure.heading}: {measure.meaning}." for measure in known.values())
    return Grid(["Scorecard", *cards], rows, key)


def _word_values(study: StudySubject) -> pd.DataFrame:
    names = dict(zip(study.runs, study.editions, strict=False))
    rows = (row for row in study.word_rows if row["strategy"] == POOLED and row["setting"] in names)
    kept = ("word", "value", "low", "high")
    return pd.DataFrame(
        {"edition": names[row["setting"]]} | {k: row[k] for k in kept} for row in rows
    )


def _word_table(study: StudySubject) -> Grid:
    cells = {
        (row["word"], row["edition"]): _cell(estimate_in(row, "value", ""), "+.1f")
        for row in _word_values(study).to_dict("records")
    }
    rows = [
        GridRow(
            "", "", [word.capitalize(), *(cells.get((word, name), "-") for name in study.editions)]
        )
        for word in dict.fromkeys(word for word, _ in cells)
    ]
    return Grid(["Word", *study.editions], rows)


def _no_editions(study: StudySubject) -> str:
    if not study.editions:
        return "This is for a design, or a sweep of rule sets."
    return "" if len(_word_values(study)) else "These games give no word a value."


EDITION_SECTION = Section[StudySubject]("What each word is worth", False, _no_editions)


@EDITION_SECTION.chart(_word_values, "What each word is worth in each edition", MEANING)
def draw_edition_words(canvas: Canvas, study: StudySubject, table: pd.DataFrame) -> None:
    words, editions = list(dict.fromkeys(table["word"])), list(study.editions)
    canvas.rows([canvas.drawable(word.capitalize()) for word in words], 0.2 + 0.11 * len(editions))
    keys: list[tuple[Artist, str]] = []
    for place, offset in enumerate(drawing.offsets(len(editions), 0.7)):
        look: dict[str, Any] = {
            "color": palette.colour_of(place),
            "marker": palette.marker_of(place),
        }
        own = table[table["edition"] == editions[place]].set_index("word").reindex(words)
        canvas.points(np.arange(len(words)) + offset, own[["value", "low", "high"]], True, **look)
        keys.append(
            (Line2D([], [], ls="", **look), canvas.drawable(drawing.shortened(editions[place], 28)))
        )
    canvas.legend([*keys, (canvas.reference(0, across=True), "a numbered tile")])
    canvas.label_axes("Gain from being dealt it (points a round)", "Word")


def _file_name(name: str, number: int) -> str:
    return f"{number}-{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-') or 'rules'}.toml"


def with_editions(overview: Overview, study: StudySubject) -> Overview:
    """The page, made over for a publisher."""
    (first, base), *others = study.editions.items()
    editions = [
        Edition(
            name,
            _file_name(name, n),
            to_toml(run.manifest.rules.changed({"name": name})),
            rules_in_words(run.manifest.rules) if n > 1 or not others else {},
        )
        for n, (name, run) in enumerate(study.editions.items(), start=1)
    ]
    played = base.manifest
    options = [
        "--games",
        played.games,
        "--players",
        played.players,
        "--seed",
        played.seed,
        "--log",
        played.log,
    ]
    specs = [
        f"rules={','.join(each.file for each in editions)}",
        *(each.spec for each in played.entrants),
    ]
    players = some_of([named(label) for label in played.labels])
    about = [
        f"Mexican Train for {played.players}, simulated between the computer players {players}."
    ]
    if study.study.kind == "design" and not (best := rows_of(study.results)[0])["meets"]:
        overview = overview._replace(warnings=[*overview.warnings, verdict(best)])
    if caution := tuning_note([run.manifest for run in study.editions.values()]):
        overview = overview._replace(notes=[caution])
    else:
        overview = overview._replace(notes=[])
    paces = dict.fromkeys(
        as_text(run.manifest.rules.seconds_per_turn) for run in study.editions.values()
    )
    return overview._replace(
        title=f"{some_of([name for name, _ in others])}, against {first}" if others else first,
        about=about,
        summary=None,
        lead="",
        heading="In short",
        findings=edition_findings(study),
        tables=[_scorecards(study)],
        notes=[_NOTE.format(in_words(paces, "or")), *overview.notes],
        beneath={**overview.beneath, "edition_words": [_word_table(study)]},
        editions=editions,
        recipe=overview.recipe._replace(
            seed=played.seed, command=strategy_command("sweep", specs, options)
        ),
    )

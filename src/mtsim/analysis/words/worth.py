"""The value of each word domino, and what players do with it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mtsim.analysis.stats.intervals import UNKNOWN
from mtsim.analysis.stats.regression import FEWEST_GAMES, Fit
from mtsim.analysis.words.habits import HABITS
from mtsim.analysis.words.totals import WordTotals, read_totals
from mtsim.base.limits import POOLED
from mtsim.base.signals import interrupts_deferred
from mtsim.rules.ruleset import Rules, words_in
from mtsim.rules.tiles import WORD_NAMES
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun

if TYPE_CHECKING:
    import pandas as pd

NOT_IN_SET = "not in this set"
TOO_FEW_GAMES = "too few games"
NO_VARIATION = "the margin never varied"

WordRow = dict[str, Any]


def word_rows(stored: StoredRun) -> list[WordRow]:
    """A row for each strategy and word, and then for each word with all strategies pooled."""
    return list(rows_from(read_totals(stored, stored.has("turns")), stored.manifest))


def word_values(stored: StoredRun) -> pd.DataFrame:
    return _frame(word_rows(stored))


def values_in_set(stored: StoredRun) -> pd.DataFrame:
    """The quick part of `word_values`, which needs no turn log, for the words in the run's set."""
    return _in_set(read_totals(stored, read_turns=False), stored.manifest)


def effects_in_sample(stored: StoredRun, games: int) -> pd.DataFrame:
    """As `values_in_set`, from the first games alone, with `drawn` and with no habits."""
    return _in_set(read_totals(stored, read_turns=True, sample=games), stored.manifest)


def _in_set(totals: WordTotals, manifest: Manifest) -> pd.DataFrame:
    words = words_in(manifest.rules)
    table = _frame(list(rows_from(totals, manifest)))
    return table[table["word"].isin(words)].reset_index(drop=True)


def _frame(rows: list[WordRow]) -> pd.DataFrame:
    with interrupts_deferred():  # not before, as pandas is slow to import
        import pandas as pd

    return pd.DataFrame(rows)


def source_of(label: str, manifest: Manifest) -> str:
    """A run of one strategy has only the pooled totals."""
    return label if len(manifest.labels) > 1 else POOLED


def rows_from(totals: WordTotals, manifest: Manifest) -> Iterator[WordRow]:
    for label in (*manifest.labels, POOLED):
        for row in _strategy_rows(totals, source_of(label, manifest), manifest.rules):
            yield {"strategy": label, **row}


def _strategy_rows(totals: WordTotals, label: str, rules: Rules) -> Iterator[WordRow]:
    fits = totals.when_dealt.fits(label)
    value = fits.pop("value")
    pairs, drawn = value.indistinct_pairs(), totals.when_drawn.fits(label)["drawn"]
    for index, word in enumerate(WORD_NAMES):
        penalty = rules.points[word]  # for being caught with it
        row: WordRow = {"word": word, **value.estimate(index, -penalty)._asdict()}
        for outcome, fit in fits.items():
            row |= fit.estimate(index, penalty * (outcome == "own_score")).fields(outcome)
        for habit in HABITS:
            found = totals.habits.estimate(habit, label, index) if rules.count[word] else UNKNOWN
            row |= found.fields(habit)
        alike = sorted(sum(pair) - index for pair in pairs if index in pair)
        row["indistinct_from"] = " ".join(WORD_NAMES[other] for other in alike)
        row["note"] = _note(value, index, rules)
        yield row | drawn.estimate(index, -penalty).fields("drawn")


def _note(value: Fit, index: int, rules: Rules) -> str:
    if not rules.count[WORD_NAMES[index]]:
        return NOT_IN_SET
    if not math.isnan(value.slopes[index]):
        return ""
    return TOO_FEW_GAMES if value.games[index] < FEWEST_GAMES else NO_VARIATION

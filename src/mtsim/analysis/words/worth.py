"""The value of each word domino, and what players do with it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
import polars as pl

from mtsim.analysis.stats.intervals import UNKNOWN
from mtsim.analysis.stats.regression import FEWEST_GAMES, Fit
from mtsim.analysis.words.dealt import DealtWords, read_hands
from mtsim.analysis.words.effects import WordEffects
from mtsim.analysis.words.habits import HABITS, Tally, WordHabits, round_tallies
from mtsim.analysis.words.plays import turn_tallies
from mtsim.base.limits import POOLED
from mtsim.base.terminal import progress
from mtsim.rules.ruleset import Rules, tiles_each, words_in
from mtsim.rules.tiles import WORD_NAMES
from mtsim.store.reader import StoredRun

NOT_IN_SET = "not in this set"
TOO_FEW_GAMES = "too few games"
NO_VARIATION = "the margin never varied"

_MOST_READERS = 3  # each holds a piece of the turn log in memory


def word_values(stored: StoredRun, read_turns: bool = True) -> pd.DataFrame:
    """A row for each strategy and word, and then for each word with all strategies pooled.

    Without `read_turns` it is much quicker, and lacks the habits that only the turn log shows.
    """
    stored.require("rounds")
    manifest = stored.manifest
    effects, habits = WordEffects(manifest.players), WordHabits(manifest.rules)
    if words_in(manifest.rules):
        _read_rounds(stored, effects, habits)
        if read_turns and stored.has("turns"):
            _read_turns(stored, habits)
    return pd.DataFrame(
        row
        for label in (*manifest.labels, POOLED)
        for row in _rows(label, effects.fits(label), habits, manifest.rules)
    )


def _read_rounds(stored: StoredRun, effects: WordEffects, habits: WordHabits) -> None:
    with progress("Reading rounds", stored.game_count) as advance:
        for rounds, games in stored.beside("rounds", "games"):
            hands = read_hands(rounds, stored.manifest)
            effects.add(hands, games)
            habits.add(hands, round_tallies(hands, stored.manifest.rules))
            advance(len(hands.games))


def _read_turns(stored: StoredRun, habits: WordHabits) -> None:
    hand_size = tiles_each(stored.manifest.rules, stored.manifest.players)

    def tally(tables: tuple[pl.LazyFrame, pl.LazyFrame]) -> tuple[DealtWords, dict[str, Tally]]:
        turns, rounds = tables
        hands = read_hands(rounds, stored.manifest)
        return hands, turn_tallies(turns, hands, hand_size)

    readers = ThreadPoolExecutor(min(_MOST_READERS, pl.thread_pool_size()))
    try:
        with progress("Reading turns", stored.game_count) as advance:
            for hands, tallies in readers.map(tally, stored.beside("turns", "rounds")):
                habits.add(hands, tallies)
                advance(len(hands.games))
    finally:
        readers.shutdown(cancel_futures=True)


def _rows(
    label: str, fits: dict[str, Fit], habits: WordHabits, rules: Rules
) -> Iterator[dict[str, Any]]:
    value = fits.pop("value")
    pairs = value.indistinct_pairs()
    for index, word in enumerate(WORD_NAMES):
        row: dict[str, Any] = {"strategy": label, "word": word, **value.estimate(index)._asdict()}
        for outcome, fit in fits.items():
            row |= fit.estimate(index).fields(outcome)
        for habit in HABITS:
            found = habits.estimate(habit, label, index) if rules.count[word] else UNKNOWN
            row |= found.fields(habit)
        alike = sorted(sum(pair) - index for pair in pairs if index in pair)
        row["indistinct_from"] = " ".join(WORD_NAMES[other] for other in alike)
        yield row | {"note": _note(value, index, rules)}


def _note(value: Fit, index: int, rules: Rules) -> str:
    if not rules.count[WORD_NAMES[index]]:
        return NOT_IN_SET
    if not pd.isna(value.slopes[index]):
        return ""
    return TOO_FEW_GAMES if value.games[index] < FEWEST_GAMES else NO_VARIATION


def values_in_set(stored: StoredRun) -> pd.DataFrame:
    """The quick part of `word_values`, for the words that the run's set has."""
    table = word_values(stored, read_turns=False)
    return table[table["word"].isin(words_in(stored.manifest.rules))].reset_index(drop=True)

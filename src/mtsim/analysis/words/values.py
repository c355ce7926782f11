"""The value of each word, from one pass over a run."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import Any

from mtsim._util.deferred import pd
from mtsim._util.limits import POOLED
from mtsim._util.terminal import progress
from mtsim.analysis.stats.intervals import UNKNOWN
from mtsim.analysis.stats.regression import FEWEST_GAMES, Fit
from mtsim.analysis.teams import margin_scale
from mtsim.analysis.words.arrays import DealtWords, read_hands
from mtsim.analysis.words.effects import WordEffects, deal_moments, deal_scales, draw_moments
from mtsim.analysis.words.events import TURN_COLUMNS, WordEvents, read_events
from mtsim.analysis.words.habits import HABITS, WordHabits, round_tallies, turn_tallies
from mtsim.rules.ruleset import Rules, words_in
from mtsim.rules.tiles import FIRST_WORD
from mtsim.store.arrays import row_groups
from mtsim.store.layout import Chunk
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun

_MOST_READERS = 3  # each holds a piece of the log in memory
_GAMES_AT_ONCE = 500  # so that their rows stay in the processor's cache


class WordTotals:
    def __init__(self, manifest: Manifest, batched: bool) -> None:
        self.games = 0
        scale, words = (
            margin_scale(manifest.players, manifest.rules.partners),
            len(manifest.rules.words),
        )
        self.when_dealt = WordEffects(deal_scales(scale), words, batched)
        self.when_drawn = WordEffects({"drawn": scale}, words, batched)
        self.habits = WordHabits(manifest.rules)

    def absorb(self, other: WordTotals) -> None:
        self.games += other.games
        self.when_dealt.absorb(other.when_dealt)
        self.when_drawn.absorb(other.when_drawn)
        self.habits.absorb(other.habits)


def read_totals(
    stored: StoredRun,
    read_turns: bool,
    sample: int | None = None,
    batched: bool = False,
    is_quiet: bool = False,
) -> WordTotals:
    """With `sample`, it takes only that many games from the start, and leaves out the habits."""
    stored.require("rounds")
    totals, table = WordTotals(stored.manifest, batched), "turns" if read_turns else "rounds"
    if not words_in(stored.manifest.rules):
        return totals
    games = min(sample or stored.game_count, stored.game_count)

    def read(portion: tuple[list[Chunk], int]) -> WordTotals:
        with stored.suspecting_files(portion[0]):
            part = WordTotals(stored.manifest, batched)
            return _read_portion(part, stored, *portion, read_turns, with_habits=not sample)

    readers = ThreadPoolExecutor(min(_MOST_READERS, cpu_count() or 1))
    try:
        with progress(f"Reading {table}", games, is_hidden=is_quiet) as advance:
            for part in readers.map(read, _first_games(stored.portions(table), games)):
                totals.absorb(part)
                advance(part.games)
    finally:
        readers.shutdown(cancel_futures=True)
    return totals


def _first_games(portions: Iterator[list[Chunk]], wanted: int) -> Iterator[tuple[list[Chunk], int]]:
    """The portions that hold them, each with how many of its games count."""
    for chunks in portions:
        games = min(wanted, sum(chunk.games for chunk in chunks))
        if games:
            yield chunks, games
        wanted -= games


def _read_portion(
    totals: WordTotals,
    stored: StoredRun,
    chunks: Sequence[Chunk],
    games: int,
    read_turns: bool,
    with_habits: bool,
) -> WordTotals:
    rules = stored.manifest.rules
    hands = read_hands(stored, chunks)
    totals.games = games
    for start in range(0, games, _GAMES_AT_ONCE):
        some = hands.some(slice(start, min(start + _GAMES_AT_ONCE, games)))
        totals.when_dealt.add(some, deal_moments(some))
    if with_habits:
        totals.habits.add(hands, round_tallies(hands, rules))
    for events in _events(stored, chunks, hands) if read_turns else ():
        totals.when_drawn.add(events.hands.some(slice(games)), draw_moments(events, rules)[:games])
        if with_habits:
            totals.habits.add(events.hands, turn_tallies(events, rules))
        if (games := games - len(events.hands)) <= 0:
            break
    return totals


def _events(stored: StoredRun, chunks: Sequence[Chunk], hands: DealtWords) -> Iterator[WordEvents]:
    for turns in row_groups(stored.files("turns", chunks), stored.manifest, *TURN_COLUMNS):
        events = read_events(turns, hands)
        yield events
        hands = hands.some(slice(len(events.hands), None))


NOT_IN_SET = "not in this set"
TOO_FEW_GAMES = "too few games"
NO_VARIATION = "the margin never varied"

WordRow = dict[str, Any]


def word_rows(stored: StoredRun) -> list[WordRow]:
    """A row for each strategy and word, and then for each word with all strategies pooled."""
    return list(rows_from(read_totals(stored, stored.has("turns")), stored.manifest))


def word_values(stored: StoredRun) -> pd.DataFrame:
    return pd.DataFrame(word_rows(stored))


def values_in_set(stored: StoredRun) -> pd.DataFrame:
    """The quick part of `word_values`, which needs no turn log, for the words in the run's set."""
    return _in_set(read_totals(stored, read_turns=False), stored.manifest)


def effects_in_sample(stored: StoredRun, games: int) -> pd.DataFrame:
    """As `values_in_set`, from the first games alone, with `drawn` and with no habits."""
    return _in_set(read_totals(stored, read_turns=True, sample=games), stored.manifest)


def _in_set(totals: WordTotals, manifest: Manifest) -> pd.DataFrame:
    words = words_in(manifest.rules)
    table = pd.DataFrame(list(rows_from(totals, manifest)))
    return table[table["word"].isin(words)].reset_index(drop=True)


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
    names = list(rules.words)
    for index, word in enumerate(names):
        penalty = rules.points[word]  # for being caught with it
        row: WordRow = {"word": word, **value.estimate(index, -penalty)._asdict()}
        for outcome, fit in fits.items():
            row |= fit.estimate(index, penalty * (outcome == "own_score")).fields(outcome)
        for habit in HABITS:
            found = totals.habits.estimate(habit, label, index) if rules.count[word] else UNKNOWN
            row |= found.fields(habit)
        alike = sorted(sum(pair) - index for pair in pairs if index in pair)
        row["indistinct_from"] = " ".join(names[other] for other in alike)
        row["note"] = _note(value, index, rules)
        yield row | drawn.estimate(index, -penalty).fields("drawn")


def _note(value: Fit, index: int, rules: Rules) -> str:
    if not rules.count[FIRST_WORD + index]:
        return NOT_IN_SET
    if not math.isnan(value.slopes[index]):
        return ""
    return TOO_FEW_GAMES if value.games[index] < FEWEST_GAMES else NO_VARIATION

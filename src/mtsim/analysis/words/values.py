"""The value of each word, from one pass over a run."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from threadpoolctl import threadpool_limits

from mtsim._util.deferred import Deferred, pd
from mtsim._util.limits import POOLED
from mtsim._util.terminal import progress
from mtsim.analysis.stats.intervals import UNKNOWN
from mtsim.analysis.stats.regression import FEWEST_GAMES, Fit
from mtsim.analysis.teams import margin_scale
from mtsim.analysis.words.arrays import DealtWords, read_hands
from mtsim.analysis.words.effects import WordEffects, deal_moments, deal_scales
from mtsim.analysis.words.habits import HABITS, WordHabits, round_tallies
from mtsim.analysis.words.turn_sums import STORED_AS, TurnSums
from mtsim.rules.ruleset import Rules, words_in
from mtsim.rules.tiles import FIRST_WORD
from mtsim.store.arrays import attachments, row_groups
from mtsim.store.layout import Chunk
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun

_READERS = 3  # each holds a piece of the log in memory
#: It needs Numba, which only a file with no stored sums is worth waiting for.
_turns = Deferred("mtsim.analysis.words.turns")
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
    with_habits: bool = True,
) -> WordTotals:
    """With `sample`, it takes only that many games from the start."""
    stored.require("rounds")
    totals, table = WordTotals(stored.manifest, batched), "turns" if read_turns else "rounds"
    if not words_in(stored.manifest.rules):
        return totals
    games = min(sample or stored.game_count, stored.game_count)

    def read(portion: tuple[list[Chunk], int]) -> WordTotals:
        with stored.suspecting_files(portion[0]):
            part = WordTotals(stored.manifest, batched)
            return _read_portion(part, stored, *portion, read_turns, with_habits)

    portions = list(_first_games(stored.portions(table), games))
    readers = ThreadPoolExecutor(_READERS)
    try:
        if read_turns and not attachments(stored.files(table, stored.chunks[:1])[0], STORED_AS):
            _turns.read_rounds.load()  # here, where Ctrl-C can be put off
        # On a busy machine, BLAS would spend far longer waiting for its threads than working.
        with (
            threadpool_limits(1),
            progress(f"Reading {table}", games, is_hidden=is_quiet) as advance,
        ):
            for part in readers.map(read, portions):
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
    if not read_turns:
        return totals
    for sums in _turn_sums(stored, chunks, hands):
        some = hands.some(slice(len(sums.counts)))
        totals.when_drawn.add(some.some(slice(games)), sums.moments[:games])
        if with_habits:
            totals.habits.add(some, sums.tallies(some))
        hands = hands.some(slice(len(some), None))
        if (games := games - len(some)) <= 0:
            break
    return totals


def _turn_sums(stored: StoredRun, chunks: Sequence[Chunk], hands: DealtWords) -> Iterator[TurnSums]:
    """Some games' at a time."""
    manifest, done = stored.manifest, 0
    for path in stored.files("turns", chunks):
        if pieces := attachments(path, STORED_AS):
            parts = (TurnSums.from_bytes(each, hands.players, hands.words) for each in pieces)
        else:
            groups = row_groups([path], manifest, *_turns.columns_for(manifest.rules))
            parts = (
                _turns.sum_turns(each, hands.some(slice(done, None)), manifest.rules)
                for each in groups
            )
        for sums in parts:
            done += len(sums.counts)
            yield sums


NOT_IN_SET = "not in this set"
TOO_FEW_GAMES = "too few games"
NO_VARIATION = "the margin never varied"

WordRow = dict[str, Any]


def word_rows(stored: StoredRun, with_habits: bool = True) -> list[WordRow]:
    """A row for each strategy and word, and then for each word with all strategies pooled."""
    totals = read_totals(stored, stored.has("turns"), with_habits=with_habits)
    return list(rows_from(totals, stored.manifest))


def word_values(stored: StoredRun) -> pd.DataFrame:
    return pd.DataFrame(word_rows(stored))


def values_in_set(stored: StoredRun) -> pd.DataFrame:
    """The quick part of `word_values`, which needs no turn log, for the words in the run's set."""
    return _in_set(read_totals(stored, read_turns=False), stored.manifest)


def effects_in_sample(stored: StoredRun, games: int) -> pd.DataFrame:
    """As `values_in_set`, from the first games alone, with `drawn` and with no habits."""
    return _in_set(
        read_totals(stored, read_turns=True, sample=games, with_habits=False), stored.manifest
    )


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

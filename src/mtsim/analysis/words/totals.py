"""One pass over a run, which gathers all that is known of its words."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

from mtsim.analysis.words.dealt import DealtWords, read_hands
from mtsim.analysis.words.drawn import draw_moments
from mtsim.analysis.words.effects import WordEffects, deal_moments, deal_scales
from mtsim.analysis.words.events import TURN_COLUMNS, WordEvents, read_events
from mtsim.analysis.words.habits import WordHabits, round_tallies
from mtsim.analysis.words.plays import turn_tallies
from mtsim.base.terminal import progress
from mtsim.rules.ruleset import tiles_each, words_in
from mtsim.store.as_arrays import row_groups
from mtsim.store.layout import Chunk
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun

_MOST_READERS = 3  # each holds a piece of the log in memory
_GAMES_AT_ONCE = 500  # so that their rows stay in the processor's cache


class WordTotals:
    def __init__(self, manifest: Manifest, batched: bool) -> None:
        self.games = 0
        self.when_dealt = WordEffects(deal_scales(manifest.players), batched)
        self.when_drawn = WordEffects({"drawn": manifest.players - 1}, batched)
        self.habits = WordHabits(manifest.rules)

    def absorb(self, other: "WordTotals") -> None:
        self.games += other.games
        self.when_dealt.absorb(other.when_dealt)
        self.when_drawn.absorb(other.when_drawn)
        self.habits.absorb(other.habits)


def read_totals(
    stored: StoredRun, read_turns: bool, sample: int | None = None, batched: bool = False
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
        with progress(f"Reading {table}", games) as advance:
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
    manifest, rules = stored.manifest, stored.manifest.rules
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
            hand_size = tiles_each(rules, manifest.players)
            totals.habits.add(events.hands, turn_tallies(events, hand_size))
        if (games := games - len(events.hands)) <= 0:
            break
    return totals


def _events(stored: StoredRun, chunks: Sequence[Chunk], hands: DealtWords) -> Iterator[WordEvents]:
    for turns in row_groups(stored.files("turns", chunks), stored.manifest, *TURN_COLUMNS):
        events = read_events(turns, hands)
        yield events
        hands = hands.some(slice(len(events.hands), None))

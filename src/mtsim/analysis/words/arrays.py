"""Some games' dealt words and word events, as arrays.

The sum may wrap, and a count may borrow from the next, so long as each ends from 0 to 255.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtsim._util.limits import POOLED
from mtsim.analysis.stats.intervals import Array
from mtsim.rules.tiles import ACTION_NAMES, WORD_KINDS
from mtsim.store.arrays import read_arrays
from mtsim.store.layout import Chunk
from mtsim.store.parquet.reading import Decoded
from mtsim.store.reader import StoredRun
from mtsim.store.schemas import FIRST_WORD_PLACE

_COUNTERS = np.dtype("<i8")
#: By counter: what adds one to it.
ONE_MORE = np.eye(_COUNTERS.itemsize, dtype=np.uint8).view(_COUNTERS).ravel()


def running_sum(changes: Array) -> Array:
    """The sum before each change, and last of them all."""
    sums = np.empty(len(changes) + 1, changes.dtype)
    sums[0] = 0
    np.cumsum(changes, out=sums[1:])
    return sums


def separate(counters: Array, count: int) -> Array:
    """By counter, and then as given."""
    as_bytes = counters.astype(_COUNTERS, copy=False).view(np.uint8)
    return as_bytes.reshape(-1, _COUNTERS.itemsize).T[:count].astype(np.int16, order="C")


@dataclasses.dataclass(frozen=True)
class DealtWords:
    """Rounds that a timed game did not reach hold zeros."""

    labels: list[str]
    #: By game: its number.
    number: Array
    #: By game and seat. A strategy is a place in `labels`.
    strategy: Array
    win: Array
    #: By game and round.
    was_played: Array
    turns: Array
    #: By game, round and seat.
    score: Array
    went_out: Array
    #: By game, round, seat and word.
    dealt: Array
    left: Array

    def __len__(self) -> int:
        return len(self.strategy)

    @property
    def players(self) -> int:
        return int(self.strategy.shape[1])

    @property
    def rounds(self) -> Array:
        """By game, seat and word: how many rounds were played."""
        shape = (*self.strategy.shape, WORD_KINDS)
        return np.broadcast_to(self.was_played.sum(axis=1)[:, None, None], shape)

    @property
    def dealt_in_game(self) -> Array:
        return over_rounds(self.dealt)

    @property
    def margin(self) -> Array:
        """By game, round and seat, and times the number of opponents, so that it is whole."""
        return np.asarray(np.einsum("grs->gr", self.score)[..., None] - self.players * self.score)

    def some(self, games: slice) -> "DealtWords":
        arrays = {name: each[games] for name, each in vars(self).items() if name != "labels"}
        return dataclasses.replace(self, **arrays)

    def by_strategy(self, values: Array) -> Iterator[tuple[str, Array, Array]]:
        """From values by game and seat: a strategy, the games it sat in, and its total in each.

        A run of one strategy has only the pooled totals.
        """
        yield POOLED, self.number, np.einsum("gs...->g...", values)
        for label in np.unique(self.strategy) if len(self.labels) > 1 else ():
            is_its = self.strategy == label
            sat = np.flatnonzero(is_its.any(axis=1))
            totals = np.einsum("gs,gs...->g...", is_its[sat], values[sat])
            yield self.labels[label], self.number[sat], totals


def over_rounds(counts: Array) -> Array:
    """Quicker than `sum`, and keeps the type. A game's copies of a word fit in a byte."""
    return np.asarray(np.einsum("gr...->g...", counts))


def read_hands(stored: StoredRun, chunks: Sequence[Chunk]) -> DealtWords:
    manifest, players = stored.manifest, stored.manifest.players
    games = read_arrays(stored.files("games", chunks), manifest, "game", "strategy", "win")
    columns = ("round", "score", "went_out", "turns", "dealt", "left")
    rounds = read_arrays(stored.files("rounds", chunks), manifest, *columns)
    number = rounds["round"].values[::players].astype(int) - 1
    shape = (len(games["win"].values) // players, manifest.rules.rounds)
    slots = np.ravel_multi_index((np.cumsum(number == 0) - 1, number), shape)

    def spread(values: Array) -> Array:
        """From the table's rows, to game, round and seat."""
        by_round = values.reshape(len(slots), players, *values.shape[1:])
        filled = np.zeros((shape[0] * shape[1], *by_round.shape[1:]), values.dtype)
        filled[slots] = by_round
        return filled.reshape(*shape, *by_round.shape[1:])

    turns = spread(rounds["turns"].values)[:, :, 0]
    return DealtWords(
        labels=manifest.labels,
        number=games["game"].values[::players],
        strategy=games["strategy"].values.reshape(-1, players),
        win=games["win"].values.reshape(-1, players),
        was_played=np.bincount(slots, minlength=turns.size).reshape(shape) > 0,
        turns=turns,
        score=spread(rounds["score"].values.astype(np.int32)),
        went_out=spread(rounds["went_out"].values),
        dealt=spread(_word_counts(rounds["dealt"])),
        left=spread(_word_counts(rounds["left"])),
    )


def _word_counts(hands: Decoded) -> Array:
    """By row and word."""
    assert hands.lengths is not None
    words = np.flatnonzero(hands.values >= FIRST_WORD_PLACE)
    rows = np.arange(len(hands.lengths), dtype=np.int32).repeat(hands.lengths).take(words)
    counts = np.zeros((len(hands.lengths), WORD_KINDS), np.uint8)
    cells = rows * WORD_KINDS + (hands.values.take(words) - FIRST_WORD_PLACE)
    np.add.at(counts.reshape(-1), cells, np.uint8(1))
    return counts


TURN_COLUMNS = ("step", "turn", "seat", "action", "tile", "target", "gave", "got", "boneyard")
#: In place of a seat or a word. A numbered tile is below 0 too, but above this.
ABSENT = -FIRST_WORD_PLACE - 1

_PLACED, _PLAYED_WORD = map(ACTION_NAMES.index, ("place", "word"))


@dataclass(frozen=True)
class WordEvents:
    """A word changes hands only in a row whose own tile is a word. Each such row is an event."""

    #: Of the same games.
    hands: DealtWords
    #: By row.
    actions: Array
    actors: Array
    boneyards: Array
    #: By round played: its first row and first event, and its place among all games' rounds.
    first_rows: Array
    first_events: Array
    slots: Array
    #: By event. `round` is a place among the rounds played, and `game` in `hands`.
    row: Array
    round: Array
    game: Array
    turn: Array
    seat: Array
    is_play: Array
    target: Array
    #: By event: a place in WORD_NAMES.
    word: Array
    gave: Array
    got: Array

    def by_round(self, values: Array) -> Array:
        """Values by game and round, for the rounds that were played."""
        return values.reshape(-1, *values.shape[2:]).take(self.slots, axis=0)


def read_events(turns: Mapping[str, Decoded], hands: DealtWords) -> WordEvents:
    """`hands` begins with the same game as `turns`, and may go on further."""
    first_rows = np.flatnonzero(turns["step"].values == 0)
    slots = np.flatnonzero(hands.was_played)[: len(first_rows)]
    games = slots // hands.was_played.shape[1]
    tiles = turns["tile"]
    words = np.flatnonzero(tiles.values >= FIRST_WORD_PLACE)
    rows = np.flatnonzero(_presence(tiles)).take(words)
    first_events = np.searchsorted(rows, first_rows)
    rounds = np.arange(len(first_rows)).repeat(np.diff(first_events, append=len(rows)))
    actions = turns["action"].values.take(rows)
    return WordEvents(
        hands=hands.some(slice(games[-1] + 1)),
        actions=turns["action"].values,
        actors=turns["seat"].values,
        boneyards=turns["boneyard"].values,
        first_rows=first_rows,
        first_events=first_events,
        slots=slots,
        row=rows,
        round=rounds,
        game=games.take(rounds),
        turn=turns["turn"].values.take(rows),
        seat=turns["seat"].values.take(rows),
        is_play=(actions == _PLACED) | (actions == _PLAYED_WORD),
        target=_at_events(turns["target"], rows),
        word=tiles.values.take(words) - FIRST_WORD_PLACE,
        gave=_at_events(turns["gave"], rows, FIRST_WORD_PLACE),
        got=_at_events(turns["got"], rows, FIRST_WORD_PLACE),
    )


def _presence(column: Decoded) -> Array:
    assert column.present is not None
    return column.present


def _at_events(column: Decoded, rows: Array, less: int = 0) -> Array:
    """For a column that only a word's row can fill."""
    filled = np.full(len(rows), ABSENT, np.int16)
    filled[np.flatnonzero(_presence(column).take(rows))] = column.values.astype(np.int16) - less
    return filled

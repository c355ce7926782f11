"""Some games' dealt words, as arrays."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mtsim._util.limits import POOLED
from mtsim.analysis.stats.intervals import Array
from mtsim.analysis.teams import scaled_margins
from mtsim.store.arrays import read_arrays
from mtsim.store.layout import Chunk
from mtsim.store.parquet.reading import Decoded
from mtsim.store.reader import StoredRun
from mtsim.store.schemas import FIRST_WORD_PLACE


@dataclasses.dataclass(frozen=True)
class DealtWords:
    """Rounds that a game did not reach hold zeros."""

    labels: list[str]
    partners: bool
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
    def words(self) -> int:
        return int(self.dealt.shape[-1])

    @property
    def rounds(self) -> Array:
        """By game, seat and word: how many rounds were played."""
        shape = (*self.strategy.shape, self.words)
        return np.broadcast_to(self.was_played.sum(axis=1)[:, None, None], shape)

    @property
    def dealt_in_game(self) -> Array:
        return over_rounds(self.dealt)

    @property
    def margin(self) -> Array:
        """By game, round and seat, as `scaled_margins` gives it."""
        return scaled_margins(self.score, self.partners)

    def some(self, games: slice) -> "DealtWords":
        arrays: dict[str, Any] = {
            name: each[games] for name, each in vars(self).items() if isinstance(each, np.ndarray)
        }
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
    """Quicker than `sum`, and keeps the type."""
    return np.asarray(np.einsum("gr...->g...", counts))


def read_hands(stored: StoredRun, chunks: Sequence[Chunk]) -> DealtWords:
    manifest, players = stored.manifest, stored.manifest.players
    games = read_arrays(stored.files("games", chunks), manifest, "game", "strategy", "win")
    columns = ("round", "score", "went_out", "turns", "dealt", "left")
    rounds = read_arrays(stored.files("rounds", chunks), manifest, *columns)
    number = rounds["round"].values[::players].astype(int) - 1
    shape = (len(games["win"].values) // players, number.max() + 1)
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
        partners=manifest.rules.partners,
        number=games["game"].values[::players],
        strategy=games["strategy"].values.reshape(-1, players),
        win=games["win"].values.reshape(-1, players),
        was_played=np.bincount(slots, minlength=turns.size).reshape(shape) > 0,
        turns=turns,
        score=spread(rounds["score"].values.astype(np.int32)),
        went_out=spread(rounds["went_out"].values),
        dealt=spread(word_counts(rounds["dealt"], len(manifest.rules.words))),
        left=spread(word_counts(rounds["left"], len(manifest.rules.words))),
    )


def word_counts(hands: Decoded, kinds: int) -> Array:
    """By row and word."""
    assert hands.lengths is not None
    words = np.flatnonzero(hands.values >= FIRST_WORD_PLACE)
    rows = np.arange(len(hands.lengths), dtype=np.int32).repeat(hands.lengths).take(words)
    counts = np.zeros((len(hands.lengths), kinds), np.uint16)
    cells = rows * kinds + (hands.values.take(words) - FIRST_WORD_PLACE)
    np.add.at(counts.reshape(-1), cells, np.uint16(1))
    return counts

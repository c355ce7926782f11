"""A piece of the rounds table as arrays, with each hand reduced to its count of each word."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from mtsim.analysis.stats.intervals import Array
from mtsim.base.limits import POOLED
from mtsim.rules.tiles import WORD_KINDS, WORD_NAMES
from mtsim.store.manifest import Manifest


def names_a_word(column: str) -> pl.Expr:
    """Numbered tiles start with a digit, which sorts before any letter."""
    return pl.col(column) >= "a"


def word_index(column: str) -> pl.Expr:
    """A tile's place in WORD_NAMES, or -1."""
    index = pl.col(column).cast(pl.Enum(WORD_NAMES), strict=False).to_physical()
    return index.cast(pl.Int8).fill_null(-1)


@dataclass(frozen=True)
class DealtWords:
    """Rounds that a timed game did not reach hold zeros."""

    labels: list[str]
    #: Each game's number.
    games: Array
    #: By game and seat: a place in `labels`.
    strategy: Array
    #: By game and round.
    was_played: Array
    turns: Array
    #: By game, round and seat.
    score: Array
    went_out: Array
    #: By game, round, seat and word.
    dealt: Array
    left: Array

    @property
    def rounds(self) -> Array:
        """By game, seat and word: how many rounds were played."""
        shape = (*self.strategy.shape, WORD_KINDS)
        return np.broadcast_to(self.was_played.sum(axis=1)[:, None, None], shape)

    def by_strategy(self, values: Array, games: slice = slice(None)) -> Iterator[tuple[str, Array]]:
        """Values by game and seat, as each strategy's total in each game that it sat in."""
        strategy, pooled = self.strategy[games], values.sum(axis=1)
        yield POOLED, pooled
        if len(self.labels) == 1:
            yield self.labels[0], pooled
            return
        for label in np.unique(strategy):
            is_its = strategy == label
            sat = np.flatnonzero(is_its.any(axis=1))
            yield self.labels[label], np.einsum("gs,gs...->g...", is_its[sat], values[sat])


def read_hands(rounds: pl.LazyFrame, manifest: Manifest) -> DealtWords:
    label = pl.col("strategy").cast(pl.Enum(manifest.labels)).to_physical()
    rows = rounds.select("game", "round", "seat", label, "score", "went_out", "turns").collect()
    game, seat = rows["game"].rle_id().to_numpy().astype(np.int64), rows["seat"].to_numpy()
    shape = (int(game[-1]) + 1, manifest.rules.rounds, manifest.players)
    cell = np.ravel_multi_index((game, rows["round"].to_numpy() - 1, seat), shape)

    def spread(values: Array | bool) -> Array:
        filled = np.zeros(shape, np.asarray(values).dtype)
        filled.reshape(-1)[cell] = values
        return filled

    return DealtWords(
        labels=manifest.labels,
        games=spread(rows["game"].to_numpy())[:, 0, 0].copy(),
        strategy=spread(rows["strategy"].to_numpy())[:, 0],
        was_played=spread(True)[:, :, 0],
        turns=spread(rows["turns"].to_numpy())[:, :, 0],
        score=spread(rows["score"].to_numpy()),
        went_out=spread(rows["went_out"].to_numpy()),
        dealt=_word_counts(rounds, "dealt", cell, shape),
        left=_word_counts(rounds, "left", cell, shape),
    )


def _word_counts(rounds: pl.LazyFrame, column: str, cell: Array, shape: tuple[int, ...]) -> Array:
    tiles = rounds.select(column).with_row_index().explode(column).filter(names_a_word(column))
    words = tiles.select("index", word_index(column)).collect(engine="streaming")
    places = cell[words["index"].to_numpy()] * WORD_KINDS + words[column].to_numpy()
    counts = np.zeros((*shape, WORD_KINDS), np.uint8)
    np.add.at(counts.reshape(-1), places, np.uint8(1))
    return counts

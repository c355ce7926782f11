"""The turn log, a few whole games at a time, and its rows as the engine's own events."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtsim.engine import codes, journal
from mtsim.rules.actions import ACTION_NAMES
from mtsim.rules.tiles import MEXICAN, TILES
from mtsim.store.allocator import keep_freed_memory
from mtsim.store.layout import MEXICAN_IN_LOG, Chunk
from mtsim.store.reader import StoredRun
from mtsim.store.streaming import in_whole_games
from mtsim.store.tile_places import TILE_NAMES

Array = NDArray[Any]

#: About the most legal moves that are described at once, unless one game has more.
_MOVES_A_BATCH = 400_000


def logged_games(stored: StoredRun, chunk: Chunk) -> Iterator[pl.DataFrame]:
    """The chunk's turn log in order, with the actor's `strategy` and `win`."""
    keep_freed_memory()
    [path], players = stored.files("turns", [chunk]), stored.manifest.players
    seats = stored.between("games", *chunk).sort("game", "seat").select("strategy", "win").collect()
    for rows in in_whole_games("turns", path):
        seated = rows.hstack(seats[(rows["game"] - chunk.start) * players + rows["seat"]])
        for start, stop in itertools.pairwise(_batch_edges(rows)):
            yield seated[start:stop]


def game_edges(rows: pl.DataFrame) -> Array:
    """Each game's first row, and then the number of rows."""
    return _edges(rows["game"].to_numpy())


def _edges(values: Array) -> Array:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))


def _batch_edges(rows: pl.DataFrame) -> Array:
    edges = game_edges(rows)
    moves_before = rows["choices"].fill_null(0).to_numpy().cumsum()[edges[:-1]]
    return edges[_edges(moves_before // _MOVES_A_BATCH)]


def as_journal(rows: pl.DataFrame, players: int) -> pl.DataFrame:
    """Each row's `event` and `aftermath`. The log lacks an event's kind of move and near number."""
    return rows.select(event=_event(players), aftermath=_AFTERMATH)


def _packed(fields: dict[tuple[int, int], pl.Expr]) -> pl.Expr:
    """A null leaves its bits at zero."""
    parts = [value.cast(pl.Int64) * (1 << first_bit) for (first_bit, _), value in fields.items()]
    return pl.sum_horizontal(parts)


def _tile(name: str) -> pl.Expr:
    return pl.lit(pl.Series(list(map(int, TILES)))).gather(_place(name, TILE_NAMES))


def _place(name: str, names: tuple[str, ...]) -> pl.Expr:
    return pl.col(name).cast(pl.Enum(names)).to_physical()


@functools.cache
def _event(players: int) -> pl.Expr:
    seat, train = pl.col("seat"), pl.col("train")
    owner = (train - seat) % players
    optional = {
        codes.TILE: _tile("tile"),
        codes.TRAIN: pl.when(train == MEXICAN_IN_LOG).then(MEXICAN).otherwise(owner),
        codes.FAR: pl.col("far"),
        codes.TARGET: (pl.col("target") - seat) % players,
        codes.LEFTWARD: (pl.col("direction") == 1).cast(pl.Int64),
        codes.GAVE: _tile("gave"),
        journal.GOT: _tile("got"),
    }
    always = {journal.ACTION: _place("action", ACTION_NAMES), journal.ACTOR: seat}
    return _packed(always | {field: value + 1 for field, value in optional.items()})


_AFTERMATH = _packed(
    {
        journal.TURN_NUMBER: pl.col("turn"),
        journal.CHOICES: pl.col("choices"),
        journal.HAND_SIZE: pl.col("hand_size"),
        journal.HAND_POINTS: pl.col("hand_points"),
        journal.BONEYARD: pl.col("boneyard"),
    }
)

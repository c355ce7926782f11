"""A run's turn log in batches of whole games, for the engine to follow."""

import ctypes
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtsim._jit.structs import Struct
from mtsim.engine.codes import mask_of
from mtsim.game.following import NOWHERE, Follower, follow
from mtsim.game.logged import decode, explaining_disagreement, game_edges, logs_of
from mtsim.game.state import GameState
from mtsim.store.frames import frame_schema
from mtsim.store.layout import Chunk
from mtsim.store.reader import StoredRun

Array = NDArray[Any]
_GAMES_A_READ = 200
#: About the most rows and legal moves that are rebuilt at once, unless one game has more.
_ROWS_A_BATCH, _MOVES_A_BATCH = 32_000, 400_000


def logged_games(stored: StoredRun, chunk: Chunk) -> Iterator[pl.DataFrame]:
    """The chunk's turn log in order, with the actor's `strategy` and `win`."""
    players = stored.manifest.players
    seats = stored.between("games", *chunk).sort("game", "seat").select("strategy", "win").collect()
    for first in range(*chunk, _GAMES_A_READ):
        rows = stored.between("turns", first, min(first + _GAMES_A_READ, chunk.stop)).collect()
        rows = rows.cast(frame_schema("turns", wide=True)).rechunk()
        seated = rows.hstack(seats[(rows["game"] - chunk.start) * players + rows["seat"]])
        firsts = np.array(game_edges(rows)[:-1])
        moves_before = rows["choices"].fill_null(0).to_numpy().cumsum()[firsts]
        batches = firsts // _ROWS_A_BATCH + moves_before // _MOVES_A_BATCH
        starts = [0, *firsts[1:][np.diff(batches) != 0].tolist()]
        for start, stop in itertools.pairwise([*starts, len(rows)]):
            yield seated[start:stop]


class Following:
    """One pass over some games of a run."""

    def __init__(self, stored: StoredRun, state: GameState, games: pl.DataFrame) -> None:
        self._stored, self._state = stored, state
        self.games, self.players = games, state.players
        self.rules, self._rows = stored.manifest.rules, decode(games, stored.manifest)

    def logged(self, field: tuple[int, int]) -> Array:
        """A field of each row's stats. Nothing is written for a row until it is found right."""
        return np.asarray((self._rows["stats"] & mask_of(field)) >> field[0])

    def fill(self, output: Struct, before_choice: int = 0, after_step: int = 0) -> Array:
        """Follow each game with these entries. Returns the actor's margin for each row."""
        follower = Follower(ctypes.addressof(output), before_choice, after_step)
        with explaining_disagreement(self._stored.manifest):
            for log in logs_of(self._stored, self.games, self._rows):
                list(follow(self._state, log, NOWHERE, follower))
        return np.ascontiguousarray(self._rows["margin"])

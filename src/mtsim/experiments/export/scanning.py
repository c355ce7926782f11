"""A rebuilt table, a few games at a time, and as a LazyFrame."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from mtsim._jit.entries import Entry
from mtsim._util.errors import InputError, suggest
from mtsim.engine.loop import advance
from mtsim.experiments.export.following import Following, logged_games
from mtsim.experiments.export.rows import (
    STATE_ENTRIES,
    STATES_SCHEMA,
    decision_rows,
    decisions_schema,
    note_decision,
    state_rows,
)
from mtsim.game.following import follow_log
from mtsim.game.state import GameState
from mtsim.store.forks import check_not_forked
from mtsim.store.layout import Chunk
from mtsim.store.reader import StoredRun
from mtsim.strategy.encoding.versions import Encoding, encoding_for
from mtsim.strategy.observation.engine_setup import SEARCH_ENTRIES, announce_missing


class TableMaker(NamedTuple):
    schema: pl.Schema
    rows: Callable[[Following, Collection[str]], pl.DataFrame]
    entries: tuple[Entry, ...]


def _makers(encoding: Encoding) -> dict[str, TableMaker]:
    entries = (note_decision, encoding.fill_observation, encoding.fill_descriptions)
    return {
        "states": TableMaker(STATES_SCHEMA, state_rows, STATE_ENTRIES),
        "decisions": TableMaker(decisions_schema(encoding), decision_rows, entries),
    }


class RebuiltTable:
    def __init__(self, stored: StoredRun, name: str) -> None:
        makers = _makers(encoding_for(stored.manifest.rules))
        if name not in makers:
            raise InputError(f"Unknown table '{name}'. {suggest(name, makers)}")
        stored.require("turns")
        check_not_forked()
        self._stored, self._name, self._maker = stored, name, makers[name]
        self.schema = self._maker.schema
        # Compiled now, where Ctrl-C is heard, and not later on one of polars' threads.
        entries = (advance, *SEARCH_ENTRIES, follow_log, *self._maker.entries)
        for entry in announce_missing(f"the {name} table", *entries):
            entry.load()

    def __reduce__(self) -> tuple[object, ...]:
        return RebuiltTable, (self._stored, self._name)

    def scan(self) -> pl.LazyFrame:
        return register_io_source(self._answer, schema=self.schema)

    def batches(
        self, wanted: Collection[str] = (), predicate: pl.Expr | None = None
    ) -> Iterator[tuple[Chunk, pl.DataFrame]]:
        """Some games and their rows, in turn, still to be widened to the schema's types.

        Games that `predicate` rules out may be left out.
        """
        columns = [name for name in self.schema if name in wanted or not wanted]
        for chunk in self._stored.chunks:
            if _may_match(predicate, pl.DataFrame({"game": range(*chunk)})):
                found = self._of_chunk(chunk, columns, predicate)
                while batch := self._next(found, chunk):
                    yield batch

    def _of_chunk(
        self, chunk: Chunk, columns: list[str], predicate: pl.Expr | None
    ) -> Iterator[tuple[Chunk, pl.DataFrame]]:
        manifest = self._stored.manifest
        state = GameState.new(manifest.rules, manifest.players, manifest.seed, has_views=False)
        for games in logged_games(self._stored, chunk):
            if _may_match(predicate, games):
                span = Chunk(games["game"][0], games["game"][-1] + 1)
                rows = self._maker.rows(Following(self._stored, state, games), columns)
                yield span, rows[columns]

    def _next(
        self, found: Iterator[tuple[Chunk, pl.DataFrame]], chunk: Chunk
    ) -> tuple[Chunk, pl.DataFrame] | None:
        with self._stored.suspecting_files([chunk]):
            return next(found, None)

    def _answer(
        self, columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """What polars asks of a source. `limit` counts the rows before the predicate."""
        columns = list(self.schema) if columns is None else columns
        tested = [] if predicate is None else predicate.meta.root_names()
        for _games, batch in self.batches(
            {"game", *columns, *tested}, predicate if limit is None else None
        ):
            rows = batch if limit is None else batch.head(limit)
            rows = rows.cast({name: self.schema[name] for name in rows.columns})
            yield (rows if predicate is None else rows.filter(predicate)).select(columns)
            if limit is not None and (limit := limit - rows.height) == 0:
                return


def _may_match(predicate: pl.Expr | None, keys: pl.DataFrame) -> bool:
    """False only if these columns are enough to show that no row passes."""
    if predicate is None or not set(predicate.meta.root_names()) <= set(keys.columns):
        return True
    return not keys.filter(predicate).is_empty()

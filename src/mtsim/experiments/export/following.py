"""The compiled engine, following a turn log and checking each row of it."""

import ctypes
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, address_of, pointer_to, struct
from mtsim.engine import codes, journal
from mtsim.engine.codes import NO_MOVE, bits_of
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, run_engine
from mtsim.game.following import KEY_BITS, Disagreement, explained, mask_of
from mtsim.rules.tiles import ACTION_NAMES, MEXICAN, TILES
from mtsim.store.allocator import keep_freed_memory
from mtsim.store.frames import in_whole_games
from mtsim.store.layout import MEXICAN_IN_LOG, Chunk
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun
from mtsim.store.schemas import TILE_NAMES
from mtsim.strategy.observation.engine_setup import configure
from mtsim.strategy.observation.sampling import margin
from mtsim.strategy.observation.workspace import Workspace, workspace_at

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
    """Each row's `event` and `stats`. The log lacks an event's kind of move and near number."""
    return rows.select(event=_event(players), stats=_EVENT_STATS)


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


_EVENT_STATS = _packed(
    {
        journal.TURN_NUMBER: pl.col("turn"),
        journal.CHOICES: pl.col("choices"),
        journal.HAND_SIZE: pl.col("hand_size"),
        journal.HAND_POINTS: pl.col("hand_points"),
        journal.BONEYARD: pl.col("boneyard"),
    }
)


_NOT_LOGGED = mask_of(codes.KIND, codes.NEAR)


@struct
class LoggedRow(Struct):
    event: int
    stats: int
    margin: float  # the actor's, written when the round ends


@struct
class Follower(Struct):
    """A table is written to its `sheet` by entries, which are given this. 0 is no entry."""

    state: int  # an address, as are the next two
    log: int
    sheet: int
    #: Called at a real choice, with the move that is about to be made.
    before_choice: int
    #: Called after a deal or a move, with the first of its rows. `row` is then past its last.
    after_step: int
    row: int
    round_start: int


follower_at = pointer_to(Follower)
_logged_row_at = pointer_to(LoggedRow)
_ROW_BYTES = ctypes.sizeof(LoggedRow)


@kernel
def _logged(follower: Follower, row: int) -> LoggedRow:
    return _logged_row_at(follower.log + row * _ROW_BYTES)


@kernel
def _agrees(follower: Follower, state: Workspace, stop: int) -> bool:
    """Whether the events since the last call are the log's next rows. It moves past them."""
    first = follower.row
    for index in range(first - follower.round_start, state.event_count):
        if follower.row == stop:
            return False
        logged = _logged(follower, follower.row)
        is_same = state.events[index] & ~_NOT_LOGGED == logged.event
        if not is_same or state.event_stats[index] != logged.stats:
            return False
        follower.row += 1
    if follower.after_step:
        call_address(follower.after_step, address_of(follower), first)
    return True


@kernel
def _logged_move(state: Workspace, logged: LoggedRow) -> int:
    """NO_MOVE if the log could not have come from here. Any action but a play follows a pass."""
    is_play = bits_of(logged.event, journal.ACTION) in (journal.PLACED, journal.PLAYED_WORD)
    if bits_of(logged.stats, journal.CHOICES) == state.move_count:
        for index in range(state.move_count):
            if state.moves[index] & KEY_BITS == (logged.event & KEY_BITS) * is_play:
                return state.moves[index]
    return NO_MOVE


@kernel
def _follow_round(follower: Follower, state: Workspace, stop: int) -> bool:
    follower.round_start = follower.row
    run_engine(state, DEAL)
    status = run_engine(state, NO_MOVE)
    while _agrees(follower, state, stop):
        if status != NEEDS_CHOICE:
            return True
        if follower.row == stop:
            break
        move = _logged_move(state, _logged(follower, follower.row))
        if move == NO_MOVE:
            break
        if follower.before_choice and state.move_count > 1:
            call_address(follower.before_choice, address_of(follower), move)
        status = run_engine(state, move)
    return False


@Entry
def follow_game(address: int, stop: int) -> int:
    """Whether the engine plays just the rows from `row` up to `stop`."""
    follower = follower_at(address)
    state = workspace_at(follower.state)
    while not state.over:
        if not _follow_round(follower, state, stop):
            return 0
        for row in range(follower.round_start, follower.row):
            logged = _logged(follower, row)
            logged.margin = margin(state, bits_of(logged.event, journal.ACTOR))
    return int(follower.row == stop)


def table_for(manifest: Manifest) -> Workspace:
    state = configure(Workspace(), manifest.rules, manifest.players, manifest.seed, has_views=False)
    state.by_hand = state.recording = True
    return state


class Following:
    """One pass over some games of a run, at a table from `table_for`."""

    def __init__(self, manifest: Manifest, state: Workspace, games: pl.DataFrame) -> None:
        self._manifest, self._state = manifest, state
        self.games, self.players = games, state.players
        self._log = np.zeros(len(games), LoggedRow)
        for column in as_journal(games, self.players):
            self._log[column.name] = column.to_numpy()

    def logged(self, field: tuple[int, int]) -> Array:
        """A field of each aftermath. Nothing is written for a row until it is found to be right."""
        return np.asarray((self._log["stats"] & mask_of(field)) >> field[0])

    def fill(self, sheet: Struct, before_choice: int = 0, after_step: int = 0) -> Array:
        """Returns the actor's margin for each row."""
        state = self._state
        addresses = ctypes.addressof(state), self._log.ctypes.data, ctypes.addressof(sheet)
        follower = Follower(*addresses, before_choice, after_step)
        for stop in game_edges(self.games)[1:].tolist():
            reset_game(state, self.games["game"][follower.row])
            if not follow_game.call(ctypes.addressof(follower), stop):
                place = f"round {state.round}, step {follower.row - follower.round_start}"
                raise explained(Disagreement(state.game, place), self._manifest)
        return np.ascontiguousarray(self._log["margin"])

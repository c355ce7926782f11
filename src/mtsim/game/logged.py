"""Games of a stored run: their turn logs, decoded for the engine, and any position in them."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtsim._util.errors import InputError, RunError
from mtsim._util.limits import MAX_GAMES
from mtsim._util.values import read_whole
from mtsim.engine import codes, journal
from mtsim.engine.loop import NEEDS_CHOICE
from mtsim.game.following import EVERY_MOVE, Disagreement, GameLog, LoggedRow, follow
from mtsim.game.game import Game
from mtsim.rules.ruleset import RULES_VERSION
from mtsim.rules.tiles import ACTION_NAMES, MEXICAN, tiles_with
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun
from mtsim.store.schemas import tile_names


def _packed(fields: dict[tuple[int, int], pl.Expr]) -> pl.Expr:
    """Pack columns into one integer. A null leaves its bits at zero."""
    parts = [value.cast(pl.Int64) * (1 << first_bit) for (first_bit, _), value in fields.items()]
    return pl.sum_horizontal(parts)


def _tile(name: str, words: tuple[str, ...]) -> pl.Expr:
    codes_by_place = pl.Series(list(tiles_with(words)))
    return pl.lit(codes_by_place).gather(_place(name, tile_names(words)))


def _place(name: str, names: tuple[str, ...]) -> pl.Expr:
    return pl.col(name).cast(pl.Enum(names)).to_physical()


@functools.lru_cache
def _event(players: int, words: tuple[str, ...]) -> pl.Expr:
    seat = pl.col("seat")

    def relative(train: pl.Expr) -> pl.Expr:
        return pl.when(train == MEXICAN_IN_LOG).then(MEXICAN).otherwise((train - seat) % players)

    optional = {
        codes.TILE: _tile("tile", words),
        codes.TRAIN: relative(pl.col("train")),
        codes.FAR: pl.col("far"),
        codes.TARGET: relative(pl.col("target")),
        codes.LEFTWARD: (pl.col("direction") == 1).cast(pl.Int64),
        codes.GAVE: _tile("gave", words),
        journal.GOT: _tile("got", words),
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


def decode(turns: pl.DataFrame, manifest: Manifest) -> NDArray[Any]:
    """A LoggedRow for each row of a turn log."""
    rows = np.zeros(len(turns), LoggedRow)
    event = _event(manifest.players, tuple(manifest.rules.words))
    for column in turns.select(event=event, stats=_EVENT_STATS):
        rows[column.name] = column.to_numpy()
    return rows


def game_edges(turns: pl.DataFrame) -> list[int]:
    """Each game's first row, and then the number of rows."""
    return [0, *turns["game"].rle().struct["len"].cum_sum()]


def logs_of(
    stored: StoredRun, turns: pl.DataFrame, rows: NDArray[Any] | None = None
) -> list[GameLog]:
    """The log of each game in these turns. `rows` is what `decode` gives for them."""
    rows = decode(turns, stored.manifest) if rows is None else rows
    return [
        GameLog(
            turns["game"][start], turns["round"][stop - 1], rows[start:stop], stored.is_unfinished
        )
        for start, stop in itertools.pairwise(game_edges(turns))
    ]


def changed_rules(manifest: Manifest) -> list[str]:
    """A sentence, if the run was played under another version of the rules."""
    version = manifest.versions.get("rules")
    change = f"The run has rules version {version}, and this mtsim has {RULES_VERSION}."
    return [] if version == RULES_VERSION else [change]


def turns_of(stored: StoredRun, game: object) -> pl.DataFrame:
    return stored.one_game("turns", read_whole("game", game, 0, MAX_GAMES))


def read_round(turns: pl.DataFrame, round: object) -> int:
    """One of the rounds of this game's turn log."""
    number, last = read_whole("round", round, 0, MAX_GAMES), turns["round"][-1]
    if not 1 <= number <= last:
        game = turns["game"][0]
        raise InputError(f"Game {game} has no round {number}: its rounds run from 1 to {last}.")
    return number


@contextlib.contextmanager
def explaining_disagreement(manifest: Manifest) -> Iterator[None]:
    """Turn a Disagreement in the block into an error for the user."""
    try:
        yield
    except Disagreement as disagreement:
        game, place = disagreement.args
        cause = " ".join(changed_rules(manifest)) or "The run's files have been altered."
        raise RunError(
            f"The log of game {game} and the engine disagree at {place}. {cause} "
            f"To make the run again: {manifest.command}"
        ) from None


def read_place(game: Any, round: Any, step: Any) -> tuple[Any, Any, Any]:
    """The three numbers, given apart or as a row: a dict, a Series or a frame of one row."""
    if round is not None and step is not None:
        return game, round, step
    try:
        game, round, step = (np.asarray(game[key]).item() for key in ("game", "round", "step"))
    except (TypeError, LookupError, ValueError, pl.exceptions.PolarsError):
        raise InputError(
            "Give a game, a round and a step, or one row that has all three."
        ) from None
    return game, round, step


def position(stored: StoredRun, game: int, round: int, step: int) -> Game:
    """The game just before that row or, if nobody has a move there, before the next move."""
    with stored.suspecting_files(), explaining_disagreement(stored.manifest):
        turns, manifest = turns_of(stored, game), stored.manifest
        number = read_round(turns, round)
        place = number, _read_step(turns.filter(round=number), step)
        [log] = logs_of(stored, turns)
        found = Game(manifest.players, manifest.seed, rules=manifest.rules, number=log.game)
        found.rounds, state = (), found._state
        for status, _ in follow(state, log, EVERY_MOVE):
            found._note(status)
            if status == NEEDS_CHOICE and (state.round, state.event_count) >= place:
                break
        return found


def _read_step(rows: pl.DataFrame, step: object) -> int:
    number = read_whole("step", step, 0, MAX_GAMES)
    if number >= len(rows):
        raise InputError(
            f"Round {rows['round'][0]} of game {rows['game'][0]} has no step {number}: its steps "
            f"run from 0 to {len(rows) - 1}."
        )
    return number

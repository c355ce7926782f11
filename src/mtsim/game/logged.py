"""Games of a stored run, read from the turn log: their choices, and any position in them."""

import contextlib
from collections.abc import Iterator

import numpy as np
import polars as pl

from mtsim._util.errors import InputError
from mtsim._util.limits import MAX_GAMES
from mtsim._util.values import read_whole
from mtsim.game.following import MOVE_COLUMNS, Disagreement, Script, explained, find_move, move_key
from mtsim.game.game import Game
from mtsim.store.reader import StoredRun

_DECIDING = ["seat", "action", *MOVE_COLUMNS]


def scripts_of(turns: pl.DataFrame, players: int) -> dict[int, Script]:
    """By game, for whole games of the turn log."""
    choices = turns.filter(pl.col("choices") > 1)
    distinct = choices.select(_DECIDING).unique()
    keys = pl.Series("key", [move_key(row, players) for row in distinct.to_dicts()], pl.Int64)
    keyed = choices.join(
        distinct.with_columns(keys), _DECIDING, nulls_equal=True, maintain_order="left"
    )
    rows, games = keyed.select("round", "step", "seat", "key").to_numpy(), keyed["game"].to_numpy()
    return {
        game: Script(game, rounds, rows[slice(*np.searchsorted(games, [game, game + 1]))])
        for game, rounds in turns.group_by("game").agg(pl.max("round")).sort("game").iter_rows()
    }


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
def checking_the_log(stored: StoredRun) -> Iterator[None]:
    with stored.suspecting_files():
        try:
            yield
        except Disagreement as disagreement:
            raise explained(disagreement, stored.manifest) from None


def position(stored: StoredRun, game: int, round: int, step: int) -> Game:
    """Just before that row or, if nobody has a move there, before the next row where one does."""
    with checking_the_log(stored):
        turns, manifest = turns_of(stored, game), stored.manifest
        number = read_round(turns, round)
        place = number, _read_step(turns.filter(round=number), step)
        found = Game(manifest.players, manifest.seed, rules=manifest.rules, number=turns["game"][0])
        for row in turns.drop_nulls("choices").iter_rows(named=True):
            state = found._state
            if (row["round"], row["step"], row["seat"]) != (
                found.round,
                state.event_count,
                found.seat,
            ):
                raise Disagreement.at(state)
            if (row["round"], row["step"]) >= place:
                break
            found._advance(find_move(state, move_key(row, manifest.players)))
        return found


def _read_step(rows: pl.DataFrame, step: object) -> int:
    number = read_whole("step", step, 0, MAX_GAMES)
    if number >= len(rows):
        raise InputError(
            f"Round {rows['round'][0]} of game {rows['game'][0]} has no step {number}: its steps "
            f"run from 0 to {len(rows) - 1}."
        )
    return number

"""The rows of a turn log in which a word is drawn or played, or an effect moves a tile."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.analysis.words.arrays import DealtWords
from mtsim.rules.tiles import ACTION_NAMES
from mtsim.store.parquet.reading import Decoded
from mtsim.store.schemas import FIRST_WORD_PLACE

TURN_COLUMNS = ("step", "turn", "seat", "action", "tile", "target", "gave", "got", "boneyard")
#: In place of a seat or a word. A numbered tile and the Mexican train are below 0 too.
ABSENT = -FIRST_WORD_PLACE - 1
_PLACED, _PLAYED_WORD, _GAINED = map(ACTION_NAMES.index, ("place", "word", "gain"))


class Gains(NamedTuple):
    """The tiles that effects have brought to hands."""

    row: Array
    taker: Array
    #: ABSENT for the boneyard.
    giver: Array
    #: A place among the rules' words; below 0 for a numbered tile.
    word: Array

    def where(self, chosen: Array) -> "Gains":
        return Gains(*(each[chosen] for each in self))


@dataclass(frozen=True)
class WordEvents:
    """An event is a row in which a player hunts, draws or plays a word."""

    #: Of the same games.
    hands: DealtWords
    #: By row.
    actions: Array
    actors: Array
    turns: Array
    boneyards: Array
    #: By round played: its first row and first event, and its place among all games' rounds.
    first_rows: Array
    first_events: Array
    slots: Array
    #: By event. `round` is a place among the rounds played, and `word` among the rules' words.
    row: Array
    round: Array
    seat: Array
    is_play: Array
    target: Array
    word: Array
    gains: Gains

    def by_round(self, values: Array) -> Array:
        """Values by game and round, for the rounds that were played."""
        return values.reshape(-1, *values.shape[2:]).take(self.slots, axis=0)

    def rounds_of(self, rows: Array) -> Array:
        return np.asarray(self.first_rows.searchsorted(rows, "right") - 1)

    def cells(self, rounds: Array, seats: Array, words: Array) -> Array:
        """Places in a table by game, seat and word."""
        games = (self.slots // self.hands.was_played.shape[1]).take(rounds)
        return np.asarray((games * self.hands.players + seats) * self.hands.words + words)


def read_events(turns: Mapping[str, Decoded], hands: DealtWords) -> WordEvents:
    """`hands` begins with the same game as `turns`, and may go on further."""
    first_rows = np.flatnonzero(turns["step"].values == 0)
    slots = np.flatnonzero(hands.was_played)[: len(first_rows)]
    actions, seats = turns["action"].values, turns["seat"].values
    tiles, targets = _Optional(turns["tile"]), _Optional(turns["target"])
    words = np.flatnonzero(tiles.values >= FIRST_WORD_PLACE)
    words = words[actions.take(tiles.rows.take(words)) < _GAINED]
    rows = tiles.rows.take(words)
    first_events, done = np.searchsorted(rows, first_rows), actions.take(rows)
    return WordEvents(
        hands=hands.some(slice(slots[-1] // hands.was_played.shape[1] + 1)),
        actions=actions,
        actors=seats,
        turns=turns["turn"].values,
        boneyards=turns["boneyard"].values,
        first_rows=first_rows,
        first_events=first_events,
        slots=slots,
        row=rows,
        round=np.arange(len(first_rows)).repeat(np.diff(first_events, append=len(rows))),
        seat=seats.take(rows),
        is_play=(done == _PLACED) | (done == _PLAYED_WORD),
        target=targets.at(rows),
        word=tiles.values.take(words) - FIRST_WORD_PLACE,
        gains=_read_gains(turns, tiles, targets),
    )


class _Optional:
    """A column that has nulls."""

    def __init__(self, column: Decoded) -> None:
        assert column.present is not None
        self._present, self.values = column.present, column.values
        self.rows = np.flatnonzero(column.present)

    def at(self, rows: Array, less: int = 0) -> Array:
        found, filled = np.full(len(rows), ABSENT, np.int16), self._present.take(rows)
        places = self.rows.searchsorted(rows[filled])
        found[filled] = self.values.take(places).astype(np.int16) - less
        return found


def _read_gains(turns: Mapping[str, Decoded], tiles: _Optional, targets: _Optional) -> Gains:
    """From `gain` rows, and from the single rows in which a target draws or two seats trade."""
    seats, got, gave = turns["seat"].values, _Optional(turns["got"]), _Optional(turns["gave"])
    own, single = np.flatnonzero(turns["action"].values == _GAINED), got.rows
    actor, target = seats.take(single).astype(np.int16), targets.at(single)
    given, taken = (column.at(single, FIRST_WORD_PLACE) for column in (gave, got))
    is_trade = given != ABSENT
    parts = [
        Gains(own, seats.take(own), targets.at(own), tiles.at(own, FIRST_WORD_PLACE)),
        Gains(single, target, np.full_like(target, ABSENT), taken).where(~is_trade),
        Gains(single, actor, target, taken).where(is_trade),
        Gains(single, target, actor, given).where(is_trade),
    ]
    return Gains(*map(np.concatenate, zip(*parts, strict=True)))

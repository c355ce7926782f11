"""Some games of the turn log as arrays, with the rows that show a word picked out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.analysis.words.dealt import DealtWords
from mtsim.rules.actions import ACTION_NAMES
from mtsim.store.parquet.reading import Decoded
from mtsim.store.tile_places import FIRST_WORD_PLACE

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

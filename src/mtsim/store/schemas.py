"""The three tables' columns as they are stored, and the dictionary of tiles."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mtsim.rules.tiles import FIRST_WORD, MAX_WORDS, TILE_CODES, TILES, WORD_NAMES, tiles_with

NUMBER = pa.int32()
#: Text. Readers see plain strings.
NAME = pa.dictionary(pa.int32(), pa.string())


def _schema(optional: Sequence[str] = (), **columns: Any) -> Any:
    fields = {"game": pa.int64(), **columns}
    return pa.schema([pa.field(name, kind, name in optional) for name, kind in fields.items()])


SCHEMAS = {
    "games": _schema(
        seat=NUMBER, entrant=NUMBER, strategy=NAME, score=NUMBER, win=pa.float64(), team=NUMBER
    ),
    "rounds": _schema(
        ("dealt", "left"),  # never null, but fastparquet misreads a list that cannot be
        round=NUMBER,
        seat=NUMBER,
        strategy=NAME,
        engine=NUMBER,
        dealt=pa.list_(NAME),
        left=pa.list_(NAME),
        score=NUMBER,
        went_out=pa.bool_(),
        turns=NUMBER,
    ),
    "turns": _schema(
        ("tile", "train", "far", "target", "direction", "gave", "got", "choices"),
        **dict.fromkeys(("round", "step", "turn", "seat"), NUMBER),
        **dict.fromkeys(("action", "tile"), NAME),
        **dict.fromkeys(("train", "far", "target", "direction"), NUMBER),
        **dict.fromkeys(("gave", "got"), NAME),
        **dict.fromkeys(("choices", "hand_size", "hand_points", "boneyard"), NUMBER),
    ),
}


#: A run that was begun in format 1 or 2 keeps these, so that all its files agree.
SCHEMAS_WITHOUT_TEAMS = SCHEMAS | {"games": SCHEMAS["games"].remove(len(SCHEMAS["games"]) - 1)}


@functools.lru_cache
def tile_names(words: tuple[str, ...]) -> tuple[str, ...]:
    """The dictionary of a run with these words, which come last and in their order."""
    return tuple(map(str, tiles_with(words).values()))


FIRST_WORD_PLACE = len(TILES) - len(WORD_NAMES)
#: By the tile's code.
TILE_PLACES = np.zeros(TILE_CODES, np.uint8)
TILE_PLACES[list(TILES)] = range(len(TILES))
TILE_PLACES[FIRST_WORD:] = FIRST_WORD_PLACE + np.arange(MAX_WORDS)

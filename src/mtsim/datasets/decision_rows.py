"""`run.decisions`: a row for each real choice, as the seat saw it."""

import ctypes
from collections.abc import Collection

import numpy as np
import polars as pl
import pyarrow as pa

from mtsim.datasets.as_columns import as_lists, as_vectors
from mtsim.datasets.following import Following, follower_at
from mtsim.engine import journal
from mtsim.native.entries import Entry, call_address
from mtsim.native.structs import Struct, pointer_to, struct
from mtsim.strategy.encoding.description import DESCRIPTION_SIZE
from mtsim.strategy.encoding.filling import fill_descriptions, fill_observation, int16s_at
from mtsim.strategy.encoding.numbering import action_number
from mtsim.strategy.encoding.observation import OBSERVATION_SIZE
from mtsim.strategy.sight.workspace import workspace_at

_KEYS = ("game", "round", "step", "seat")
DECISIONS_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(_KEYS, pl.Int64()),
        "strategy": pl.String(),
        "observation": pl.Array(pl.Float32, OBSERVATION_SIZE),
        "legal": pl.List(pl.Int64),
        "chosen": pl.Int64(),
        "described": pl.List(pl.Array(pl.Float32, DESCRIPTION_SIZE)),
        "margin": pl.Float64(),
        "win": pl.Float64(),
    }
)
_NUMBER_BYTES = ctypes.sizeof(ctypes.c_int16)


@struct
class DecisionSheet(Struct):
    """The address at which each column goes on. The entries are 0 for columns not wanted."""

    observation: int
    legal: int
    chosen: int
    described: int
    observing_entry: int
    describing_entry: int


_sheet_at = pointer_to(DecisionSheet)


@Entry
def note_decision(address: int, move: int) -> int:
    follower = follower_at(address)
    sheet, state = _sheet_at(follower.sheet), workspace_at(follower.state)
    for index in range(state.move_count):
        int16s_at(sheet.legal).values[index] = action_number(state.moves[index])
    sheet.legal += state.move_count * _NUMBER_BYTES
    int16s_at(sheet.chosen).values[0] = action_number(move)
    sheet.chosen += _NUMBER_BYTES
    if sheet.observing_entry:
        call_address(sheet.observing_entry, follower.state, sheet.observation)
        sheet.observation += OBSERVATION_SIZE * _NUMBER_BYTES
    if sheet.describing_entry:
        call_address(sheet.describing_entry, follower.state, sheet.described)
        sheet.described += state.move_count * DESCRIPTION_SIZE * _NUMBER_BYTES
    return 0


DECISION_ENTRIES = (note_decision, fill_observation, fill_descriptions)


def decision_rows(following: Following, wanted: Collection[str]) -> pl.DataFrame:
    """At least the columns wanted, though in narrower types than the schema's."""
    choices = following.logged(journal.CHOICES)
    is_choice = choices > 1
    counts = choices[is_choice]
    observes, describes = "observation" in wanted, "described" in wanted
    observation = np.zeros(len(counts) * OBSERVATION_SIZE if observes else 0, np.int16)
    described = np.zeros(counts.sum() * DESCRIPTION_SIZE if describes else 0, np.int16)
    legal, chosen = np.zeros(counts.sum(), np.int16), np.zeros(len(counts), np.int16)
    sheet = DecisionSheet(*(each.ctypes.data for each in (observation, legal, chosen, described)))
    sheet.observing_entry = fill_observation.address if observes else 0
    sheet.describing_entry = fill_descriptions.address if describes else 0
    margins = following.fill(sheet, before_choice=note_decision.address)
    columns = {
        "legal": as_lists(pa.array(legal), counts),
        "chosen": pl.Series(chosen),
        "margin": pl.Series(margins[is_choice]),
    }
    if observes:
        columns["observation"] = pl.Series(as_vectors(observation, OBSERVATION_SIZE))
    if describes:
        columns["described"] = as_lists(as_vectors(described, DESCRIPTION_SIZE), counts)
    logged = following.games[[*_KEYS, "strategy", "win"]]
    return logged.filter(is_choice).hstack(pl.DataFrame(columns))

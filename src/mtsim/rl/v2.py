"""Version 2 of the encoding, which can express any rules. It has the names of version 1."""

from mtsim.strategy.encoding.extension import MOVE_NAMES, OBSERVATION_NAMES
from mtsim.strategy.encoding.functions_2 import action_of, describe, move_of, observe
from mtsim.strategy.encoding.versions import V2

__all__ = [
    "ENCODING_VERSION",
    "MOVE_NAMES",
    "OBSERVATION_NAMES",
    "action_of",
    "describe",
    "move_of",
    "observe",
]

ENCODING_VERSION = V2.version

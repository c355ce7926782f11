"""A model's file, and how one with fewer inputs and outputs is read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim import Weights
from mtsim.bots._expert.chances import USUAL_DEVIATION
from mtsim.bots._expert.network import POINTS_A_UNIT
from mtsim.bots._expert.records import FIRST_LAYER, INPUTS, OUTPUTS, RULE_INPUTS, SECOND_LAYER

# The first models had these inputs, no deviation among their outputs, and no cues.
_FIRST_RULE_INPUTS, _FIRST_INPUTS = 27, 228
_FIRST_SHAPES = {
    "first": (_FIRST_INPUTS, FIRST_LAYER),
    "last": (SECOND_LAYER, OUTPUTS - 1),
    "last_bias": (OUTPUTS - 1,),
}


class Model(Weights):
    def _updated(self, arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """New inputs get no weight, the deviation is the usual one, and the cues are my own."""
        if any(np.shape(arrays.get(name, 0)) != shape for name, shape in _FIRST_SHAPES.items()):
            return arrays
        rules, board = np.split(arrays["first"], [_FIRST_RULE_INPUTS])
        first = np.zeros((INPUTS, FIRST_LAYER))
        first[: len(rules)], first[RULE_INPUTS:][: len(board)] = rules, board
        return {
            **{name: getattr(self, name) for name in ("cue_first", "cue_bias", "cue_last")},
            **arrays,
            "first": first,
            "last": np.pad(arrays["last"], ((0, 0), (0, 1))),
            "last_bias": np.append(arrays["last_bias"], USUAL_DEVIATION / POINTS_A_UNIT),
        }

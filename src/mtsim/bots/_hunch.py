"""A quick guess at what a move is worth, from a small network that tools/train_hunch.py fits."""

from pathlib import Path

import numpy as np

from mtsim import Move, View
from mtsim.bots._features import as_row

WEIGHTS_FILE = Path(__file__).with_suffix(".npz")

with np.load(WEIGHTS_FILE) as _weights:
    _INNER, _BIAS, _OUTER = (_weights[name].astype(float) for name in ("inner", "bias", "outer"))


def hunch(view: View, move: Move) -> float:
    """In points of margin. Only differences between the moves of one position mean anything."""
    # Sums run in a fixed order, unlike a matrix product's, so every machine plays the same game.
    hidden = _BIAS.copy()
    for index, value in enumerate(as_row(view, move)):
        if value:
            hidden += value * _INNER[index]
    worth = 0.0
    for index in range(len(hidden)):
        worth += max(hidden[index], 0.0) * _OUTER[index]
    return worth

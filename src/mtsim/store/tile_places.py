"""A stored tile is one byte: its place in a dictionary that lists rules.tiles.TILES in order."""

import numpy as np

from mtsim.rules.tiles import TILE_CODES, TILES

#: By the tile's code.
TILE_PLACES = np.zeros(TILE_CODES, np.uint8)
TILE_PLACES[list(TILES)] = range(len(TILES))

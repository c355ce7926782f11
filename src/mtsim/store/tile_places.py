"""A stored tile is one byte: its place in a dictionary of every tile's name."""

import numpy as np

from mtsim.rules.tiles import TILE_CODES, TILES, WORD_KINDS

TILE_NAMES = tuple(str(tile) for tile in TILES.values())
#: The words come last, in the order of WORD_NAMES.
FIRST_WORD_PLACE = len(TILES) - WORD_KINDS
#: By the tile's code.
TILE_PLACES = np.zeros(TILE_CODES, np.uint8)
TILE_PLACES[list(TILES)] = range(len(TILES))

"""Positions and moves as numbers, for `mtsim.rl`. This is version 1 of the encoding.

People keep models that were fitted to it, so no number here may ever change its place or meaning.
Another encoding would go beside it, under other names.
"""

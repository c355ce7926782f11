"""Positions and moves as numbers, for `mtsim.rl`.

People keep models that were fitted to them, so no number may ever change its place or meaning.
`features` and `actions` are version 1, and `extension` is version 2.
"""

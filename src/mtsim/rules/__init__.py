"""Tiles, rule switches and presets, in plain Python."""

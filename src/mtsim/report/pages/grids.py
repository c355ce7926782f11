"""The tables that a page shows beneath its findings."""

from typing import NamedTuple

from mtsim.report.drawing import palette


class GridRow(NamedTuple):
    #: Empty if the row is about the whole game.
    strategy: str
    colour: str
    cells: list[str]


class Grid(NamedTuple):
    headings: list[str]
    rows: list[GridRow]
    note: str = ""


def grid_row(labels: list[str], strategy: str, cells: list[str]) -> GridRow:
    return GridRow(strategy, palette.colour_of(labels.index(strategy)), cells)

"""CSV that is safe to open in a spreadsheet."""

from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def to_csv(frame: pd.DataFrame | list[dict[Any, Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    guarded = pd.DataFrame(frame).astype(object).map(_as_text).rename(columns=_as_text)
    return guarded.to_csv(index=False, lineterminator="\n")

"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

from typing import Any

from mtsim._util.deferred import pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def to_csv(frame: pd.DataFrame | list[dict[Any, Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    guarded = pd.DataFrame(frame).astype(object).map(_as_text).rename(columns=_as_text)
    return guarded.to_csv(index=False, lineterminator="\n")

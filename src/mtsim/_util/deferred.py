"""Libraries that are slow to import, and that a short command never needs."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from mtsim._util.signals import interrupts_deferred


class Deferred:
    """Stands for a module, and imports it when one of its names is first read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if self._name not in sys.modules:
            with interrupts_deferred():  # a library that is left half imported may never work
                importlib.import_module(self._name)
        return getattr(importlib.import_module(self._name), name)


if TYPE_CHECKING:
    import charset_normalizer
    import joblib
    import pandas as pd
    import polars as pl
    import pyarrow.parquet as pq
    from matplotlib import pyplot
    from rich import box, console, progress, table, text
    from scipy import special
else:
    charset_normalizer, joblib = Deferred("charset_normalizer"), Deferred("joblib")
    pd, pl, pq = Deferred("pandas"), Deferred("polars"), Deferred("pyarrow.parquet")
    pyplot, special = Deferred("matplotlib.pyplot"), Deferred("scipy.special")
    box, console, progress, table, text = (
        Deferred(f"rich.{name}") for name in ("box", "console", "progress", "table", "text")
    )

__all__ = [
    "Deferred",
    "box",
    "charset_normalizer",
    "console",
    "joblib",
    "pd",
    "pl",
    "pq",
    "progress",
    "pyplot",
    "special",
    "table",
    "text",
]

"""Estimates, as the fields `value`, `low` and `high`: a 95% interval."""

import numpy as np
import pandas as pd
import polars as pl
from scipy import stats

#: Games are independent, so figures from this many separate batches of them give an interval.
BATCHES = 25
BATCH = (pl.col("game") % BATCHES).alias("batch")
ESTIMATE = ["value", "low", "high"]
MARGIN = (pl.col("score").sum().over("game", "round") - pl.col("score")) / 3 - pl.col("score")


def from_batches(rows, figure):
    values = rows.group_by(BATCH).agg(value=figure).collect()["value"].sort().to_numpy()
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return {"value": values.mean(), "low": values.mean() - reach, "high": values.mean() + reach}


def named(table, field):
    """With that field and its interval as the estimate."""
    fields = [field, f"{field}_low", f"{field}_high"]
    return table.drop(columns=ESTIMATE, errors="ignore").rename(
        columns=dict(zip(fields, ESTIMATE, strict=True))
    )


def added(one, other, sign=1):
    """The sum of two estimates whose errors are independent, or with -1, their difference."""
    value = one["value"] + sign * other["value"]
    reach = np.hypot(one["high"] - one["value"], other["high"] - other["value"])
    return pd.DataFrame({"value": value, "low": value - reach, "high": value + reach})


def first_zero(places, values):
    """Where straight lines through these points first fall to zero; NaN if they never do."""
    below = np.flatnonzero(np.asarray(values) <= 0)
    if len(below) == 0 or below[0] == 0:
        return places[0] if len(below) else np.nan
    pair = [below[0], below[0] - 1]
    return np.interp(0, np.take(values, pair), np.take(places, pair))

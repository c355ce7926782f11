"""The study's tables. Each estimate has the fields `value`, `low` and `high`: a 95% interval."""

import numpy as np
import pandas as pd
import polars as pl
from games import OTHER_READINGS, PRICES, TABLE_SIZES, VARIATIONS
from scipy import stats

#: Games are independent, so figures from this many separate batches of them give an interval.
BATCHES = 25
BATCH = (pl.col("game") % BATCHES).alias("batch")
#: Enough of a large run for a figure that needs its rounds in memory.
SAMPLE = pl.col("game") < 200_000
MARGIN = (pl.col("score").sum().over("game", "round") - pl.col("score")) / 3 - pl.col("score")


def from_batches(rows, figure):
    values = rows.group_by(BATCH).agg(value=figure).collect()["value"].sort().to_numpy()
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return {"value": values.mean(), "low": values.mean() - reach, "high": values.mean() + reach}


def rates(run, by=None):
    return run.win_rates(by).rename(columns={"win_rate": "value"})


def rate_of(run, strategy):
    return dict(rates(run).set_index("strategy").loc[strategy, ["value", "low", "high"]])


def stacked(name, tables):
    return pd.concat([table.assign(**{name: key}) for key, table in tables.items()])


def ladder(games):
    table = stacked("players", {size: rates(games.ladder(size)) for size in TABLE_SIZES})
    return table[["players", "strategy", "games", "value", "low", "high", "par"]]


def search(games):
    return pd.DataFrame(
        {"players": size, **rate_of(games.search(size), "search")} for size in TABLE_SIZES
    )


def skill(games):
    """The share of the variance in score, against the table's mean, that the strategy explains."""

    def explained(rows, *unit):
        ahead = pl.col("score") - pl.col("score").mean().over(*unit)
        rows = rows.filter(SAMPLE).select("game", "strategy", ahead=ahead)
        rows = rows.with_columns(expected=pl.col("ahead").mean().over("strategy", BATCH))
        return from_batches(rows, pl.col("expected").var() / pl.col("ahead").var())

    run = games.ladder()
    shares = {"round": explained(run.rounds, "game", "round"), "game": explained(run.games, "game")}
    return pd.DataFrame({"over": over, **share} for over, share in shares.items())


def words(games):
    tables = [
        games.words(strategy, switches).assign(price=price)
        for strategy in ("greedy", "planner")
        for price, switches in PRICES.items()
    ]
    return pd.concat(tables).reset_index()[["strategy", "price", "word", "value", "low", "high"]]


def timing(games):
    return games.timing().dropna(subset="gain").rename(columns={"gain": "value"})


def advised(games):
    return pd.DataFrame(
        {"strategy": strategy, **rate_of(games.advised(strategy, seed), "advised")}
        for seed, strategy in enumerate(("planner", "greedy"), 1)
    )


def seats(games):
    tables = {size: rates(games.alike("planner", size), "seat") for size in TABLE_SIZES}
    return stacked("players", tables)[["players", "seat", "value", "low", "high", "par"]]


def engine(games):
    """The margin of a player who is dealt the engine. Everyone's averages zero."""
    dealt = pl.col("dealt").list.contains(pl.format("{}-{}", "engine", "engine"))
    rounds = games.alike("planner").rounds.filter(SAMPLE).select("game", margin=MARGIN, dealt=dealt)
    return pd.DataFrame([from_batches(rounds.filter("dealt"), pl.col("margin").mean())])


def _character(run):
    rounds = (
        run.rounds.filter(SAMPLE)
        .group_by("game", "round")
        .agg(pl.col("turns").first(), blocked=~pl.col("went_out").any())
    )
    ranked = rates(run).sort_values("value", ascending=False)
    is_clear = np.all(ranked.low.to_numpy()[:-1] > ranked.high.to_numpy()[1:])
    order = {"order": " > ".join(ranked.strategy) if is_clear else "unclear"}
    return pd.DataFrame(
        {"measure": name, **estimate, **order}
        for name, estimate in {
            "planner": rate_of(run, "planner"),
            "turns": from_batches(rounds, pl.col("turns").sum() / pl.col("game").n_unique()),
            "blocked": from_batches(rounds, pl.col("blocked").mean()),
        }.items()
    )


def rule_changes(games):
    changes = {"Default": {}} | VARIATIONS | OTHER_READINGS
    return stacked(
        "rules", {name: _character(games.ladder(4, each)) for name, each in changes.items()}
    )


def reading_words(games):
    readings = {"Default": {}} | OTHER_READINGS
    tables = {name: games.words("planner", each).reset_index() for name, each in readings.items()}
    return stacked("rules", tables)[["rules", "word", "value", "low", "high"]]

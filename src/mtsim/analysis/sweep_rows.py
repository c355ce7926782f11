"""A sweep's rows: one run's figures, and their change from the first run's."""

from typing import Any

import polars as pl

from mtsim.analysis.patterns.round_endings import whole_rounds
from mtsim.analysis.stats.changes import Changes
from mtsim.analysis.stats.intervals import WIN_PARTS, Estimate
from mtsim.analysis.stats.ratios import Mean, Ratios, Share
from mtsim.analysis.win_rates import win_rates
from mtsim.store.reader import StoredRun

_OF_GAMES = {"win_rate": Share(pl.col("win"), parts=WIN_PARTS), "score": Mean(pl.col("score"))}
_OF_ROUNDS = {
    "turns": Mean(pl.col("turns"), pl.col("round") == 1),
    "blocked": Share(pl.col("blocked")),
}
#: Length and blocked rounds belong to the whole table, which stands in for a strategy.
_TABLE = ""
_GAMES_AT_ONCE = 50_000
_NO_CHANGE = Estimate(0.0, 0.0, 0.0)


def sweep_rows(first: StoredRun, stored: StoredRun) -> list[dict[str, Any]]:
    """A row for each strategy. Both runs are whole, with one seed and the same number of games."""
    play, of_games, of_rounds = (
        Ratios([], **_OF_ROUNDS),
        Changes(**_OF_GAMES),
        Changes(**_OF_ROUNDS),
    )
    runs = (first, stored)
    for start in range(0, stored.game_count, _GAMES_AT_ONCE):
        stop = start + _GAMES_AT_ONCE
        of_games.add(*(run.between("games", start, stop) for run in runs))
        if stored.has("rounds"):
            before, after = (_by_round(run.between("rounds", start, stop)) for run in runs)
            play.add(after)
            of_rounds.add(before, after)
    rows = []
    for rates in win_rates(stored).to_dict("records"):
        changes = {name: of_games.estimate(name, rates["strategy"]) for name in _OF_GAMES}
        changes |= {name: of_rounds.estimate(name, _TABLE) for name in _OF_ROUNDS}
        row = {str(key): value for key, value in rates.items()} | play.fields()
        for name, change in changes.items():
            row |= _if_exact(name, change, first, stored).fields(f"{name}_change")
        rows.append(row)
    return rows


def _by_round(rounds: pl.LazyFrame) -> pl.LazyFrame:
    return whole_rounds(rounds).with_columns(strategy=pl.lit(_TABLE)).collect().lazy()


def _if_exact(name: str, change: Estimate, first: StoredRun, stored: StoredRun) -> Estimate:
    """A run does not differ from itself, and a strategy that plays only itself is at par."""
    if stored is first and change.value == 0:
        return _NO_CHANGE
    if name == "win_rate" and len(stored.manifest.labels) == 1:
        return Estimate(*[1 / stored.manifest.players - 1 / first.manifest.players] * 3)
    return change

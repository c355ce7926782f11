"""Adding up what a strategy's choices cost, by kind, in points a round."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd
import polars as pl

from mtsim.analysis.stats.intervals import Sums
from mtsim.base.limits import POOLED

COST_COLUMNS = ["strategy", "kind", "choices", "cost", "low", "high", "games", "rounds"]


class CostTable:
    def __init__(self) -> None:
        #: By strategy, with no costs.
        self._played: dict[str, Sums] = defaultdict(Sums)
        #: By strategy and kind, over just the games that have one.
        self._costs: dict[tuple[str, str], Sums] = defaultdict(Sums)
        self._choices: Counter[tuple[str, str]] = Counter()

    def add(self, seats: pl.DataFrame, choices: pl.DataFrame) -> None:
        """For whole games: each seat's `rounds`, and each choice's `kind` and `cost`.

        Both have `game` and `strategy`.
        """
        keys = ["strategy", "game"]
        played = seats.group_by(keys).agg(pl.sum("rounds")).sort(keys)
        for (strategy,), games in played.group_by("strategy"):
            rounds = games["rounds"].to_numpy()
            self._played[strategy] = self._played[strategy].plus(Sums.of(0 * rounds, rounds))
        both = pl.concat([choices, choices.with_columns(kind=pl.lit(POOLED))])
        by_game = both.group_by(*keys, "kind").agg(pl.sum("cost"), pl.len()).join(played, keys)
        for (strategy, kind), games in by_game.sort(keys).group_by("strategy", "kind"):
            sums = Sums.of(games["cost"].to_numpy(), games["rounds"].to_numpy())
            self._costs[strategy, kind] = self._costs[strategy, kind].plus(sums)
            self._choices[strategy, kind] += int(games["len"].sum())

    def frame(self, strategies: Sequence[str]) -> pd.DataFrame:
        """Each strategy's kinds, costliest first, and then `all`."""
        rows = []
        for strategy in strategies:
            costs = {kind: sums.y for (of, kind), sums in self._costs.items() if of == strategy}
            kinds = sorted(costs.keys() - {POOLED}, key=lambda kind: (-costs[kind], kind))
            rows += [self._row(strategy, kind) for kind in (*kinds, POOLED)]
        return pd.DataFrame(rows, columns=COST_COLUMNS)

    def _row(self, strategy: str, kind: str) -> tuple[object, ...]:
        played, costs = self._played[strategy], self._costs[strategy, kind]
        estimate = played._replace(y=costs.y, yy=costs.yy, yn=costs.yn).mean()
        counts = int(played.games), int(played.n)
        return strategy, kind, self._choices[strategy, kind], *estimate, *counts

"""Whether expert's chances of winning come true, and how far they are from those of `advise`.

    python benchmarks/chances.py [--games N]

Each game of experts gives one choice, from a round picked at random.
"""

import numpy as np
import pandas as pd
import polars as pl
import typer
from editions import EDITIONS
from measuring import Results, quiet_run
from scipy.stats import binomtest

import mtsim
from mtsim.bots._expert.chances import range_of
from mtsim.bots.expert import Expert

SEED, ROLLOUTS, ADVISED_SHARE = 2029, 400, 0.1
EDGES = [0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1]


def choices(rules, players, games, seed):
    """For one choice in each game: the two chances, and whether its player won."""
    run = quiet_run("expert", games, players=players, seed=seed, rules=rules)
    rows = run.turns.filter(pl.col("choices") > 1).select("game", "round", "step", "seat").collect()
    rows = rows.sample(fraction=1, shuffle=True, seed=seed).unique("game", maintain_order=True)
    rows = rows.join(run.games.collect(), on=["game", "seat"], maintain_order="left")
    for count, row in enumerate(rows.to_dicts()):
        game, advised = run.position(row), np.nan
        move = Expert().choose(game.view(), game.moves)
        if count < ADVISED_SHARE * games:
            ranking = mtsim.advise(game, seed, rollouts=ROLLOUTS).set_index("move")
            advised = ranking.win[str(move)]
        yield Expert().chances(game.view(), [move])[0], advised, row["win"]


def add_reliability(results, name, table):
    for band, rows in table.groupby(pd.cut(table.said, EDGES, include_lowest=True), observed=True):
        low, high = binomtest(round(rows.won.sum()), len(rows)).proportion_ci()
        won = f"{rows.won.mean():.1%} ({low:.1%} to {high:.1%})"
        limits = f"{max(band.left, 0):.0%} to {band.right:.0%}"
        results.add(name, limits, f"{len(rows):,}", f"{rows.said.mean():.1%}", won)
    both = table.dropna()
    low, high = np.transpose([range_of(each) for each in both.said])
    holds = (low <= both.advised) & (both.advised <= high)
    low, high = binomtest(int(holds.sum()), len(both)).proportion_ci()
    print(
        f"{name}: a hint's range holds advise's chance {holds.mean():.0%} ({low:.0%} to {high:.0%})"
    )


def main(games: int = 1_500):
    results = Results("Rules", "Chance", "Choices", "Mean chance", "Won (95% interval)")
    each = games // len(EDITIONS)
    tables = {
        "deluxe": choices("deluxe", 4, games, SEED),
        "editions": (
            row
            for place, edition in enumerate(EDITIONS)
            for row in choices(*edition, each, SEED + place)
        ),
    }
    for name, rows in tables.items():
        add_reliability(results, name, pd.DataFrame(rows, columns=["said", "advised", "won"]))
    results.show()


if __name__ == "__main__":
    typer.run(main)

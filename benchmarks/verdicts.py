"""How many pairs `compare` needs for a verdict, by wins and by the margin.

    python benchmarks/verdicts.py [--deals N]

Each case's deals are played once. Both measures then run one test after another over them.
"""

import numpy as np
import typer

from mtsim._util.messages import interval
from mtsim.analysis.stats.intervals import mean_interval
from mtsim.experiments.compare.compare import BY_MARGIN, BY_WINS, PairedTest
from mtsim.experiments.opponents import lineups_of, table_for
from mtsim.plugins.entrants import resolve_all
from mtsim.runner.pool import Pool
from mtsim.runner.work import MARGIN, SCORE, WIN, Scoring
from mtsim.store.layout import Chunk

SEED = 1
#: A, B, their opponent, and the share of --deals.
CASES = [
    ("greedy", "random", "greedy", 0.2),
    ("planner", "hoarder", "planner", 0.2),
    ("hoarder", "blocker", "planner", 0.4),
    ("planner", "planner,wild=0", "planner", 1),
]


def played(a, b, against, deals, jobs):
    lineups = lineups_of(table_for(resolve_all([a, b]), against, 4, SEED, "deluxe", None), 2)
    pool = Pool(jobs)
    with pool.ready_for(*lineups):
        pieces = pool.play_in_order(Scoring(lineups), Chunk(0, deals))
        return np.concatenate([results for _, results in pieces], axis=1)


def lengths(results, measure):
    while True:
        test = PairedTest(0, results.shape[1] + 1, measure)
        taken = test.add(*(results[..., column] for column in (WIN, SCORE, MARGIN)))
        if not test.is_over:
            return
        yield taken
        results = results[:, taken:]


def main(deals: int = 50_000, jobs: int | None = None):
    for a, b, against, share in CASES:
        results = played(a, b, against, int(share * deals), jobs)
        wins, _, margin = (results[0] - results[1]).mean(axis=0)
        print(f"{a} less {b}, against {against}: wins {wins:+.1%}, margin {margin:+.2f}")
        for measure in (BY_WINS, BY_MARGIN):
            found = np.array(list(lengths(results, measure)))
            pairs = interval(*mean_interval(found), ",.0f")
            print(f"  by {measure}: {pairs} pairs, over {len(found)} verdicts", flush=True)


if __name__ == "__main__":
    typer.run(main)

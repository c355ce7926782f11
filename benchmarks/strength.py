"""How often planner and search win, and what search's budget costs and buys.

    python benchmarks/strength.py [--yardstick FILE] [--games N]

SEED is used for no tuning or training.
"""

import time

import joblib
import typer
from measuring import YARDSTICK, Results, Yardstick, YardstickOption, quiet_run

SEED = 2027
#: The strategy, its opponent, players, rules, games as a multiple of --games, and the target.
CASES = [
    ("planner", "greedy", 4, "deluxe", 100, 0.85),
    ("search,rollouts=0", "planner", 4, "deluxe", 20, None),
    ("search,rollouts=100", "planner", 4, "deluxe", 2, None),
    ("search,rollouts=500", "planner", 4, "deluxe", 1, None),
    ("search", "planner", 4, "deluxe", 1, 0.38),
    ("search", "planner", 2, "deluxe", 0.1, None),
    ("search", "planner", 8, "deluxe", 0.4, None),
    ("search", "planner", 4, "classic", 0.3, None),
]
TIMED_GAMES, MOST_YARDSTICK_GAMES = 20, 20_000


def seconds_a_game():
    def seconds(games):
        began = time.perf_counter()
        quiet_run(["search", *["planner"] * 3], games, seed=SEED, jobs=1, log="games")
        return time.perf_counter() - began

    return (seconds(1 + TIMED_GAMES) - seconds(1)) / TIMED_GAMES


def main(yardstick: YardstickOption = YARDSTICK, games: int = 600):
    program = Yardstick(yardstick)
    results = Results(
        "Strategy", "Against", "Games", "Wins (95% interval)", "Par", "Core-seconds a game"
    )
    for strategy, opponent, players, rules, share, target in CASES:
        table, count = [strategy, *[opponent] * (players - 1)], max(2, round(games * share))
        options = {"players": players, "rules": rules, "seed": SEED, "log": "games"}
        quiet_run(table, 1, **options)  # compiles
        began = time.perf_counter()
        rates = quiet_run(table, count, **options).win_rates()
        seconds = (time.perf_counter() - began) * joblib.cpu_count() / count
        [row] = rates[rates.strategy == strategy].itertuples()
        wins = f"{row.win_rate:.1%} ({row.low:.1%} to {row.high:.1%})"
        cells = (f"{players - 1} {opponent}, {rules}", f"{count:,}", wins, f"{1 / players:.1%}")
        results.add(strategy, *cells, f"{seconds:.2g}", value=row.win_rate, at_least=target)
    ratio = seconds_a_game() * program.rate()
    cells = ("search", "time over the yardstick's", "", f"{ratio:,.0f}", "", "")
    results.add(*cells, value=ratio, at_most=MOST_YARDSTICK_GAMES)
    results.show()


if __name__ == "__main__":
    typer.run(main)

"""How often planner, expert and search win, and what a game costs.

    python benchmarks/strength.py [--games N] [--only TEXT]

SEED is used for no tuning or training.
"""

import time
from typing import NamedTuple

import joblib
import typer
from measuring import Results, quiet_run

SEED = 2027
TIMES_PAR = 1.3


class Case(NamedTuple):
    strategy: str = "expert"
    opponent: str = "planner"
    players: int = 4
    rules: str = "deluxe"
    switches: tuple[str, ...] = ()
    share: float = 1  # of --games
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self):
        changes = ", ".join((self.rules, *self.switches))
        return f"{self.strategy} against {self.players - 1} {self.opponent}; {changes}"


def elsewhere(*switches, players=4, rules="deluxe"):
    return Case(players=players, rules=rules, switches=switches, at_least=TIMES_PAR / players)


CASES = [
    Case("planner", "greedy", share=50, at_least=0.85),
    Case(share=20, at_least=0.5),
    Case("expert,plays_to_win=false", share=5),
    Case("planner", "expert", share=20, at_most=0.09),
    Case(switches=("points.wild=200",), share=20, at_least=0.5),
    *(elsewhere(players=players) for players in (2, 3, 5, 6, 7, 8)),
    elsewhere(rules="classic"),
    elsewhere("engine=placed")._replace(share=10),  # the closest
    elsewhere("engine=first_drawn"),
    elsewhere("minutes=60"),
    elsewhere("first_turn=chain"),
    elsewhere("start_others=false"),
    elsewhere("mexican_opens=at_once"),
    elsewhere("must_play_words=false"),
    elsewhere("double_blank=50"),
    elsewhere("max_pip=6", "hand_size=4"),
    elsewhere("max_pip=9"),
    elsewhere("max_pip=15"),
    elsewhere("count.wild=6", "count.skip=0"),
    elsewhere("points.trade=100", "points.draw=0"),
    Case("search", share=2),
]


def main(games: int = 500, only: str = ""):
    results = Results("Case", "Games", "Wins (95% interval)", "Par", "Core-seconds a game")
    for case in (case for case in CASES if only in str(case)):
        table = [case.strategy, *[case.opponent] * (case.players - 1)]
        options = {"players": case.players, "rules": case.rules, "seed": SEED, "log": "games"}
        options["set"] = dict(switch.split("=") for switch in case.switches)
        count = max(2, round(games * case.share))
        quiet_run(table, 1, **options)  # compiles
        began = time.perf_counter()
        rates = quiet_run(table, count, **options).win_rates()
        seconds = (time.perf_counter() - began) * joblib.cpu_count() / count
        [row] = rates[rates.strategy == case.strategy].itertuples()
        wins = f"{row.win_rate:.1%} ({row.low:.1%} to {row.high:.1%})"
        cells = (str(case), f"{count:,}", wins, f"{1 / case.players:.1%}", f"{seconds:.2g}")
        results.add(*cells, value=row.win_rate, at_least=case.at_least, at_most=case.at_most)
    results.show()


if __name__ == "__main__":
    typer.run(main)

"""How often planner, expert and search win, and what a game costs.

    python benchmarks/strength.py [--games N] [--only TEXT]

SEED is used for no tuning or training.
"""

import time
from pathlib import Path
from typing import NamedTuple

import joblib
import typer
from editions import EDITIONS, title
from measuring import Results, quiet_run

SEED = 2029
RELEASED = f"released=expert,model={Path(__file__).parents[1]}/reports/earlier-expert.npz"
TIMES_PAR = 1.3


class Case(NamedTuple):
    strategy: str = "expert"
    opponent: str = "planner"
    players: int = 4
    rules: object = "deluxe"
    switches: tuple[str, ...] = ()
    share: float = 1  # of --games
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self):
        if self.rules in [rules for rules, _ in EDITIONS]:
            return f"edition: {title(self.rules, self.players)}"
        changes, opponent = ", ".join((self.rules, *self.switches)), self.opponent.partition("=")[0]
        return f"{self.strategy} against {self.players - 1} {opponent}; {changes}"

    @property
    def sides(self):
        has_partners = isinstance(self.rules, dict) and self.rules.get("partners")
        return self.players // 2 if has_partners else self.players


def elsewhere(*switches, players=4, rules="deluxe"):
    case = Case(players=players, rules=rules, switches=switches, share=2)
    return case._replace(at_least=TIMES_PAR / case.sides)


CASES = [
    Case("planner", "greedy", share=50, at_least=0.85),
    Case(share=60, at_least=0.53),
    Case("expert,plays_to_win=false", share=10),
    Case("expert,slack=10", share=10),
    Case(opponent=RELEASED, share=120, at_least=0.25),
    Case("planner", "expert", share=10, at_most=0.09),
    Case(switches=("points.wild=200",), share=4, at_least=0.5),
    *(elsewhere(players=players) for players in (2, 3, 5, 6, 7, 8)),
    elsewhere(rules="classic"),
    elsewhere("engine=placed")._replace(share=6),  # the closest
    elsewhere("engine=first_drawn"),
    elsewhere("minutes=60"),
    elsewhere("max_pip=6", "hand_size=4"),
    elsewhere("max_pip=15"),
    elsewhere("count.wild=6", "count.skip=0"),
    elsewhere("points.trade=100", "points.draw=0"),
    *(elsewhere(players=players, rules=rules) for rules, players in EDITIONS),
    Case("search", share=5, at_least=0.54),
    Case("search", "expert", share=8, at_least=0.25),
]


def main(games: int = 500, only: str = ""):
    results = Results("Case", "Games", "Wins (95% interval)", "Par", "Core-seconds a game")
    for case in (case for case in CASES if only in str(case)):
        table = [case.strategy, *[case.opponent] * (case.sides - 1)]
        options = {"players": case.players, "rules": case.rules, "seed": SEED, "log": "games"}
        options["set"] = dict(switch.split("=") for switch in case.switches)
        count = max(2, round(games * case.share))
        quiet_run(table, 1, **options)  # compiles
        began = time.perf_counter()
        rates = quiet_run(table, count, **options).win_rates()
        seconds = (time.perf_counter() - began) * joblib.cpu_count() / count
        [row] = rates[rates.strategy == case.strategy].itertuples()
        wins = f"{row.win_rate:.1%} ({row.low:.1%} to {row.high:.1%})"
        cells = (str(case), f"{count:,}", wins, f"{1 / case.sides:.1%}", f"{seconds:.2g}")
        results.add(*cells, value=row.win_rate, at_least=case.at_least, at_most=case.at_most)
    results.show()


if __name__ == "__main__":
    typer.run(main)

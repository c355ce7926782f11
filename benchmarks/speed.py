"""Games a second through `mtsim.run`, side by side with the yardstick, the oracle and OpenSpiel.

    python benchmarks/speed.py [--yardstick FILE] [--passes N] [--seconds S] [--minutes M]

Each pass times every case in turn, with the yardstick in between. A ratio is the median over the
passes. Start-up is taken out by subtracting the time of a smaller run that starts in the same way.
"""

import math
import os
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import polars as pl
import typer
from measuring import YARDSTICK, Results, Yardstick, YardstickOption, quiet_run

import mtsim

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))
from harness import AMBUSH, EVERY_EFFECT, word  # noqa: E402
from oracle import play_greedy  # noqa: E402


class Case(NamedTuple):
    strategies: list[str]
    target: float | None = None  # as a share of the yardstick
    log: str = "games"
    jobs: int = 1
    rules: object = "deluxe"


def with_three_greedy(plugin):
    return [f"{HERE}/{plugin}", *["greedy"] * 3]


GREEDY = "four greedy, --log games"
PLUGIN, TWO_WORKERS = "four FastHeaviest from a file", "four greedy, two workers"
INVENTED, BUSY = "four greedy, five invented words", "four greedy, five with every effect"
#: Ambush, and the maker's other Draw, Trade and two Derails.
FIVE_WORDS = {
    "words": AMBUSH["words"]
    | {
        "debt": word("opponent", "target owes 1"),
        "barter": word("opponent", "target gives", "you give"),
        "pickpocket": word("side", "everyone takes"),
        "wreck": word("side", "all trains derail"),
    }
}
CASES = {
    GREEDY: Case(["greedy"], 0.85),
    INVENTED: Case(["greedy"], 0.8, rules=FIVE_WORDS),
    BUSY: Case(["greedy"], rules=EVERY_EFFECT),
    PLUGIN: Case([f"{HERE}/heaviest.py:FastHeaviest"]),
    TWO_WORKERS: Case(["greedy"], jobs=2),
    "four greedy, --log rounds": Case(["greedy"], log="rounds"),
    "four greedy, --log turns": Case(["greedy"], 0.33, log="turns"),
    "four planner": Case(["planner"], 0.2),
    "four expert": Case(["expert"], 0.024),
    "Heaviest and three greedy": Case(with_three_greedy("heaviest.py:Heaviest"), 0.05),
    "Keeper and three greedy": Case(with_three_greedy("python_plugins.py:Keeper"), 0.015),
    "Reader and three greedy": Case(with_three_greedy("python_plugins.py:Reader"), 0.008),
}
ORACLE, SPIEL, MACHINE = "the plain-Python oracle", "OpenSpiel", "machine"
FEWEST_GAMES, MOST_GROWTH, LOGGED_GAMES, OTHERS_SECONDS = 2, 10, 2_500, 0.5


class Timed(NamedTuple):
    seconds: float
    had_workers: bool


def time_run(case, games):
    children, began = os.times().children_user, time.perf_counter()
    run = quiet_run(case.strategies, games, log=case.log, jobs=case.jobs, rules=case.rules)
    timed = Timed(time.perf_counter() - began, os.times().children_user > children)
    shutil.rmtree(run.path)
    return timed


class Stopwatch:
    """Times a run of `base` games and one of `extra` more, which take about `seconds`."""

    def __init__(self, case, seconds):
        self.case, self.seconds = case, seconds
        self.base, self.extra = FEWEST_GAMES, MOST_GROWTH
        time_run(case, self.base)  # compiles
        self.rate()  # a probe, to size `extra`

    def rate(self):
        """Games a second. `extra` grows until the gap stands clear of start-up's noise."""
        small = time_run(self.case, self.base)
        while True:
            games = self.extra
            large = time_run(self.case, self.base + games)
            if large.had_workers != small.had_workers:  # the gap would hold their start-up
                self.base, small = self.base + games, large
                continue
            gap, wanted = large.seconds - small.seconds, max(self.seconds, small.seconds / 2)
            self.extra = math.ceil(games * wanted / max(gap, wanted / MOST_GROWTH))
            if gap >= wanted / 2:
                return games / gap


def rate_for_a_while(play):
    """`play` returns how much it did."""
    began, done = time.perf_counter(), 0
    while time.perf_counter() - began < OTHERS_SECONDS:
        done += play()
    return done / (time.perf_counter() - began)


def oracle_rate():
    rules, luck = mtsim.Rules().to_dict(), random.Random(1)
    return rate_for_a_while(lambda: play_greedy(rules, 4, luck).over)


def open_spiel_rate():
    """Actions a second, deals included, with random bots and the whole loop in C++."""
    try:
        import pyspiel
    except ImportError:
        return None
    game, luck = pyspiel.load_game("crazy_eights", {"players": 4}), random.Random(1)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]

    def play():
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, luck.getrandbits(31))
        return state.move_number()

    return rate_for_a_while(play)


def machine_scaling():
    """How many cores' worth two busy processes get."""

    def spin(_=None):
        subprocess.run([sys.executable, "-c", "sum(range(40_000_000))"], check=True)

    began = time.perf_counter()
    spin()
    middle = time.perf_counter()
    with ThreadPoolExecutor(2) as pair:
        list(pair.map(spin, range(2)))
    return 2 * (middle - began) / (time.perf_counter() - middle)


def measure(yardstick, passes, seconds, minutes):
    deadline = time.perf_counter() + 60 * minutes
    rates, shares = defaultdict(list), defaultdict(list)
    watches = {name: Stopwatch(case, seconds) for name, case in CASES.items()}
    longest = 0
    for number in range(1, passes + 1):
        began, before = time.perf_counter(), yardstick.rate()
        print(f"Pass {number}", file=sys.stderr)
        for name, watch in watches.items():
            rates[name].append(watch.rate())
            after = yardstick.rate()
            shares[name].append(2 * rates[name][-1] / (before + after))
            rates["yardstick"].append(before := after)
        rates[ORACLE].append(oracle_rate())
        rates[SPIEL].append(open_spiel_rate())
        rates[MACHINE].append(machine_scaling())
        longest = max(longest, time.perf_counter() - began)
        if time.perf_counter() + longest > deadline:
            break
    return rates, shares


def turns_a_game(rules):
    run = quiet_run(["greedy"], LOGGED_GAMES, seed=1, jobs=1, rules=rules, log="rounds")
    return run.rounds.filter(seat=0).select(pl.sum("turns")).collect().item() / LOGGED_GAMES


def spread(ratios):
    middle = median(ratios)
    form = f",.{max(0, 2 - math.floor(math.log10(middle)))}f"  # three significant digits
    return f"{middle:{form}} ({min(ratios):{form}} to {max(ratios):{form}})"


def main(
    yardstick: YardstickOption = YARDSTICK,
    passes: Annotated[int, typer.Option(min=1, help="The most passes to make.")] = 7,
    seconds: Annotated[float, typer.Option(min=0.1, help="Of play, for a case in a pass.")] = 1.5,
    minutes: Annotated[float, typer.Option(help="Start no pass that would end later.")] = 3.75,
):
    rates, shares = measure(Yardstick(yardstick), passes, seconds, minutes)
    results = Results("Case", "Games a second", "Ratio (range)", "To")

    def add(name, rate, ratios, base, target=None):
        shown = f"{median(rate):,.0f}" if rate else ""
        value, text = (median(ratios), spread(ratios)) if ratios else (None, "")
        results.add(name, shown, text, base * bool(ratios), value=value, at_least=target)

    def over(name, base, scale=1):
        return [scale * one / other for one, other in zip(rates[name], rates[base], strict=True)]

    add("the yardstick", rates["yardstick"], [], "")
    for name, case in CASES.items():
        if name == PLUGIN:
            add(name, rates[name], over(name, GREEDY), "four greedy", 0.8)
        elif name in (INVENTED, BUSY):
            ratios = over(name, GREEDY, turns_a_game(case.rules) / turns_a_game("deluxe"))
            add(name, rates[name], ratios, "four greedy, in turns a second", case.target)
        elif name == TWO_WORKERS:
            add(name, rates[name], over(name, GREEDY), "one worker", 1.7)
            add("two plain processes", [], rates[MACHINE], "one")
        else:
            add(name, rates[name], shares[name], "the yardstick", case.target)
    add(ORACLE, rates[ORACLE], [], "")
    add(GREEDY, [], over(GREEDY, ORACLE), "the oracle")

    probe = quiet_run(["greedy"], LOGGED_GAMES, seed=1, jobs=1)
    if all(rates[SPIEL]):
        actions = probe.turns.select(pl.len()).collect().item() / LOGGED_GAMES
        base = f"OpenSpiel's crazy_eights, another game, at {median(rates[SPIEL]):,.0f}"
        add("actions a second", [], over(GREEDY, SPIEL, actions), base)
    size = sum(path.stat().st_size for path in probe.path.rglob("*.parquet")) / LOGGED_GAMES / 1000
    results.add("kB a game, --log turns", "", f"{size:.1f}", "", value=size, at_most=9)
    results.show()


if __name__ == "__main__":
    typer.run(main)

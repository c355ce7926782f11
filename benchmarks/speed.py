"""Games a second through `mtsim.run`, side by side with the yardstick, the oracle and OpenSpiel.

    python benchmarks/speed.py [--yardstick yardstick.c]

Each pass times every case in turn, with the yardstick in between. A ratio is the median over the
passes. Start-up is taken out by subtracting the time of a run of two games.
"""

import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

import polars as pl
import typer
from measuring import Results, Yardstick, YardstickOption, quiet_run

import mtsim

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))
from oracle import play_greedy  # noqa: E402


class Case(NamedTuple):
    strategies: list[str]
    games: int
    target: float | None = None  # as a share of the yardstick
    log: str = "games"
    jobs: int = 1


GREEDY, TURNS = "four greedy, --log games", "four greedy, --log turns"
PLUGIN, TWO_WORKERS = "four FastHeaviest from a file", "four greedy, two workers"
CASES = {
    GREEDY: Case(["greedy"], 30_000, 0.7),
    PLUGIN: Case([f"{HERE}/heaviest.py:FastHeaviest"], 30_000),
    TWO_WORKERS: Case(["greedy"], 80_000, jobs=2),
    "four greedy, --log rounds": Case(["greedy"], 20_000, log="rounds"),
    TURNS: Case(["greedy"], 10_000, 0.15, log="turns"),
    "Python Heaviest, three greedy": Case(
        [f"{HERE}/heaviest.py:Heaviest", *["greedy"] * 3], 3_000, 0.05
    ),
    "four planner": Case(["planner"], 4_000, 0.1),
}
ORACLE, SPIEL, MACHINE = "the plain-Python oracle", "OpenSpiel", "machine"
FEWEST_GAMES, PROBE_GAMES, OTHERS_SECONDS = 2, 2_500, 2.0


def seconds_of(case, games):
    began = time.perf_counter()
    run = quiet_run(case.strategies, games, log=case.log, jobs=case.jobs)
    seconds = time.perf_counter() - began
    shutil.rmtree(run.path)
    return seconds


def rate_of(case):
    start_up = seconds_of(case, FEWEST_GAMES)
    return (case.games - FEWEST_GAMES) / (seconds_of(case, case.games) - start_up)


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
        subprocess.run([sys.executable, "-c", "sum(range(100_000_000))"], check=True)

    began = time.perf_counter()
    spin()
    middle = time.perf_counter()
    with ThreadPoolExecutor(2) as pair:
        list(pair.map(spin, range(2)))
    return 2 * (middle - began) / (time.perf_counter() - middle)


def measure(yardstick, passes):
    rates, shares = defaultdict(list), defaultdict(list)
    for case in CASES.values():
        seconds_of(case, FEWEST_GAMES)  # compiles
    for _ in range(passes):
        before = yardstick and yardstick.rate()
        for name, case in CASES.items():
            rates[name].append(rate_of(case))
            if yardstick:
                after = yardstick.rate()
                shares[name].append(2 * rates[name][-1] / (before + after))
                rates["yardstick"].append(before := after)
        rates[ORACLE].append(oracle_rate())
        rates[SPIEL].append(open_spiel_rate())
        rates[MACHINE].append(machine_scaling())
    return rates, shares


def spread(ratios, form=".2f"):
    return f"{median(ratios):{form}} ({min(ratios):{form}} to {max(ratios):{form}})"


def main(yardstick: YardstickOption = None, passes: int = 7):
    rates, shares = measure(yardstick and Yardstick(yardstick), passes)
    results = Results("Case", "Games a second", "Ratio (range)", "To")

    def add(name, rate, ratios, base, target=None):
        shown = f"{median(rate):,.0f}" if rate else ""
        value, text = (median(ratios), spread(ratios)) if ratios else (None, "")
        results.add(name, shown, text, base * bool(ratios), value=value, at_least=target)

    def over(name, base, scale=1):
        return [scale * one / other for one, other in zip(rates[name], rates[base], strict=True)]

    if yardstick:
        add("the yardstick", rates["yardstick"], [], "")
    for name, case in CASES.items():
        if name == PLUGIN:
            add(name, rates[name], over(name, GREEDY), "four greedy", 0.8)
        elif name == TWO_WORKERS:
            add(name, rates[name], over(name, GREEDY), "one worker", 1.7)
            add("two plain processes", [], rates[MACHINE], "one")
        else:
            add(name, rates[name], shares[name], "the yardstick", case.target)
    add(ORACLE, rates[ORACLE], [], "")
    add(GREEDY, [], over(GREEDY, ORACLE), "the oracle")

    probe = quiet_run(["greedy"], PROBE_GAMES, seed=1, jobs=1)
    if all(rates[SPIEL]):
        actions = probe.turns.select(pl.len()).collect().item() / PROBE_GAMES
        base = f"OpenSpiel's crazy_eights, another game, at {median(rates[SPIEL]):,.0f}"
        add("actions a second", [], over(GREEDY, SPIEL, actions), base)
    size = sum(path.stat().st_size for path in probe.path.rglob("*.parquet")) / PROBE_GAMES / 1000
    results.add("kB a game, --log turns", "", f"{size:.1f}", "", value=size, at_most=12)
    results.show()


if __name__ == "__main__":
    typer.run(main)

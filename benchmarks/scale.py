"""Time and memory of the commands on a million games, and how they grow from a tenth of that.

    python benchmarks/scale.py [--games N] [--log rounds]

A million games with their turns take about 10 GB in the temporary folder.
"""

import contextlib
import subprocess
import sys
import time
from typing import NamedTuple

import psutil
import typer
from measuring import Results, new_path

GROWTH, POLL_SECONDS, GB = 10, 0.05, 1e9


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the most that any one process held


def cost_of(*arguments):
    command = [sys.executable, "-m", "mtsim", *map(str, arguments)]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, *(member.memory_info().rss for member in family))
        time.sleep(POLL_SECONDS)
    if process.returncode:
        sys.exit(f"This failed: {' '.join(command)}")
    return Cost(time.perf_counter() - began, peak / GB)


def costs_at(games, log):
    run, report = new_path(), new_path()
    play = ["greedy", "--players", 4, "--games", games, "--seed", 1, "--log", log, "--out", run]
    costs = {"run": cost_of("run", *play)}
    costs |= {command: cost_of(command, run) for command in ("winrates", "words")}
    costs["report"] = cost_of("report", run, "--out", report)
    return costs, (report / "index.html").stat().st_size


def main(games: int = 1_000_000, log: str = "turns"):
    results = Results("Measure", "Value")

    def add(name, value, at_most=None):
        results.add(name, f"{value:,.2f}", value=value, at_most=at_most)

    cost_of("run", "greedy", "--games", 1, "--out", new_path())  # compiles
    add("seconds for --help", cost_of("--help").seconds)
    add(
        "seconds for a run of one game",
        cost_of("run", "greedy", "--games", 1, "--out", new_path()).seconds,
    )
    (small, _), (large, page_bytes) = costs_at(games // GROWTH, log), costs_at(games, log)
    for command, cost in large.items():
        add(f"{command}: seconds", cost.seconds)
        add(f"{command}: GB in one process", cost.gigabytes, 1 if command == "run" else 2)
        if command in ("winrates", "words"):
            add(f"{command}: time over the run's", cost.seconds / large["run"].seconds, 1)
            add(f"{command}: time over a tenth's", cost.seconds / small[command].seconds, GROWTH)
    add("report: MB in the page", page_bytes / 1e6, 5)
    results.show()


if __name__ == "__main__":
    typer.run(main)

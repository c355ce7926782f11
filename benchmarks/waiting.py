"""The time to compile from an empty cache, and of `words`, as a share of an earlier commit's.

    python benchmarks/waiting.py [--commit C] [--games N]

It needs git, and runs the earlier source with the libraries that are installed now.
"""

import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import typer
from measuring import Results, new_path

ROOT = Path(__file__).parents[1]
LAST_RELEASE, PASSES = "0324d3a", 3
#: Each command, and what is typed to it.
FIRST_USES = {
    "run expert --games 20 --seed 1 --out first": "",
    "review first 0": "",
    f"advise {ROOT}/docs/position.toml --seed 1 --rollouts 1000": "",
    "play expert --seed 1 --out mine": "hint\nquit\n",
    "run search greedy --games 1 --seed 1 --set rounds=1 --out searched": "",
    "train --games 4 --seed 1 --out model.npz": "",
}


class Source:
    """A copy of mtsim, with a folder and an empty cache of its own."""

    def __init__(self, commit=None):
        self._folder, source = new_path(), ROOT / "src"
        self._folder.mkdir()
        if commit:
            archive, source = self._folder / "src.tar", self._folder / "src"
            subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, commit, "src"], check=True)
            with tarfile.open(archive) as files:
                files.extractall(self._folder, filter="data")
        self._settings = {"PYTHONPATH": str(source), "MTSIM_CACHE": str(self._folder / "cache")}

    def seconds(self, command, typed=""):
        began, arguments = time.perf_counter(), [sys.executable, "-m", "mtsim", *command.split()]
        options = {"cwd": self._folder, "env": os.environ | self._settings, "text": True}
        subprocess.run(arguments, input=typed, capture_output=True, check=True, **options)
        return time.perf_counter() - began


def main(commit: str = LAST_RELEASE, games: int = 200_000):
    results = Results("Command", "Now", "Then", "Share (range)")

    def add(name, passes, at_most=None):
        now, then = np.transpose(passes)
        shares = now / then
        cells = [f"{median(each):.1f} s" for each in (now, then)]
        cells.append(f"{median(shares):.2f} ({min(shares):.2f} to {max(shares):.2f})")
        results.add(name, *cells, value=median(shares), at_most=at_most)

    times = []
    for _ in range(PASSES):
        sources = Source(), Source(commit)
        times.append([[each.seconds(*use) for each in sources] for use in FIRST_USES.items()])
    for command, passes in zip(FIRST_USES, np.swapaxes(times, 0, 1), strict=True):
        add(" ".join(command.replace(str(ROOT), "").split()[:2]), passes)
    add("all six, from an empty cache", np.sum(times, axis=1), at_most=0.45)
    for each in sources:
        each.seconds(f"run greedy --games {games} --seed 1 --out large")
    for command in ("words large", "words large --format json"):
        passes = [[each.seconds(command) for each in sources] for _ in range(PASSES)]
        add(command, passes, at_most=0.6)
    results.show()


if __name__ == "__main__":
    typer.run(main)

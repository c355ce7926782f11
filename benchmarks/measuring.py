"""What the benchmarks share: the yardstick, a scratch folder, and the table of results."""

import contextlib
import io
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Annotated

import joblib
import typer
from rich.console import Console
from rich.table import Table

import mtsim

YARDSTICK = Path(__file__).with_name("yardstick.c")
YardstickOption = Annotated[
    Path, typer.Option(exists=True, dir_okay=False, help="The yardstick's C source.")
]

_scratch = tempfile.TemporaryDirectory(prefix="mtsim-benchmark-")


def new_path():
    return Path(_scratch.name, uuid.uuid4().hex)


def quiet_run(strategies, games, **options):
    with contextlib.redirect_stderr(io.StringIO()):
        return mtsim.run(strategies, games, out=new_path(), **{"players": 4} | options)


class Yardstick:
    """A C program that takes a number of games and prints JSON with `games_per_second`."""

    def __init__(self, source):
        if not shutil.which("cc"):
            sys.exit("The yardstick needs a C compiler, and there is no `cc` on the path.")
        self.program = new_path()
        subprocess.run(["cc", "-O3", "-march=native", "-o", self.program, source], check=True)

    def rate(self, games=4_000):
        return json.loads(subprocess.check_output([self.program, str(games)]))["games_per_second"]


class Results:
    def __init__(self, *headings):
        self.table = Table(*headings, "Target", "", box=None)

    def add(self, *cells, value=None, at_least=None, at_most=None):
        """A row, judged on `value` where there is one and a target."""
        target = f">= {at_least:g}" if at_least else f"<= {at_most:g}" if at_most else ""
        verdict = ""
        if target and value is not None:
            verdict = "met" if (value >= at_least if at_least else value <= at_most) else "MISSED"
        self.table.add_row(*cells, target, verdict)

    def show(self):
        print(f"\n{_processor()}, {joblib.cpu_count()} cores, Python {platform.python_version()}")
        Console(width=140, highlight=False, markup=False).print(self.table)


def _processor():
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return platform.processor()

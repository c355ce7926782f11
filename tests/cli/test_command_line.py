"""The command line as a whole: bad input, what it loads, and what it says while it works."""

import contextlib
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import threading
import types
from pathlib import Path
from types import SimpleNamespace

import pytest

import mtsim
from harness import MTSIM, files_in, posix_only
from hosting import python, write
from mtsim import cli as command_line
from mtsim._util.limits import read_games
from mtsim._util.messages import interval
from mtsim.cli import output
from mtsim.cli.application import app
from mtsim.cli.process import Interrupts
from mtsim.runner import cores

HEAVY = {"numba", "numpy", "pandas", "polars", "pyarrow", "matplotlib", "scipy", "joblib", "dask"}


@pytest.fixture
def refusal(here, monkeypatch, capsys):
    """Run a command in this process, check that it is cleanly refused, and return the message."""
    monkeypatch.setattr(Interrupts, "__init__", lambda self: None)
    monkeypatch.setattr(Interrupts, "happened", False)
    monkeypatch.setattr(logging.getLogger("distributed.client"), "disabled", False)

    def call(*arguments):
        before = set(here.rglob("*")), files_in(here)
        monkeypatch.setattr(sys, "argv", ["mtsim", *arguments])
        with pytest.raises(SystemExit) as raised:
            command_line.main()
        results, message = capsys.readouterr()
        assert (raised.value.code, results, message.count("Error: ")) == (2, "", 1)
        assert (set(here.rglob("*")), files_in(here)) == before
        return message

    return call


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("gredy", "Unknown strategy 'gredy'. Did you mean 'greedy'?"),
        ("absent.py", "There is no file absent.py"),
        ("all=greedy", "reserved"),
        ("greedy,x=1", "'x'"),
        ("greedy " * 257, "from 1 to 256 strategies"),
        ("greedy --set max_pips=9", "Did you mean 'max_pip'?"),
        ("greedy --set wild=4", "Did you mean 'count.wild' or 'points.wild'?"),
        ("greedy,random", "Put spaces between strategies"),
        ("greedy --set engine=plced", "Did you mean 'placed'?"),
        ("greedy --set max_pip=19", "from 6 to 18"),
        ("greedy --set count.wild=9", "from 0 to 8"),
        ("greedy --set points.wild=1001", "from 0 to 1,000"),
        ("greedy --set rounds=101", "from 1 to 100"),
        ("greedy --set max_pip", "needs a key and a value"),
        ("greedy --set hand_size=27", "Set hand_size to 26 or less"),
        ("greedy --rules clasic", "Did you mean 'classic'?"),
        ("greedy --rules .", "Cannot read"),
        ("greedy --players 9", "from 2 to 8"),
        ("greedy --players 1", "from 2 to 8"),
        *((f"greedy --games {n}", "from 1 to") for n in (0, -5, 1.5, "many", 1e12, "nan", "1,5")),
        ("greedy --games 10.000", "could mean 10 or 10000"),
        ("greedy --games 100B", "--log rounds"),
        ("greedy --seed -1", "seed must be"),
        (f"greedy --seed {2**63}", "seed must be"),
        ("greedy --jobs 0", "jobs must be"),
        ("greedy --jobs 1025", "from 1 to 1,024"),
        ("greedy --timeout 0", "timeout must be"),
        ("greedy --timeout nan", "timeout must be"),
        ("greedy --log turn", "Did you mean 'turns'?"),
        ("greedy --format xml", "'json'"),
        ("greedy --gmes 5", "--games"),
        ("greedy --out full", "already holds files"),
        ("greedy --out full/mine", "already holds files"),
        ("greedy --out full/mine/below", "Choose another --out"),
        ("greedy --out " + "x" * 300, "Choose another --out"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_gets_one_message_and_writes_nothing(refusal, here, arguments, expected):
    (here / "full").mkdir()
    (here / "full" / "mine").write_text("precious")
    assert expected in refusal("run", *arguments.split())


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("winrates first", f"such as {Path('runs', 'first')}."),
        ("words runs", f"such as {Path('runs', 'first')}."),
        ("winrates fir*", "the folder that `mtsim run` made"),
        ("sweep greedy count.wild=0,4", "as in mtsim sweep count.wild=0,2,4 greedy"),
        ("sweep alarm=1,2 hoarder", "Did you mean 'hoarder.alarm'?"),
    ],
)
def test_a_near_miss_is_told_what_to_type(refusal, capsys, arguments, expected):
    mtsim.run("greedy", 1, jobs=1, out="runs/first")
    capsys.readouterr()
    assert expected in refusal(*arguments.split())


@pytest.fixture
def on_a_terminal(here, monkeypatch, capsys):
    """Run a command in this process, as if on an 80-column terminal, and return its lines."""

    def call(arguments):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", "80")
        app(arguments.split(), standalone_mode=False)
        return capsys.readouterr().out.splitlines()

    return call


@pytest.mark.parametrize("arguments", ["--help", "strategies", "replay stored 0 --round 1"])
def test_text_fits_a_terminal_and_is_not_cut_short(on_a_terminal, arguments):
    mtsim.run("greedy", 1, seed=1, jobs=1, out="stored")
    lines = on_a_terminal(arguments)
    assert max(map(len, lines)) <= 80
    assert not [line for line in lines[1:] if line.endswith("...")]


def test_a_suggested_command_is_never_broken(on_a_terminal):
    out = "long" * 20
    lines = on_a_terminal(f"sweep rounds=1,2 greedy --games 2 --jobs 1 --out {out}")
    assert f"  mtsim report {out}" in lines


def test_more_jobs_than_memory_allows_are_refused(refusal, monkeypatch):
    monkeypatch.setattr("mtsim.runner.cores._BYTES_A_WORKER", 10**15)
    assert "Lower --jobs" in refusal("run", "greedy", "--jobs", "2")


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/", {"memory.max": 450_000_000}),
        ("0::/jobs/mine", {"jobs/mine/memory.max": "max", "jobs/memory.max": 450_000_000}),
        ("5:cpu:/\n4:memory:/docker/ab\n0::/", {"memory/memory.limit_in_bytes": 450_000_000}),
    ],
    ids=["v2", "v2, set further up", "v1"],
)
def test_a_containers_memory_limit_counts(tmp_path, monkeypatch, membership, limits):
    for name, text in {"own": membership, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    assert cores.read_jobs(None) == 2


def test_too_little_disk_suggests_only_a_coarser_log(refusal, capsys, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10**9))
    for log, suggested in (("games", []), ("rounds", ["games"]), ("turns", ["rounds", "games"])):
        mtsim.run("greedy", 1, 8, jobs=1, log=log, out=log)
        capsys.readouterr()
        for command in (
            f"resume {log}",
            f"run greedy --log {log}",
            f"sweep rounds=1,2 greedy --log {log}",
        ):
            message = refusal(*command.split(), "--games", "100B")
            assert "Free some space" in message
            assert re.findall(r"--log (\w+)", message) == suggested


NOISY_NEIGHBOUR = """
import atexit, ctypes, threading

def chatter():
    print("from Python")
    os.write(1, b"from a descriptor")
    ctypes.CDLL(None).printf(b"from C")

chatter()
atexit.register(chatter)
threading.Thread(target=threading.Event().wait, daemon=False).start()
sys.stdout = open(os.dup(2), "w", buffering=1)
"""


@posix_only
def test_a_command_ends_with_clean_results_whatever_lies_beside_it(cli, here):
    for name in ("numbers", "random", "signal", "typing"):
        (here / f"{name}.py").write_text("open('imported', 'w').close()")
    write("noisy.py", NOISY_NEIGHBOUR + python("chatter()\nreturn moves[0]"))
    options = ("--games", 4, "--set", "rounds=1", "--jobs", 2, "--format", "json")
    done = cli("run", "noisy.py", "greedy", *options)
    assert {row["strategy"] for row in json.loads(done.stdout)} == {"noisy", "greedy"}
    assert all(f"from {place}" in done.stderr for place in ("Python", "a descriptor", "C"))
    assert not (here / "imported").exists()


def test_a_scheduler_without_the_extra(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "mtsim[dask]" in refusal("run", "greedy", "--scheduler", "unused")


def test_a_class_that_cannot_reach_workers_writes_nothing(here):
    class Unsendable(mtsim.Strategy):
        lock = threading.Lock()

        def choose(self, view, moves):
            return moves[0]

    with pytest.raises(mtsim.InputError, match="cannot be sent"):
        mtsim.run(Unsendable, 4, jobs=2)
    assert not list(here.iterdir())


@pytest.mark.parametrize("text", ["1000000", "1_000_000", "1,000,000", "1e6", "1M", "1000k", 1e6])
def test_ways_to_write_a_million(text):
    assert read_games(text) == 1_000_000


@pytest.mark.parametrize("arguments", ["--help", "--version", "run --help", "rules"])
def test_quick_commands_import_no_heavy_library(cli, arguments):
    imports = cli(*arguments.split(), PYTHONPROFILEIMPORTTIME="1").stderr
    packages = {line.split("|")[-1].strip().partition(".")[0] for line in imports.splitlines()}
    assert "typer" in packages
    assert not packages & HEAVY


def test_a_short_run_and_its_words_import_only_what_they_need(cli):
    for command in ("run greedy random --games 3 --out r", "words r"):
        imports = cli(*command.split(), PYTHONPROFILEIMPORTTIME="1").stderr
        packages = {line.split("|")[-1].strip().partition(".")[0] for line in imports.splitlines()}
        assert "numpy" in packages
        assert not packages & {"pandas", "polars", "matplotlib"}


def test_version(cli):
    assert cli("--version").stdout == f"mtsim {mtsim.__version__}\n"


def test_shell_completion(cli):
    asked = {"_MTSIM_COMPLETE": "complete_bash", "COMP_WORDS": "mtsim resu", "COMP_CWORD": "1"}
    assert cli(**asked).stdout == "resume\n"
    assert "complete -o default" in cli(_MTSIM_COMPLETE="source_bash").stdout


def test_off_a_terminal_a_run_says_one_line_and_prints_only_results(cli, here):
    mtsim.run(["greedy", "random"], 1, jobs=1, out="warm")
    done = cli("run", "greedy", "random", "--games", 20, "--jobs", 1, "--format", "json")
    [folder] = (here / "runs").iterdir()
    seed, shown = mtsim.load(folder).seed, folder.relative_to(here)
    assert done.stderr == f"Playing 20 games with seed {seed} into {shown}.\n"
    assert {row["strategy"] for row in json.loads(done.stdout)} == {"greedy", "random"}


@posix_only
def test_on_a_terminal_a_bar_shows_the_rate_and_the_time_left(here):
    ours, theirs = os.openpty()
    command = [sys.executable, *MTSIM, "run", "greedy", "--games", "2k", "--jobs", "1"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as run:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while more := terminal.read(4096):
                shown += more
        assert b"\x1b" not in run.stdout.read()
    text = re.sub(r"\x1b\[[0-9;?]*\w", "", shown.decode())
    assert re.search(r"2,000/2,000 games [\d,.]+/s \d:\d\d:\d\d left", text), text


@pytest.mark.parametrize(
    ("figures", "form", "text"),
    [
        ((0, -1e-9, 1e-9), ".2f", "0.00 (0.00 to 0.00)"),
        ((1.3, -0.03, 2.6), "+.1f", "+1.30 (-0.03 to +2.60)"),
        ((-0.01, -1234, 1234), ",.1f", "0.0 (-1,234.0 to 1,234.0)"),
    ],
)
def test_zero_has_no_minus_and_a_bound_keeps_its_side(figures, form, text):
    assert interval(*figures, form) == text


def test_the_width_is_not_asked_of_a_duplicated_descriptor(monkeypatch):
    def size(descriptor=1):
        if descriptor > 2:
            raise ValueError("bad file descriptor")  # as on Windows
        return os.terminal_size((93, 30))

    console = types.SimpleNamespace(isatty=lambda: True, fileno=lambda: 7)
    monkeypatch.setattr(output, "results", lambda: console)
    monkeypatch.setattr(os, "get_terminal_size", size)
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert output.terminal_width() == 93

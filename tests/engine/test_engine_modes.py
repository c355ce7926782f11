"""The engine's tests again with bounds checks on and with the JIT off, each in a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import mtsim
from harness import assert_same_rows

RULE_TESTS = ("test_rule_sheet.py", "test_switches.py", "test_known_mistakes.py")
RUN = ("run", "greedy", "random", "--games", 2, "--seed", 1, "--set", "rounds=3", "--jobs", 1)
#: Reads one past the last seat's total, which is still inside the struct.
OUT_OF_BOUNDS = """
import ctypes
from mtsim.engine.state import State, state_at
from mtsim._jit.entries import Entry
state = State()
read = Entry(lambda address, seat: state_at(address).totals[seat], "out_of_bounds")
try:
    read.call(ctypes.addressof(state), len(state.totals))
except IndexError:
    raise SystemExit(0)
raise SystemExit("bounds are not checked")
"""


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=Path(__file__).parent,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def run_tests(*names, **environment):
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", *names, **environment)


def assert_usual_rows(folder):
    usual = mtsim.run(["greedy", "random"], 2, seed=1, set={"rounds": 3}, jobs=1)
    assert_same_rows(folder, usual.path)


@pytest.mark.slow
def test_with_bounds_checks_and_only_the_first_run_compiling(cli, tmp_path_factory):
    """One test for both, as each needs a compilation from nothing."""
    checked = {"NUMBA_BOUNDSCHECK": "1", "MTSIM_CACHE": str(tmp_path_factory.mktemp("cache"))}
    checked["NUMBA_DISABLE_JIT"] = "0"
    assert cli(*RUN, "--out", "first", **checked).stderr.count("Compiling the engine") == 1
    assert "Compiling" not in cli(*RUN, **checked).stderr
    assert_usual_rows("first")
    python("-c", OUT_OF_BOUNDS, **checked)
    lockstep = "test_lockstep.py::test_any_rules"
    logs = "../store/test_log_format.py::test_the_oracle_writes_the_same_log"
    run_tests(*RULE_TESTS, lockstep, logs, **checked)


def test_with_the_jit_off(cli):
    assert "Compiling" not in cli(*RUN, "--out", "slow", NUMBA_DISABLE_JIT="1").stderr
    assert_usual_rows("slow")
    run_tests(*RULE_TESTS, NUMBA_DISABLE_JIT="1")

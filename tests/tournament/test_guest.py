"""Inside a user's own program, mtsim works, and leaves what a process shares as it found it."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import joblib
import pytest

import mtsim
from harness import PATIENCE, assert_same_rows, posix_only
from hosting import python, write
from mtsim._jit.cache import DiskCache
from mtsim._jit.entries import Entry
from mtsim.runner.work import Storing

pytestmark = pytest.mark.usefixtures("here")

SHORT = {"seed": 1, "set": {"rounds": 1}}


def play(strategy, out, jobs=1, games=6):
    return mtsim.run([strategy, "greedy"], games, jobs=jobs, out=out, **SHORT).path


def shared_state():
    return {
        "streams": (sys.stdout, sys.stderr, os.fstat(1).st_ino),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "filters": warnings.filters[:],
        "logging": (logging.root.level, logging.root.handlers[:]),
        "environment": dict(os.environ),
        "folder": Path.cwd(),
    }


def test_several_threads_leave_the_process_as_they_found_it():
    expected = play("random", "alone")
    mtsim.compare("greedy", "random", games=2, jobs=1, **SHORT)  # libraries add filters on import
    before = shared_state()
    with ThreadPoolExecutor(4) as threads:
        runs = [threads.submit(play, "random", f"r{number}") for number in range(3)]
        stops_early = threads.submit(mtsim.compare, "greedy", "random", margin=0.3, jobs=2, **SHORT)
    assert shared_state() == before
    assert stops_early.result()["verdict"].item() == "equal"
    for run in runs:
        assert_same_rows(run.result(), expected)


def test_threads_that_meet_at_a_first_compile_share_it(monkeypatch):
    compiled = []
    monkeypatch.setattr(DiskCache, "save_overload", lambda *what: compiled.append(what))
    entry, together = (
        Entry(lambda first, second: first + second, "never-saved"),
        threading.Barrier(4),
    )

    def add(number):
        together.wait()
        return entry.call(number, 10)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(add, range(4))) == [10, 11, 12, 13]
    assert len(compiled) == 1


def test_what_a_plugin_prints_on_import_goes_where_the_callers_output_goes(capfd):
    write("mine.py", "print('hello')\n" + python("return moves[0]"))
    with pytest.raises(mtsim.InputError):
        mtsim.run("mine.py", players=99)
    assert capfd.readouterr().out == "hello\n"


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_inside_the_callers_process_pools():
    plugin = write("mine.py", python("open(f'pid-{os.getpid()}', 'w').close()\nreturn moves[0]"))
    play("random", "warm")
    forking = multiprocessing.get_context("fork")
    with forking.Pool(1) as daemonic:
        first = daemonic.apply_async(play, (plugin, "first", 2)).get(PATIENCE)
        assert [path.name for path in Path().glob("pid-*")] == [f"pid-{daemonic.apply(os.getpid)}"]
    with ProcessPoolExecutor(1, forking) as executor:
        assert_same_rows(executor.submit(play, plugin, "second").result(PATIENCE), first)


def test_the_callers_joblib_settings_do_not_reach_mtsims_workers(capfd):
    with joblib.parallel_config("threading", require="sharedmem", verbose=100):
        play(write("mine.py", python("return moves[0]")), "r")
    assert capfd.readouterr().out == ""


def test_a_class_that_changes_folder_as_it_plays(here):
    class Wanders(mtsim.Strategy):
        def choose(self, view, moves):
            os.chdir(here / "elsewhere")
            return moves[0]

    (here / "elsewhere").mkdir()
    play(Wanders, "runs/a")
    assert Path.cwd() == here
    assert not mtsim.load("runs/a").partial
    assert not list((here / "elsewhere").iterdir())


GROWS = """
import time
hoard = []

class Grows(Strategy):
    def choose(self, view, moves):
        return moves[0]

    def on_round_end(self, view):
        open(f"pid-{os.getpid()}", "w").close()
        hoard.append(b"x" * 320_000_000 if len(hoard) == 1 else b"")
        time.sleep(1.1 if len(hoard) == 2 else 0)  # loky looks at a worker once a second
"""


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.slow
def test_a_worker_that_has_grown_is_quietly_replaced(monkeypatch):
    monkeypatch.setattr(Storing, "most_games", 1)
    assert not mtsim.load(play(write("mine.py", GROWS), "r", games=6)).partial
    assert len(list(Path().glob("pid-*"))) == 2

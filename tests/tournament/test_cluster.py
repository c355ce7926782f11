"""A real Dask scheduler and two workers, on loopback, in a folder of their own."""

import contextlib
import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import mtsim
from harness import Started, assert_same_rows, committed, is_alive, posix_only, wait_until
from mtsim.game.config import read_config
from mtsim.runner import cluster
from mtsim.runner.work import Storing
from mtsim.store.writer import RunWriter

distributed = pytest.importorskip("distributed")
pytestmark = posix_only

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SHORT = {"seed": 4, "set": {"rounds": 2}}

PLUGINS = """
import os, pathlib, time
import neighbour
from mtsim import CompiledStrategy, Strategy

class Plain(Strategy):
    def choose(self, view, moves):
        return moves[neighbour.PLACE]

class Raises(Strategy):
    def choose(self, view, moves):
        return 1 / 0

class Exits(Strategy):
    def choose(self, view, moves):
        os._exit(1)

class Stuck(Strategy):
    note: str = ""

    def choose(self, view, moves):
        pathlib.Path(self.note).write_text(str(os.getpid()))
        time.sleep(1000)
"""


class Dask:
    def __init__(self, folder):
        self._folder, self.started = folder, []
        card = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", card)
        self.scheduler.wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def _start(self, *arguments):
        log = self._folder / f"{len(self.started)}.log"
        settings = {
            "TMPDIR": str(self._folder),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        }
        command = ("-m", "dask", *arguments, *LOOPBACK)
        self.started.append(Started(log, command, settings, cwd=self._folder))
        return self.started[-1]

    def add_worker(self, *options):
        return self._start("worker", self.address, "--nthreads", 1, *options)

    def worker_pids(self, count=2):
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=240)
            return list(client.run(lambda: psutil.Process().pid).values())

    def close(self):
        for each in self.started:
            each.kill()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    read_config(["greedy", "random", "planner"], None, 0, "deluxe", None).prepare()
    with contextlib.closing(Dask(tmp_path_factory.mktemp("cluster"))) as started:
        started.add_worker()
        started.add_worker("--nthreads", 2)
        started.worker_pids()
        yield started


@pytest.fixture
def bare(tmp_path_factory, monkeypatch):
    """A scheduler with no workers, which a test may destroy."""
    monkeypatch.setattr(cluster, "_EMPTY_SECONDS", 2)
    with contextlib.closing(Dask(tmp_path_factory.mktemp("bare"))) as scheduler:
        yield scheduler


@pytest.fixture
def plugins(here):
    (here / "plugins.py").write_text(PLUGINS)
    (here / "neighbour.py").write_text("PLACE = -1")


def after_each_commit(monkeypatch, act):
    real = RunWriter.commit

    def commit(writer, chunk, drafts):
        real(writer, chunk, drafts)
        act(drafts)

    monkeypatch.setattr(RunWriter, "commit", commit)


def assert_as_if_local(run, strategies, games):
    assert_same_rows(run.path, mtsim.run(strategies, games, jobs=1, **SHORT).path)


def test_run_and_resume_give_the_rows_of_a_local_run(dask, cli):
    options = ("--seed", 4, "--set", "rounds=2", "--out", "r", "--scheduler", dask.address)
    assert cli("run", "greedy", "random", "--games", 300, *options).stderr.count("\n") == 1
    assert_as_if_local(mtsim.resume("r", 700, scheduler=dask.address), ["greedy", "random"], 700)


def test_workers_need_no_plugin_file_and_no_shared_disk(dask, plugins, here, monkeypatch):
    class InMemory(mtsim.Strategy):
        def choose(self, view, moves):
            return moves[0]

    strategies, kinds = ["plugins.py:Plain", InMemory], set()
    local = mtsim.run(strategies, 40, jobs=1, **SHORT)
    with (here / "plugins.py").open("a") as file:  # gone as soon as the parent has read them
        file.write("for f in (__file__, neighbour.__file__): pathlib.Path(f).unlink(True)")
    after_each_commit(monkeypatch, lambda drafts: kinds.update(map(type, drafts.values())))
    assert_same_rows(mtsim.run(strategies, 40, scheduler=dask.address, **SHORT).path, local.path)
    assert kinds == {bytes}
    assert not list(here.glob("*.py"))


@pytest.mark.slow
def test_a_killed_worker_changes_nothing(dask, here, monkeypatch):
    victims = [psutil.Process(dask.worker_pids()[0])]
    with monkeypatch.context() as patch:
        patch.setattr(Storing, "most_games", 20)
        after_each_commit(patch, lambda _: victims and victims.pop().kill())
        run = mtsim.run("greedy", 1000, scheduler=dask.address, **SHORT)
    assert not victims
    assert_as_if_local(run, "greedy", 1000)


@pytest.mark.parametrize(
    "experiment",
    [
        lambda **where: mtsim.compare("greedy", "random", games=300, seed=1, **where),
        lambda **where: mtsim.sweep("count.wild=0,4", ["greedy"], games=50, seed=1, **where),
        lambda **where: mtsim.timing(["greedy"], games=3, seed=1, **where),
    ],
    ids=["compare", "sweep", "timing"],
)
@pytest.mark.slow
def test_experiments_give_the_results_of_local_ones(dask, here, experiment):
    pd.testing.assert_frame_equal(experiment(scheduler=dask.address), experiment(jobs=1))


def test_a_strategy_that_raises_is_named_with_its_line(dask, plugins):
    with pytest.raises(mtsim.StrategyError, match=r"(?s)'Raises' failed in game.*return 1 / 0"):
        mtsim.run("plugins.py:Raises", 10, scheduler=dask.address)


@pytest.mark.slow
def test_a_timeout_names_the_game(dask, plugins, here):
    with pytest.raises(mtsim.StrategyError, match=r"timeout of 0\.5 s a game ran out in game 0"):
        mtsim.run(f"s=plugins.py:Stuck,note={here}/pid", 1, timeout=0.5, scheduler=dask.address)
    worker = psutil.Process(int((here / "pid").read_text()))
    wait_until(lambda: not is_alive(worker))


@pytest.mark.slow
def test_ctrl_c_frees_a_worker_that_is_stuck(dask, plugins, here, start):
    stuck = f"s=plugins.py:Stuck,note={here}/pid"
    running = start("run", stuck, "--games", 1, "--out", "r", "--scheduler", dask.address)
    pid = running.wait_for(lambda: Path("pid").exists() and Path("pid").read_text())
    worker = psutil.Process(int(pid))
    running.signal_all(signal.SIGINT)
    assert running.finish(8) == 130
    assert f"mtsim resume r --scheduler {dask.address}" in running.messages
    wait_until(lambda: not is_alive(worker), 60)


def test_a_strategy_that_kills_every_worker_stops_the_run(dask, plugins):
    with pytest.raises(mtsim.RunError, match="killed several Dask workers"):
        mtsim.run("plugins.py:Exits", 1, scheduler=dask.address)


@pytest.mark.slow
def test_a_cluster_with_no_workers_or_no_scheduler_ends_the_run(bare, here, monkeypatch):
    with pytest.raises(mtsim.RunError, match="has no workers"):
        mtsim.run("greedy", scheduler=bare.address, out="r")
    assert not list(here.iterdir())
    for victim in ("worker", "scheduler"):
        worker = bare.add_worker("--no-nanny")
        bare.worker_pids(1)
        with monkeypatch.context() as patch:
            kill = (worker if victim == "worker" else bare.scheduler).kill
            after_each_commit(patch, lambda _, kill=kill: kill())
            with pytest.raises(mtsim.RunError, match=rf"(?s)is gone, or has lost.*resume {victim}"):
                mtsim.run("greedy", "100k", scheduler=bare.address, out=victim, **SHORT)
        assert committed(victim)
        assert mtsim.load(victim).partial


def test_a_worker_without_mtsim_is_named(bare, here):
    bare.add_worker("--no-nanny", "--preload", "import sys; sys.modules['mtsim'] = None")
    bare.worker_pids(1)
    with pytest.raises(mtsim.RunError, match=r"mtsim is not installed on tcp://127\.0\.0\.1"):
        mtsim.run("greedy", scheduler=bare.address)
    assert not list(here.iterdir())


def test_an_address_where_nothing_listens(here, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        for written in (address, f"tcp://{address}", f"nonsense://{address}", "127.0.0.1:port"):
            with pytest.raises(mtsim.InputError, match="Cannot reach a Dask scheduler"):
                mtsim.run("greedy", scheduler=written)
    assert not list(here.iterdir())


WITHOUT_CERTIFICATES = """
import logging, sys, mtsim
logger = logging.getLogger("distributed.client")
logger.setLevel(logging.DEBUG)
try:
    mtsim.run("greedy", scheduler=sys.argv[1])
except mtsim.InputError as error:
    print(error, (logger.level, logger.disabled, logger.propagate, logger.handlers))
"""


def test_tls_without_settings_is_bad_input_and_the_callers_logger_is_untouched(here):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{reserved.getsockname()[1]}"
        command = [sys.executable, "-c", WITHOUT_CERTIFICATES, address]
        printed = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert "distributed.comm.tls" in printed
    assert printed.endswith("(10, False, True, [])\n")

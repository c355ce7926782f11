"""Play starts in this process only where that is safe, and stays only while it is short."""

import pytest

import mtsim
from harness import assert_same_rows
from mtsim.runner import pool
from mtsim.runner.processes import Processes


class WorkersStarted(Exception):
    pass


class First(mtsim.Strategy):
    def choose(self, view, moves):
        return moves[0]


@pytest.fixture(autouse=True)
def two_cores(here, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)


@pytest.fixture
def no_workers(monkeypatch):
    def start(self, count):
        raise WorkersStarted

    monkeypatch.setattr(Processes, "start", start)
    monkeypatch.setattr(pool, "_SECONDS_IN_PROCESS", 1e6)  # however busy the machine is


def test_a_short_run_of_built_ins_starts_no_worker(no_workers):
    assert not mtsim.run(["greedy", "random"], 150).partial


@pytest.mark.parametrize(
    ("strategy", "jobs"), [(First, None), ("planner,wild=-10", None), ("greedy", 2)]
)
def test_a_plugin_a_parameter_or_a_number_of_jobs_goes_to_workers(no_workers, strategy, jobs):
    with pytest.raises(WorkersStarted):
        mtsim.run([strategy, "greedy"], 2, jobs=jobs, out="r")
    assert not list(mtsim.load("r").path.glob("games/*"))


def test_a_long_run_moves_to_workers_and_plays_the_same_games(monkeypatch):
    started, start = [], Processes.start
    monkeypatch.setattr(Processes, "start", lambda *given: started.append(start(*given)))
    monkeypatch.setattr(pool, "_SECONDS_IN_PROCESS", 1e-9)
    moved = mtsim.run("greedy", 4000, seed=1, log="rounds", out="moved")
    assert started
    alone = mtsim.run("greedy", 4000, seed=1, log="rounds", jobs=1, out="alone")
    assert_same_rows(moved.path, alone.path, ["games", "rounds"])

"""Real processes are stopped in every way, and nothing that was stored is lost or spoilt."""

import errno
import os
import random
import signal
import time
from pathlib import Path

import psutil
import pytest

import mtsim
from harness import (
    MTSIM_IN_TINY_CHUNKS,
    assert_consistent,
    assert_same_rows,
    committed,
    files_in,
    posix_only,
    table,
    wait_until,
)
from mtsim.store.chunk_files import ChunkWriter

pytestmark = posix_only

GAMES = 1500
RUN = ("run", "greedy", "random", "--games", GAMES, "--seed", 3, "--set", "rounds=2")
#: The strategies below never return, so this only has to outlast a loaded machine.
SOON = 8

HANGS = """
import os, pathlib, re, time
from mtsim import CompiledStrategy, Strategy

class Asleep(Strategy):
    def choose(self, view, moves):
        pathlib.Path(f"hung-{os.getpid()}").touch()
        while True:
            try:
                time.sleep(1000)
            except BaseException:
                pass

class HoldsTheLock(Strategy):
    def choose(self, view, moves):
        pathlib.Path(f"hung-{os.getpid()}").touch()
        re.match("(a+)+b", "a" * 100)

class Spins(CompiledStrategy):
    def score(self, view, move):
        while view.rng.random() < 2:
            pass
        return 0.0

class Slow(Strategy):
    def choose(self, view, moves):
        pathlib.Path("hung-briefly").touch()
        time.sleep(0.01)
        return moves[0]
"""


def play(out, games=GAMES, **options):
    return mtsim.run(["greedy", "random"], games, seed=3, set={"rounds": 2}, out=out, **options)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return play(tmp_path_factory.mktemp("reference"), jobs=1).path


@pytest.fixture
def hangs(here):
    (here / "hangs.py").write_text(HANGS)


def start_playing(start, *arguments, folder="r", jobs=2):
    before = len(committed(folder))
    running = start(*arguments, "--jobs", jobs, program=MTSIM_IN_TINY_CHUNKS)
    running.wait_for(lambda: len(committed(folder)) > before)
    return running


def wait_for_a_hang(running, name):
    if name != "Spins":
        return running.wait_for(lambda: list(Path().glob("hung-*")))
    running.wait_for(lambda: list(Path("r").glob(".staging/*")))
    return time.sleep(0.2)


@pytest.mark.slow
def test_a_run_killed_again_and_again_ends_with_the_same_rows(start):
    luck, command = random.Random(1), (*RUN, "--games", "100k", "--out", "r")
    blows = [
        (2, lambda running: running.signal_all(signal.SIGKILL), -signal.SIGKILL),
        (1, lambda running: running.signal_all(signal.SIGKILL), -signal.SIGKILL),
        (2, lambda running: running.signal_parent(signal.SIGKILL), -signal.SIGKILL),
        (2, lambda running: luck.choice(running.workers()).kill(), 1),
        (2, lambda running: running.signal_parent(signal.SIGTERM), 130),
        (2, lambda running: running.signal_all(signal.SIGTERM), 130),
        (2, lambda running: running.signal_all(signal.SIGINT), 130),
        (1, lambda running: running.signal_all(signal.SIGINT), 130),
    ]
    for jobs, blow, status in blows:
        running = start_playing(start, *command, jobs=jobs)
        time.sleep(luck.uniform(0, 0.1))
        running.family()
        blow(running)
        assert running.finish() == status, running.messages
        assert status < 0 or "mtsim resume r" in running.messages
        games = table("r", "games")["game"].max() + 100
        reference = play(None, games, jobs=1).path
        assert_consistent("r", reference)
        assert mtsim.load("r").partial
        command = ("resume", "r")
    assert not mtsim.resume("r", games, jobs=1).partial
    assert_same_rows("r", reference)
    assert {path.name for path in Path("r").iterdir()} <= {
        *("run.json", "games", "rounds", "turns", ".lock")
    }


@pytest.mark.slow
def test_a_run_being_written_can_be_read_but_not_resumed(start, reference, capsys):
    running = start_playing(start, *RUN, "--out", "r", jobs=1)
    running.signal_all(signal.SIGSTOP)
    with pytest.raises(mtsim.RunError, match="Another process is writing r"):
        mtsim.resume("r")
    assert_consistent("r", reference)
    assert "partial" in capsys.readouterr().err
    running.signal_all(signal.SIGCONT)
    assert running.finish() == 0
    assert_same_rows("r", reference)


@pytest.mark.parametrize("name", ["Asleep", "HoldsTheLock", "Spins"])
@pytest.mark.slow
def test_ctrl_c_stops_a_hung_strategy(start, hangs, name):
    running = start("run", f"hangs.py:{name}", "--jobs", 1, "--out", "r")
    wait_for_a_hang(running, name)
    for _ in range(3):  # as an impatient person does
        running.signal_all(signal.SIGINT)
    assert running.finish(SOON) == 130
    assert running.messages.endswith("To go on: mtsim resume r\n")


def test_ctrl_c_while_workers_start(start):
    running = start(*RUN, "--jobs", 2, "--out", "r")
    running.wait_for(running.workers)
    running.signal_all(signal.SIGINT)
    assert running.finish(SOON) == 130
    assert running.messages.endswith("To go on: mtsim resume r\n")


@pytest.mark.slow
def test_ctrl_c_while_compiling_writes_nothing(start, here, tmp_path_factory):
    running = start(*RUN, MTSIM_CACHE=str(tmp_path_factory.mktemp("cache")))
    running.wait_for(lambda: "Compiling the engine" in running.messages)
    time.sleep(1)
    running.signal_all(signal.SIGINT)
    assert running.finish(SOON) == 130
    assert not list(here.iterdir())


# LLVM has just freed a linked module, and its Python wrapper is about to be told.
CTRL_C_IN_THE_LINKER = """
import signal, sys
from llvmlite.binding import ModuleRef
from mtsim.cli import main

def detach(module):
    if sys._getframe(1).f_code.co_name == "link_modules":
        del ModuleRef.detach
        signal.raise_signal(signal.SIGINT)
    super(ModuleRef, module).detach()

ModuleRef.detach = detach
main()
"""


def test_ctrl_c_inside_llvm_is_no_crash(start, here, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    running = start(*RUN, program=("-c", CTRL_C_IN_THE_LINKER), MTSIM_CACHE=cache)
    assert running.finish(60) == 130
    assert not list(here.iterdir())


CTRL_C_ON_IMPORT = """
import signal, sys

class Interrupter:
    def find_spec(self, name, path, target=None):
        if name in modules:
            modules.remove(name)
            signal.raise_signal(signal.SIGINT)

modules = sys.argv.pop().split()
sys.meta_path.insert(0, Interrupter())
"""

TRY_UNTIL_IT_WORKS = """
import mtsim

def play():
    mtsim.run("greedy", 1, jobs=1)

    class Mine(mtsim.CompiledStrategy):
        def score(self, view, move):
            return move.points * SALT

    mtsim.run([Mine, "greedy"], 1, jobs=1, out="r")

for _ in modules[:]:
    try:
        play()
    except KeyboardInterrupt:
        print("heard", file=sys.stderr)
play()
"""


@pytest.mark.parametrize("module", ["socket", "typer"])
def test_ctrl_c_during_the_first_imports(start, module):
    program = CTRL_C_ON_IMPORT + "from mtsim.cli import main; main()"
    running = start("--version", module, program=("-c", program))
    assert (running.finish(), running.messages) == (130, "")


@pytest.mark.slow
def test_a_script_can_try_again_after_ctrl_c_in_numbas_start_up(start):
    play("warm", 1, jobs=1)
    never_compiled = f"SALT = {random.random()}\n"
    program = CTRL_C_ON_IMPORT + never_compiled + TRY_UNTIL_IT_WORKS
    running = start("numba.core.types.misc numba.np.linalg", program=("-c", program))
    assert running.finish() == 0, running.messages
    assert running.messages.count("heard") == 2
    assert len(committed("r")) == 1


@pytest.mark.parametrize(
    "top_level",
    [
        "class Swallows:\n def __del__(self): ready(); time.sleep(1000)\nSwallows()",
        "try: ready(); time.sleep(1000)\nexcept BaseException: raise ImportError",
        "import hashlib; ready(); hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)",
    ],
    ids=["in a finalizer", "turned into another error", "in a long C call"],
)
def test_ctrl_c_is_never_lost(start, here, top_level):
    prelude = "import pathlib, time\nready = pathlib.Path('ready').touch\n"
    (here / "stubborn.py").write_text(f"{prelude}{top_level}\ntime.sleep(1000)\n")
    running = start("run", "stubborn.py")
    running.wait_for((here / "ready").exists)
    time.sleep(0.1)
    running.signal_all(signal.SIGINT)
    assert running.finish(SOON) == 130


# A signal that another thread takes leaves a wait running, like one that comes just before it.
CTRL_C_THAT_MISSES_THE_WAIT = """
import signal, threading, time
from mtsim.cli.process import Interrupts

Interrupts()
threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
try:
    time.sleep(1000)
except KeyboardInterrupt:
    raise SystemExit("tidied up")
"""


def test_ctrl_c_that_misses_a_wait_still_allows_tidying_up(start):
    running = start(program=("-c", CTRL_C_THAT_MISSES_THE_WAIT))
    assert (running.finish(SOON), running.messages) == (1, "tidied up\n")


def test_a_hung_worker_does_not_outlive_its_parent(start, hangs):
    name = "HoldsTheLock" if psutil.LINUX else "Asleep"
    running = start("run", f"hangs.py:{name}", "--jobs", 1, "--out", "r")
    wait_for_a_hang(running, name)
    assert running.workers()
    running.signal_parent(signal.SIGKILL)
    assert running.finish(SOON) == -signal.SIGKILL


@pytest.mark.parametrize("name", ["Asleep", "HoldsTheLock", "Spins"])
@pytest.mark.slow
def test_a_timeout_names_the_game_and_its_strategies(hangs, name):
    with pytest.raises(mtsim.StrategyError) as raised:
        mtsim.run([f"hangs.py:{name}", "greedy"], 5, seed=1, jobs=1, timeout=0.5, out="r")
    message = str(raised.value)
    assert f"'{name}' was still thinking when the timeout of 0.5 s" in message
    assert "in game 0, round 1" in message
    assert f"{name}, greedy" in message or f"greedy, {name}" in message
    assert not [
        child for child in psutil.Process().children() if "--process-name" in child.cmdline()
    ]


@pytest.mark.slow
def test_a_slow_strategy_stores_its_games_as_it_goes(start, hangs):
    running = start("run", "hangs.py:Slow", "--set", "rounds=1", "--jobs", 1, "--out", "r")
    [first, *_] = running.wait_for(lambda: sorted(committed("r")))
    running.signal_all(signal.SIGINT)
    assert running.finish(SOON) == 130
    assert int(first.stem.partition("-")[2]) < 50  # not the 100 games that were handed out


@pytest.mark.slow
def test_a_pause_does_not_count_against_the_timeout(start, hangs):
    options = ("--set", "rounds=1", "--games", 2, "--timeout", 3, "--jobs", 1, "--out", "r")
    running = start("run", "hangs.py:Slow", *options)
    wait_for_a_hang(running, "Slow")
    running.signal_all(signal.SIGTSTP)
    wait_until(lambda: running.workers()[0].status() == psutil.STATUS_STOPPED)
    time.sleep(5.5)
    running.signal_all(signal.SIGCONT)
    assert running.finish() == 0, running.messages


def test_a_write_that_the_system_refuses_keeps_the_run_whole(start, reference):
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))\n"
        "from mtsim.cli import main; main()"
    )
    running = start(*RUN, "--jobs", 2, "--out", "r", program=("-c", limited))
    assert running.finish() == 1
    assert os.strerror(errno.EFBIG) in running.messages
    assert "mtsim resume r" in running.messages
    assert_consistent("r", reference)
    assert_same_rows(mtsim.resume("r", jobs=1).path, reference)


@pytest.mark.parametrize(
    ("owner", "method", "calls"),
    [(ChunkWriter, "append", 1), (os, "fsync", 5), *((Path, "replace", n) for n in (4, 5, 6))],
)
def test_a_disk_that_fills_at_any_step(here, reference, monkeypatch, owner, method, calls):
    real, left = getattr(owner, method), iter(range(calls))

    def until_full(*arguments):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(owner, method, until_full)
        with pytest.raises(mtsim.RunError, match=r"(?s)disk is full.*100 of 1,500.*mtsim resume r"):
            play("r", jobs=1)
    assert len(files_in("r/turns")) == len(files_in("r/rounds")) == len(committed("r")) == 1
    assert_consistent("r", reference)
    assert_same_rows(mtsim.resume("r", jobs=1).path, reference)

"""Reading runs file by file, and driving real mtsim processes."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import psutil
import pytest

import mtsim

TABLES = ("games", "rounds", "turns")
#: Far more than anything takes, even on a loaded machine with a cold cache.
PATIENCE = 240

MTSIM = ("-m", "mtsim")
#: The same, committing all the time, so that a kill at a random moment often meets a commit.
MTSIM_IN_TINY_CHUNKS = (
    "-c",
    "from mtsim.runner.work import Storing; Storing.most_games = 3\n"
    "from mtsim.cli import main; main()",
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def table(folder, name):
    files = sorted(Path(folder, name).iterdir())
    return pl.read_parquet(files, glob=False)


def assert_same_rows(folder, expected, tables=TABLES):
    for name in tables:
        # Formats 1 and 2 have no team.
        one, other = (table(each, name).drop("team", strict=False) for each in (folder, expected))
        assert one.equals(other), name


def assert_consistent(folder, reference):
    """Every file is whole, and each game that counts has the rows that it has in `reference`."""
    games = table(folder, "games")["game"].unique().implode()
    run = mtsim.load(folder)
    for name in TABLES:
        expected = table(reference, name).filter(pl.col("game").is_in(games))
        assert table(folder, name).filter(pl.col("game").is_in(games)).equals(expected), name
        assert getattr(run, name).select(expected.columns).collect().equals(expected), name


def files_in(folder):
    """Every file's content, to show that nothing has changed."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def committed(folder):
    return list(Path(folder).glob("games/*.parquet"))


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Started:
    """A Python command in a process group of its own, as a shell would start it."""

    def __init__(self, log, arguments, environment, cwd=None):
        self._log, self._family = log, set()
        with log.open("wb") as output:
            self.process = psutil.Popen(
                [sys.executable, *map(str, arguments)],
                stdout=subprocess.DEVNULL,
                stderr=output,
                env=os.environ | environment,
                cwd=cwd,
                process_group=0,
            )

    @property
    def messages(self):
        return self._log.read_text(encoding="utf-8")

    def family(self):
        """Every process that it is known to have started, living or not."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self._family.update(self.process.children(recursive=True))
        return self._family

    def workers(self):
        found = []
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                if "--process-name" in process.cmdline():
                    found.append(process)
        return found

    def wait_for(self, condition):
        result = wait_until(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, self.messages
        return result

    def signal_all(self, number):
        self.family()
        os.killpg(self.process.pid, number)

    def signal_parent(self, number):
        self.family()
        self.process.send_signal(number)

    def finish(self, seconds=PATIENCE):
        """Its exit status, once it and all of its workers are gone."""
        status = self.process.wait(seconds)
        wait_until(lambda: not any(map(is_alive, self._family)), seconds)
        assert "Traceback" not in self.messages, self.messages
        return status

    def kill(self):
        for process in (self.process, *self.family()):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


def word(aim, *effects, count=2, points=40):
    return {"count": count, "points": points, "aim": aim, "effects": list(effects)}


AMBUSH = {"words": {"ambush": word("opponent", "target draws 2", "target skips 1")}}
#: Five invented words, which with the printed ones have every verb.
EVERY_EFFECT = {
    "words": {
        "ambush": word("opponent", "target draws 2", "next skips 1", "others owe 1"),
        "barter": word("player", "target gives", "you give", "target marks"),
        "carousel": word("side", "everyone gives", "all trains derail"),
        "pickpocket": word("side", "everyone takes", "you unmark", "you play again"),
        "switcheroo": word("opponent", "you swap hands", "play reverses", "everyone twists"),
    }
}

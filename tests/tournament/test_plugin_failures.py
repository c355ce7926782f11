"""A plugin that fails stops the run, and the message leads to the fault."""

import json
import re
import shlex
import subprocess
import sys

import pytest

import mtsim
from hosting import compiled, marked_line, python, scores, write
from mtsim import StrategyError
from mtsim.cli.application import app

pytestmark = pytest.mark.usefixtures("here")

SHORT = {"rounds": 3}


def rarely(kind, fault, usual="return moves[0]"):
    """A plugin that goes wrong in round 2, a few games in."""
    return kind(f"if view.round == 2 and view.rng.integers(999) == 0:\n    {fault}\n{usual}")


def at_method(text):
    return re.sub(r"(def .*:)", r"\1  # here", text)


def failed_run(text, timeout=600):
    """The message and the command that it gives, once what all failures share is checked."""
    write("strategies/mine.py", text)
    with pytest.raises(StrategyError) as caught:
        names = ["my bot=mine,weight=2", "greedy"]
        mtsim.run(names, 500, 3, seed=1, jobs=1, set=SHORT, out="run", timeout=timeout)
    message = str(caught.value)
    game = int(re.match(r"Strategy 'my bot' .* in game (\d+), round 2 ", message)[1])
    assert game > 0
    assert mtsim.load("run").games.collect()["game"].unique().sort().to_list() == list(range(game))
    return message, shlex.split(re.search("mtsim (debug .*)", message)[1])


FAULTS = {
    "raises": (rarely(python, "{}['plan']  # here"), "KeyError: 'plan'"),
    "asks for no number": (rarely(python, "view.rng.integers(0)  # here"), "needs n from 1"),
    "exits": (rarely(python, "sys.exit(0)  # here"), "SystemExit"),
    "returns nothing": (at_method(rarely(python, "return")), "returned None, which is not one"),
    "returns an index": (at_method(rarely(python, "return 0")), "returned 0, which is not one"),
    "forges a move": (at_method(rarely(python, "return Move(Kind.PASS)")), "returned <pass>"),
    "raises in a hook": (
        python("return moves[0]")
        + "    def on_round_end(self, view):\n"
        + "        assert view.round != 2 or view.rng.integers(9)  # here\n",
        "AssertionError",
    ),
    "compiled, raises": (rarely(compiled, "raise ValueError('no')  # here"), "ValueError: no"),
    "compiled, bad seat": (
        rarely(compiled, "return moves[view.skips[NONE]]  # here"),
        "IndexError",
    ),
    "compiled, bad index": (
        rarely(compiled, "return np.ones(3)[move.points + 3]  # here", "return 0.0"),
        "IndexError",
    ),
    "compiled, NaN": (at_method(rarely(compiled, "return math.nan", "return 0.0")), "NaN"),
    "compiled, no score": (at_method(rarely(compiled, "return", "return 0")), "not a number"),
    "compiled, no move": (at_method(rarely(compiled, "return")), "returned None, which is not one"),
}


@pytest.mark.parametrize(("text", "cause"), FAULTS.values(), ids=FAULTS)
@pytest.mark.slow
def test_a_failure_names_its_place_and_a_command_that_repeats_it(text, cause):
    message, command = failed_run(text)
    assert cause in message
    assert marked_line("strategies/mine.py") in message
    with pytest.raises(StrategyError) as again:
        app(command, standalone_mode=False)
    assert message.startswith(str(again.value))


def test_a_plugin_that_kills_its_worker(cli):
    message, command = failed_run(rarely(python, "os._exit(7)"))
    assert "killed its worker process" in message
    cli(*command, status=7)


@pytest.mark.slow
def test_a_crash_is_no_timeout_however_slowly_its_worker_starts():
    write("mine.py", "import time\ntime.sleep(0.6)\n" + python("os._exit(7)"))
    with pytest.raises(StrategyError, match="killed its worker process"):
        mtsim.run("mine.py", 1, jobs=1, timeout=0.5)


@pytest.mark.slow
def test_a_compiled_plugin_that_kills_its_worker():
    bottomless = "def dive(n):\n    return dive(n + 1) % 7 + dive(n + 2) if n > 0 else 0  # here\n"
    message, command = failed_run(bottomless + rarely(compiled, "return moves[dive(1)]"))
    assert "killed its worker process" in message
    with pytest.raises(StrategyError, match="RecursionError") as again:
        app(command, standalone_mode=False)
    assert marked_line("strategies/mine.py") in str(again.value)
    assert "called from" in str(again.value)


@pytest.mark.parametrize("kind", [python, compiled])
@pytest.mark.slow
def test_a_plugin_that_never_answers(kind):
    message, _ = failed_run(rarely(kind, "while view.rng.random() < 2: pass  # here"), timeout=2)
    assert "timeout of 2 s" in message
    assert kind is compiled or marked_line("strategies/mine.py") in message


def test_debug_plays_the_game_of_the_run_and_lets_a_compiled_plugin_print(capfd):
    write("mine.py", compiled("return move.points * view.rng.random()"))
    expected = scores("mine.py")[6:]
    write("mine.py", compiled("print(f'<{move}>')\nreturn move.points * view.rng.random()"))
    command = "debug mine.py greedy greedy --game 2 --seed 1 --set rounds=2"
    app(command.split(), standalone_mode=False)
    assert "on my train>" in capfd.readouterr().out
    app([*command.split(), "--format", "json"], standalone_mode=False)
    assert [row["score"] for row in json.loads(capfd.readouterr().out)] == expected


@pytest.mark.parametrize(("line", "options"), [("breakpoint()", []), ("1 / 0", ["--pdb"])])
def test_debug_opens_the_debugger(line, options):
    write("mine.py", compiled(f"{line}\nreturn 0"))
    done = subprocess.run(
        [sys.executable, "-m", "mtsim", "debug", "mine.py", "--seed", "1", *options],
        input="p view\nquit\ny\n",
        capture_output=True,
        text=True,
    )
    assert "<View of round 1" in done.stdout
    assert "Traceback" not in done.stderr
    assert done.returncode in (1, 130), done.stderr  # newer Pythons quit by sys.exit(1)


@pytest.mark.slow
def test_a_failure_in_one_worker_keeps_the_earlier_games_of_the_others():
    write("strategies/mine.py", rarely(python, "raise ValueError"))
    firsts = []
    for jobs in (1, 4):
        with pytest.raises(StrategyError) as caught:
            mtsim.run(["mine", "greedy"], 2000, 3, seed=1, jobs=jobs, set=SHORT, out=f"r{jobs}")
        firsts.append(int(re.search(r"in game (\d+)", str(caught.value))[1]))
        kept = set(mtsim.load(f"r{jobs}").games.collect()["game"])
        assert kept >= set(range(firsts[-1]))
    assert firsts[0] == firsts[1]

"""Plugins as people write them: dataclasses, state, pickled models and neighbouring modules."""

import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hosting import compiled, play, python, scores, write
from mtsim import Game, InputError
from mtsim.game.config import read_config
from mtsim.plugins.entrants import resolve

pytestmark = pytest.mark.usefixtures("here")

FIRST, LAST = python("return moves[0]"), python("return moves[-1]")
DATACLASS = """
from dataclasses import InitVar, dataclass, field
@dataclass({options})
class Mine({base}):
    {fields}
    def choose(self, view, moves):
        return moves[self.{read}]
"""
DERIVED = "def __post_init__(self{}): object.__setattr__(self, 'chosen', {})"
STYLES = [
    ("", "index: int = 0", "index"),
    ("slots=True", "index: int = 0", "index"),
    ("frozen=True, slots=True, kw_only=True", "index: int = 0", "index"),
    ("", "index: int", "index"),
    ("", "index: int = field(default_factory=int)", "index"),
    ("slots=True", "index: int = field(default=0, init=False)", "index"),
    ("", "index: int = 0\n    " + DERIVED.format("", "self.index"), "chosen"),
    ("", "index: InitVar[int] = 0\n    " + DERIVED.format(", index", "index"), "chosen"),
    (
        "init=False",
        "index: int = 0\n    def __init__(self, index=0): self.chosen = index",
        "chosen",
    ),
]


@pytest.mark.parametrize(("options", "fields", "read"), STYLES)
def test_a_dataclass_gets_its_parameter(options, fields, read):
    write("mine.py", DATACLASS.format(options=options, base="Strategy", fields=fields, read=read))
    assert scores("mine.py,index=-1") == scores(write("last.py", LAST))


@pytest.mark.parametrize("base", ["Strategy", "CompiledStrategy"])
def test_an_instance_of_a_dataclass_gives_its_parameter(base):
    fields = "index: int = 0"
    write("mine.py", DATACLASS.format(options="slots=True", base=base, fields=fields, read="index"))
    assert scores(resolve("mine.py").origin.load()(index=-1)) == scores(write("last.py", LAST))


def test_a_parameter_with_no_default_must_be_given():
    write("mine.py", DATACLASS.format(options="", base="Strategy", fields="n: int", read="n"))
    with pytest.raises(InputError, match=r"Mine\.n has no default.*,n=1"):
        scores("mine.py")


COUNTERS = [
    ("collections.deque()", "self.seen.append(0); count = len(self.seen)"),
    ("np.zeros(1, int)", "self.seen += 1; count = self.seen[0]"),
    ("types.SimpleNamespace(n=0)", "self.seen.n += 1; count = self.seen.n"),
    ("([],)", "self.seen[0].append(0); count = len(self.seen[0])"),
]


@pytest.mark.parametrize(("value", "count"), COUNTERS)
def test_annotated_state_of_any_type_starts_afresh_in_each_game(value, count):
    def counting(value, count):
        text = python(f"{count}\nreturn moves[count % len(moves)]") + f"    seen: object = {value}"
        return scores(write("mine.py", "import collections, types\n" + text))

    assert counting(value, count) == counting("0", "self.seen += 1; count = self.seen")


def test_state_that_cannot_be_copied_is_refused_but_a_lock_is_shared():
    write("mine.py", FIRST + "    steps: object = (n for n in range(9))")
    with pytest.raises(InputError, match=r"own copy of Mine\.steps.*ClassVar"):
        scores("mine.py")
    assert scores(write("lock.py", f"import threading\n{FIRST}    lock: object = threading.Lock()"))


NET = "class Net:\n    def index(self): return {}"
LOAD = "pickle.loads(b'cnet\\nNet\\n)\\x81.')"
NEIGHBOURLY = {
    "import, then unpickle": (f"import net\nMODEL = {LOAD}", "MODEL"),
    "unpickle alone": (f"MODEL = {LOAD}", "MODEL"),
    "unpickle in play": ("", LOAD),
    "import_module": ("MODEL = importlib.import_module('net').Net()", "MODEL"),
    "import_module in play": ("import net", "importlib.import_module('net').Net()"),
    "its own folder on the path": (
        "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\nimport deep",
        "importlib.import_module('deep').Net()",
    ),
    "its own working folder": (
        "os.chdir(os.path.dirname(__file__))",
        "runpy.run_path('net.py')['Net']()",
    ),
}


@pytest.mark.parametrize(("top", "model"), NEIGHBOURLY.values(), ids=NEIGHBOURLY)
def test_two_plugins_each_find_their_own_neighbour_and_leave_no_trace(top, model):
    for folder, index in (("a", 0), ("b", -1)):
        write(f"{folder}/net.py", NET.format(index))
        write(f"{folder}/lib/deep.py", NET.format(index))
        head = f"import importlib, pickle, runpy\n{top}\n"
        write(f"{folder}/bot.py", head + python(f"return moves[{model}.index()]"))
    before = Path.cwd(), list(sys.path)
    pairs = ["a/bot.py", "b/bot.py"], [write("first.py", FIRST), write("last.py", LAST)]
    found, expected = (play(read_config(pair, 2, 1, "deluxe", {"rounds": 1}), 2) for pair in pairs)
    assert found == expected
    assert (Path.cwd(), sys.path) == before
    assert not {"net", "deep", "bot"} & sys.modules.keys()


def test_a_pickle_that_a_plugin_made_loads_in_a_later_process():
    write("net.py", NET.format(0))
    keep = "if not os.path.exists('m'): open('m', 'wb').write(pickle.dumps(net.Net()))"
    write("mine.py", f"import net, pickle\n{keep}\npickle.load(open('m', 'rb')).index()\n{FIRST}")
    resolve("mine.py")
    command = "from mtsim.plugins.entrants import resolve; resolve('mine.py')"
    done = subprocess.run(
        [sys.executable, "-P", "-c", command], capture_output=True, env=os.environ
    )
    assert done.returncode == 0, done.stderr


def test_a_playout_may_have_a_parameter_called_sample():
    playout = compiled("return self.sample * move.points", "_Quick") + "    sample: int = 1\n"
    text = python("return max(moves[:2], key=view.sample().rollout)") + "    playout = {}"
    greedy = write("plain.py", "from mtsim.bots.greedy import Greedy\n" + text.format("Greedy"))
    assert scores(write("mine.py", playout + text.format("_Quick")), 1) == scores(greedy, 1)


def test_a_helper_module_is_never_offered_as_a_strategy():
    write("strategies/helpers.py", "WEIGHT = 1")
    for name in ("helper", "zzz", "strategies/helper.py"):
        with pytest.raises(InputError) as raised:
            resolve(name)
        assert "helpers" not in str(raised.value)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_view_and_a_position_can_be_copied(clone):
    game = Game(seed=1)
    view = game.view()
    assert view.ends
    twin = clone(view)
    guess, move = view.sample(), game.moves[0]
    assert (twin.hand, twin.history, twin.ends) == (view.hand, view.history, view.ends)
    assert twin.sample().hand(1) == guess.hand(1)
    assert clone(guess).rollout(clone(move)) == guess.rollout(move)


@pytest.mark.parametrize("narrow", [np.uint8, np.int8, np.int16, np.uint64])
def test_a_view_takes_any_numpy_integer(narrow):
    game = Game(seed=1)
    for _ in range(40):
        game.play(game.moves[0])
    view = game.view()

    def answers(whole):
        for pip in map(whole, range(13)):
            yield view.lacks(whole(1), pip), view.held_fitting(pip), view.unseen_fitting(pip)
            yield view.best_chain(pip), view.chain_length(pip, whole(33)), view.points(whole(33))
        yield len(view.sample().hand(whole(3))), view.ends[whole(8)]

    assert list(answers(narrow)) == list(answers(int))

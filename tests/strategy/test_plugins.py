"""Naming, finding, listing and loading strategies."""

import importlib
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import mtsim
from hosting import compiled, python, scores, write
from mtsim import InputError, Strategy
from mtsim.experiments.new.new import write_plugin
from mtsim.plugins.entrants import resolve, resolve_all
from mtsim.plugins.naming import list_strategies

pytestmark = pytest.mark.usefixtures("here")

FIRST, LAST = python("return moves[0]"), python("return moves[-1]")
TRAP = "open('imported', 'w').close()\n"
CONTRACT = """
class Heaviest(Strategy):
    def choose(self, view, moves):
        return max(moves, key=lambda move: move.points)

class FastHeaviest(CompiledStrategy):
    double_bonus: float = 0.0

    def score(self, view, move):
        return move.points + self.double_bonus * move.is_double
"""


def class_name(strategy):
    return resolve(strategy).origin.load().__name__


@pytest.fixture
def install(here, monkeypatch):
    """Install a package with one entry point, as pip would."""
    site = here / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def add(name, text):
        write(site / f"{name}_package.py", text)
        info = site / f"{name}_package-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}_package\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(
            f"[mtsim.strategies]\n{name} = {name}_package:Installed\n"
        )
        importlib.invalidate_caches()

    yield add
    for path in site.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.mark.parametrize(
    ("text", "label", "name", "parameters"),
    [
        ("mine", "mine", "Mine", {}),
        ("strategies/mine.py", "mine", "Mine", {}),
        ("mine,weight=2.5", "mine,weight=2.5", "Mine", {"weight": 2.5}),
        ("my best=mine, weight = 1e3", "my best", "Mine", {"weight": 1000}),
        ("a=b, c/two.py:Other", "Other", "Other", {}),
        ("x=a=b, c/two.py:Mine,weight=3", "x", "Mine", {"weight": 3}),
        ("pack.inner:Mine", "Mine", "Mine", {}),
        ("p=pack.inner:Mine,weight=-1", "p", "Mine", {"weight": -1}),
        ("shipped,weight=4", "shipped,weight=4", "Installed", {"weight": 4}),
        ("shipped_package:Installed", "Installed", "Installed", {}),
        ("greedy", "greedy", "Greedy", {}),
        ("é=builtin:greedy", "é", "Greedy", {}),
    ],
)
def test_every_way_of_naming(install, text, label, name, parameters):
    write("strategies/mine.py", FIRST)
    write("a=b, c/two.py", FIRST + python("return moves[-1]", "Other"))
    write("pack/inner.py", FIRST)
    install("shipped", python("return moves[0]", "Installed"))
    entrant = resolve(text)
    assert (entrant.label, entrant.parameters) == (label, parameters)
    assert entrant.origin.load().__name__ == name
    again = resolve(entrant.spec)
    assert again.label == label
    assert again.is_same_as(entrant)
    assert scores(text, games=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("builtin:mine", "No built-in is called 'mine'"),
        ("strategies/mien.py", "Did you mean 'strategies/mine.py'"),
        ("mine,wieght=2", "Did you mean 'weight'"),
        ("mine,weight=heavy", "weight"),
        ("mine,weight=nan", "weight"),
        ("mine,weight", "parameters after commas"),
        ("mine,plain=2", "annotate it: plain: int = 3"),
        ("all=mine", "reserved"),
        ("=mine", "A label has"),
        ("two.py", "Name one, as in two.py:Mine"),
        ("two.py:Otter", "Did you mean 'Other'"),
        ("empty.py", "defines no strategy"),
        ("syntax.py", "syntax.py, line 4 is not valid Python"),
        ("raises.py", r"ZeroDivisionError.*\n.*raises.py, line 4"),
        ("exits.py", "SystemExit"),
        ("no_such_module:Mine", "No module named 'no_such_module'"),
    ],
)
def test_a_bad_name_or_file_is_explained(text, message):
    write("strategies/mine.py", FIRST + "    plain = 3\n")
    write("two.py", FIRST + python("return moves[-1]", "Other"))
    write("empty.py", "class Mine(Strategy): pass")
    write("syntax.py", "class Mine(Strategy)")
    write("raises.py", "1 / 0")
    write("exits.py", "sys.exit(0)")
    with pytest.raises(InputError, match=message):
        resolve(text)


def test_different_strategies_never_share_a_label():
    write("old/mine.py", FIRST)
    write("new/mine.py", LAST)
    entrants = resolve_all(["old/mine.py", "new/mine.py", "greedy", "builtin:greedy"])
    assert [each.label for each in entrants] == ["old/mine.py", "new/mine.py", "greedy", "greedy"]
    with pytest.raises(InputError, match="both called 'x'"):
        resolve_all(["x=greedy", "x=random"])


def test_a_file_hides_an_entry_point_which_hides_a_built_in(install, capfd):
    assert class_name("greedy") == "Greedy"
    assert capfd.readouterr().err == ""
    install("greedy", python("return moves[0]", "Installed"))
    assert class_name("greedy") == "Installed"
    assert "hides the built-in 'greedy'" in capfd.readouterr().err
    write("strategies/greedy.py", FIRST)
    assert class_name("greedy") == "Mine"
    notices = capfd.readouterr().err
    assert "hides the installed strategy" in notices
    assert "builtin:greedy" in notices
    assert class_name(resolve("builtin:greedy").spec) == "Greedy"
    sources = [row.source for row in list_strategies() if row.name == "greedy"]
    assert [source.endswith("(hidden)") for source in sources] == [False, True, True]


def test_a_plugin_called_random_can_import_random():
    write("strategies/random.py", python("return random.Random(1).choice(moves)"))
    assert scores("random")


def test_only_a_named_plugin_is_imported(install):
    write("strategies/mine.py", FIRST)
    write("strategies/other.py", TRAP + FIRST)
    install("shipped", TRAP + python("return moves[0]", "Installed"))
    assert {"other", "shipped"} <= {row.name for row in list_strategies()}
    scores("mine")
    with pytest.raises(InputError):
        resolve("othr")
    assert not Path("imported").exists()
    resolve("other")
    assert Path("imported").exists()


def test_the_listing(cli):
    described = '''
        class Mine(CompiledStrategy):
            """Does [b]one[/b] thing.

            And more.
            """
            depth: int = 3
            seen: list = []
            def score(self, view, move): return 0
    '''
    write("strategies/mine.py", TRAP + textwrap.dedent(described))
    write("strategies/two.py", FIRST + "class Child(Mine):\n    bold: bool = True")
    write("strategies/broken.py", "class (")
    write("strategies/helpers.py", "def weigh(move): return 1")
    rows = {row["name"]: row for row in json.loads(cli("strategies", "--format", "json").stdout)}
    assert rows["mine"] == {
        "name": "mine",
        "source": str(Path("strategies/mine.py")),
        "kind": "compiled",
        "description": "Does [b]one[/b] thing.",
        "parameters": "depth=3",
    }
    assert rows["two:Child"]["parameters"] == "weight=1.0, bold=True"
    assert class_name("two:Child") == "Child"
    assert rows["broken"]["kind"] == "unreadable"
    assert rows["greedy"]["source"] == "built-in"
    assert "helpers" not in rows
    assert "Does [b]one[/b] thing.\n    depth=3" in cli("strategies").stdout
    assert not Path("imported").exists()


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_new_plugin_plays(is_compiled):
    write_plugin("my_idea", is_compiled)
    assert issubclass(resolve("my_idea").origin.load(), Strategy) != is_compiled
    assert scores("my_idea", must_play_words=False) != scores("greedy", must_play_words=False)


@pytest.mark.parametrize("name", ["move", "none", "two-words", "tile.py"])
def test_an_awkward_name_gives_a_working_plugin(name):
    assert scores(write_plugin(name, compiled=False).stem, games=1)


@pytest.mark.parametrize("name", ["", "../up", "2fast", "a b", "all", "x" * 300])
def test_a_bad_name_for_a_new_plugin_is_refused(name):
    with pytest.raises(InputError, match="cannot name a strategy"):
        write_plugin(name, compiled=True)


def test_new_never_overwrites(cli):
    path = Path(cli("new", "mine", "--python").stdout.strip())
    before = path.read_text()
    assert "exists" in cli("new", "mine", status=2).stderr
    assert path.read_text() == before


@pytest.mark.parametrize("kind", [python, compiled])
@pytest.mark.parametrize("name", ["mine", "strategies.mine:Mine"])
def test_an_edit_takes_effect_at_once(kind, name):
    """The edits keep each file's length and come within a second, which fools a .pyc."""

    def after_edit(first, second, third):
        write("strategies/near.py", f"def near(): return {first}")
        write("strategies/far.py", f"FAR = {second}")
        imports = "from .near import near\nfrom strategies import far\n"
        body = f"return moves[(near() + far.FAR + {third}) % len(moves)]"
        write("strategies/mine.py", imports + kind(body))
        return scores(name)

    results = [after_edit(*numbers) for numbers in ((0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1))]
    for index, result in enumerate(results):
        assert result == scores(write("plain.py", python(f"return moves[{index} % len(moves)]")))
    assert len(set(map(tuple, results))) == len(results)


def test_an_edit_reaches_the_workers_of_a_later_run():
    def stored(index):
        write("strategies/helper.py", f"INDEX = {index}")
        write("strategies/mine.py", "import helper\n" + compiled("return moves[helper.INDEX]"))
        run = mtsim.run(["mine", "greedy", "greedy"], 3, seed=1, jobs=1, set={"rounds": 2})
        return run.games.collect()["score"].to_list()

    assert stored(0) == scores(write("first.py", FIRST))
    assert stored(-1) == scores(write("last.py", LAST))


def test_a_parameter_changes_play_without_compiling(capfd):
    text = compiled("return self.weight * move.points")
    assert scores(write("mine.py", text)) == scores("greedy")
    capfd.readouterr()
    lightest = scores("mine.py,weight=-1")
    assert lightest != scores("greedy")
    assert scores(write("mine.py", text.replace("1.0", "-1.0"))) == lightest
    assert "Compiling" not in capfd.readouterr().err


def test_a_parameter_read_from_the_class_is_never_stale():
    text = compiled("return Mine.weight * move.points")
    heaviest = scores(write("mine.py", text))
    assert scores(write("mine.py", text.replace("1.0", "-1.0"))) != heaviest


@pytest.mark.parametrize("has_file", [True, False], ids=["script", "notebook"])
@pytest.mark.slow
def test_classes_in_main_work_on_several_workers(has_file):
    run = """
for strategies in ([Heaviest, FastHeaviest(double_bonus=9)], NAMES):
    run = mtsim.run(strategies, games=6, seed=1, jobs=2, set={"rounds": 2})
    print(run.games.sort("game", "seat").collect()["score"].to_list())
"""
    names = ["contract.py:Heaviest", "contract.py:FastHeaviest,double_bonus=9"]
    write("contract.py", CONTRACT)
    script = Path(write("script.py", f"import mtsim\nNAMES = {names}\n{CONTRACT}{run}"))
    arguments = [script] if has_file else ["-c", script.read_text()]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    from_classes, from_file = map(json.loads, done.stdout.splitlines())
    assert len(from_classes) == 12
    assert from_classes == from_file


def test_a_script_can_be_named_without_starting_its_run():
    write("script.py", FIRST + "run([Mine], out='started')\n")
    assert class_name("script.py") == "Mine"
    assert not Path("started").exists()


def test_a_class_defined_again_is_not_its_old_self():
    def define(index):
        class Mine(mtsim.CompiledStrategy):
            def choose(self, view, moves):
                return moves[index]

        return Mine

    assert scores(define(0)) == scores(write("first.py", FIRST))
    assert scores(define(-1)) == scores(write("last.py", LAST))


def test_an_instance_gives_its_parameters_and_may_hold_nothing_else():
    class Mine(Strategy):
        index: int = 0

        def __init__(self, secret=0, **parameters):
            super().__init__(**parameters)
            self.secret = secret

        def choose(self, view, moves):
            return moves[self.index]

    assert scores(Mine(index=-1)) == scores(write("last.py", LAST))
    with pytest.raises(InputError, match="would lack this one's secret"):
        resolve(Mine(secret=1))


def test_prints_stay_out_of_json(cli):
    loud = "print('loading')\nos.write(1, b'raw')\n"
    write("slow.py", loud + python("print('python'); return moves[0]"))
    write("fast.py", loud + compiled("print('compiled'); return 0"))
    for command in (["run", "--games", 2, "--jobs", 1], ["debug"]):
        done = cli(*command, "slow.py", "fast.py", "--set", "rounds=1", "--format", "json")
        assert {row["strategy"] for row in json.loads(done.stdout)} == {"slow", "fast"}
        assert all(word in done.stderr for word in ("loading", "raw", "python", "compiled"))

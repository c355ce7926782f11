"""What ran is what was written: no stale machine code, no blended run, no shared row."""

import hashlib
import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

import mtsim
from harness import assert_same_rows, files_in
from hosting import compiled, play, python, scores, write
from mtsim import InputError, RunError
from mtsim._jit import cache
from mtsim._jit.cache import DiskCache, _imports, _prune, cache_folder
from mtsim.game.config import read_config
from mtsim.plugins.entrants import resolve, resolve_all
from mtsim.plugins.naming import builtin_files

pytestmark = pytest.mark.usefixtures("here")

STORED = Path(__file__).parents[1] / "stored"
FIRST, LAST = python("return moves[0]"), python("return moves[-1]")
BESIDE = "os.path.join(os.path.dirname(__file__), 'w.txt')"


def run(strategy, games, out="r"):
    return mtsim.run([strategy, "greedy"], games, seed=1, jobs=1, set={"rounds": 2}, out=out)


def assert_refused(message, folder="r"):
    before = files_in(folder)
    with pytest.raises(InputError, match=message):
        mtsim.resume(folder, 9, jobs=1)
    assert files_in(folder) == before


@pytest.fixture
def site(here, monkeypatch):
    """Install `helperlib` anew. Workers find it too."""
    folder = here / "site-packages"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def install(text):
        write(folder / "helperlib.py", "import numba\n" + text)
        sys.modules.pop("helperlib", None)
        sys.path_importer_cache.clear()

    yield install
    sys.modules.pop("helperlib", None)


@pytest.mark.parametrize(
    ("constant", "use"),
    [
        ("slice({}, None)", "moves[CONSTANT][0]"),
        ("np.array([{}] * 200_000)", "moves[CONSTANT[-1]]"),
    ],
)
def test_a_changed_constant_is_compiled_again_and_only_then(constant, use):
    for index, expected in ((0, FIRST), (-1, LAST)):
        path = write(
            "mine.py", f"CONSTANT = {constant.format(index)}\n" + compiled(f"return {use}")
        )
        assert scores(path) == scores(write("plain.py", expected))
        assert DiskCache(resolve(path).loaded()._chooser.entry._key).read()


@pytest.mark.parametrize(
    ("library", "use"),
    [
        ("INDEX = {}", "helperlib.INDEX"),
        ("INDEX = {}\n@numba.njit\ndef index(): return INDEX", "helperlib.index()"),
    ],
)
def test_a_changed_library_is_compiled_again(site, library, use):
    write("mine.py", "import helperlib\n" + compiled(f"return moves[{use}]"))
    for index, expected in ((0, FIRST), (-1, LAST)):
        site(library.format(index))
        assert scores("mine.py") == scores(write("plain.py", expected))


def test_a_class_in_memory_is_known_by_every_value_that_it_reads():
    def code(value):
        source = f"import collections, fractions, functools, re, types\nVALUE = {value}\n"
        path = write("mine.py", source + python("return VALUE"))
        return resolve(resolve(path).origin.load()).code

    values = [
        *("collections.deque([{}])", "fractions.Fraction({})", "functools.partial(max, {})"),
        *("re.compile('{}')", "types.SimpleNamespace(x={})", "bytearray({})", "np.dtype('U{}')"),
        *(
            "np.array([[{}], None], object)",
            "random.Random({})",
            "types.MappingProxyType({{0: {}}})",
        ),
    ]
    for value in values:
        assert code(value.format(1)) == code(value.format(1)) != code(value.format(2)), value


def test_a_comment_above_a_class_changes_nothing():
    classes = [resolve(write("mine.py", top + FIRST)).origin.load() for top in ("", "# Note\n")]
    assert len({resolve(each).code for each in classes}) == 1


def test_the_key_of_machine_code_follows_imports():
    assert {"mtsim.engine.codes", "mtsim.rules.tiles"} <= set(_imports("mtsim.engine.words"))


def test_machine_code_that_nothing_uses_is_pruned():
    build = cache_folder().with_name("0" * 16)
    build.mkdir(exist_ok=True)
    old, recent = build / "old.bin", build / "recent.bin"
    for path, days in ((old, 31), (recent, 29)):
        path.touch()
        os.utime(path, (time.time() - days * 86_400,) * 2)
    _prune.__wrapped__()
    assert (old.exists(), recent.exists()) == (False, True)
    shutil.rmtree(build)


READERS = {
    "on import": (f"INDEX = int(open({BESIDE}).read())\n" + compiled("return moves[INDEX]"), ""),
    "in play": (python("return moves[int(np.loadtxt('w.txt'))]"), ""),
    "by C": (
        "import polars\n"
        + python("return moves[polars.read_csv(self.model, has_header=False).item()]")
        + "    model: str = ''\n",
        ",model=w.txt",
    ),
}


@pytest.mark.parametrize(("text", "setting"), READERS.values(), ids=READERS)
@pytest.mark.slow
def test_resume_names_a_data_file_that_has_changed(text, setting):
    Path("w.txt").write_text("0")
    run(write("mine.py", text) + setting, 2)
    Path("w.txt").write_text("1")
    assert_refused(r"The file .*w\.txt, which strategy 'mine.*' reads, has changed")
    Path("w.txt").write_text("0")
    assert not mtsim.resume("r", 3, jobs=1).partial


def test_a_file_that_a_plugin_writes_is_no_input():
    Path("notes.txt").touch()
    body = "with open(self.notes, 'a') as file: file.write('x')\nreturn moves[0]"
    run(write("mine.py", python(body) + "    notes: str = 'notes.txt'\n"), 2)
    assert mtsim.resume("r", 3, jobs=1).win_rates()["games"][0] == 3


def test_a_file_that_changes_during_a_run_stops_it():
    Path("w.txt").write_text("0")
    body = "open('w.txt').close(); os.system('echo 1 >> w.txt'); return moves[0]"
    with pytest.raises(RunError, match=r"w\.txt, which a strategy reads, is not what it was"):
        run(write("mine.py", python(body)), 2)


def test_data_files_move_with_their_project(here, monkeypatch):
    write("old/mine.py", python(f"return moves[int(open({BESIDE}).read())]"))
    Path("old/w.txt").write_text("0")
    monkeypatch.chdir("old")
    run("mine.py", 2)
    monkeypatch.chdir((here / "old").rename(here / "new"))
    assert not mtsim.resume("r", 3, jobs=1).partial
    Path("w.txt").write_text("1")
    assert_refused(r"new.w\.txt")


def test_resume_names_a_library_that_has_changed(site):
    site("def index(): return 0")
    run(write("mine.py", "import helperlib\n" + python("return moves[helperlib.index()]")), 2)
    site("def index(): return -1")
    assert_refused("The installed module helperlib, which strategy 'mine' uses, has changed")


def test_resume_finds_an_unseen_change_by_playing_stored_games(monkeypatch):
    monkeypatch.setenv("INDEX", "0")
    run(write("mine.py", python("return moves[int(os.environ['INDEX'])]")), 3)
    monkeypatch.setenv("INDEX", "-1")
    assert_refused("Game 0 no longer ends as it did, so something that strategy 'mine'")


def test_a_plugin_that_never_repeats_still_resumes_with_a_warning(capsys):
    run(write("mine.py", python("return random.choice(moves)")), 5)
    assert not mtsim.resume("r", 6, jobs=1).partial
    assert "does not play the same game twice" in capsys.readouterr().err


def test_one_text_in_two_folders_is_two_strategies():
    for folder in ("v1", "v2"):
        write(f"{folder}/bot.py", python(f"return moves[int(open({BESIDE}).read())]"))
    labels = [each.label for each in resolve_all(["v1/bot.py", "v2/bot.py"])]
    assert labels == ["v1/bot.py", "v2/bot.py"]
    assert {each.label for each in resolve_all(["v1/bot.py", "./v1/bot.py"])} == {"bot"}


ON_PLANNER = {
    "parent": "from mtsim.bots.planner import Planner\nclass Mine(Planner):\n    wild = 1.0\n",
    "playout": "class Mine(Strategy):\n"
    "    def score(self, view, move):\n        return view.sample().rollout(move)\n",
}


@pytest.mark.parametrize("source", ON_PLANNER.values(), ids=ON_PLANNER)
def test_a_built_in_that_a_plugin_runs_on_counts_by_its_version(monkeypatch, source):
    strategies = (write("mine.py", source), resolve("mine.py").origin.load(), "planner", "greedy")
    before = [resolve(each).needs for each in strategies]
    monkeypatch.setattr("mtsim.bots.planner.VERSION", 99)
    after = [resolve(each).needs for each in strategies]
    assert [a == b for a, b in zip(before, after, strict=True)] == [False, False, False, True]


@pytest.mark.parametrize("name", builtin_files())
def test_a_built_in_plays_its_recorded_games_until_its_version_rises(name):
    """After a change in play: raise the bot's VERSION, and add the new digest to the file."""
    spec = "search,rollouts=40" if name == "search" else name
    tables = [(4, "deluxe", {"rounds": 3}), (2, "classic", {"rounds": 1})]
    totals = [play(read_config([spec, "random"], n, 1, *rules), 12) for n, *rules in tables]
    recorded = json.loads((STORED / "built-in-games.json").read_text())
    digest = hashlib.sha256(repr(totals).encode()).hexdigest()[:12]
    assert recorded.get(f"{name} {resolve(name).code}") == digest


@pytest.fixture
def released(here):
    """Runs that the first release stored, with the plugins that played them."""
    return shutil.copytree(STORED / "format-1-plugins", here, dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["unchanged", "classes"])
def test_a_released_run_resumes_to_the_same_rows(released, name):
    stored = json.loads(Path(name, "run.json").read_text())
    if name == "classes" and not stored["versions"]["python"].startswith(sys.version[:4]):
        pytest.skip("a class is known by its bytecode, which differs between Pythons")
    specs = [entrant["spec"] for entrant in stored["entrants"]]
    whole = mtsim.run(specs, 4, seed=1, jobs=1, set={"rounds": 2}, log="games")
    assert_same_rows(mtsim.resume(name, 4, jobs=1).path, whole.path, ["games"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("planner", "The play of the built-in strategy 'planner', in mtsim itself, has changed"),
        ("chains", r"view\.best_chain, which strategy 'Chains' uses, has changed"),
    ],
)
def test_a_released_run_whose_play_has_changed_is_refused(released, name, message):
    with pytest.raises(InputError, match=message):
        mtsim.resume(name, 9, jobs=1)


def test_another_installation_has_its_own_cache(monkeypatch):
    """Its errors would name the first one's files, which would then pass for a plugin's."""
    here = cache._build_key()
    monkeypatch.setattr(cache, "_ROOT", Path("elsewhere"))
    assert cache._build_key.__wrapped__() != here

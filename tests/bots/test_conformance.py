"""What every built-in and every example must do. A new file in either place is tested here."""

import ast
import dataclasses
import random
from pathlib import Path

import pytest

import mtsim
from hosting import play
from mtsim.bots.expert import Expert
from mtsim.experiments.check.check import SCENARIOS, seated
from mtsim.plugins import naming
from mtsim.plugins.entrants import resolve, resolve_all
from mtsim.rules.tiles import numbered_tiles
from mtsim.strategy.parameters import parameter_types
from mtsim.testing import position

EXAMPLES = sorted((Path(__file__).parents[2] / "strategies").glob("*.py"))
FILES = {f"builtin:{name}": path for name, path in naming.builtin_files().items()}
FILES |= {str(path): path for path in EXAMPLES}
#: Parameters that make a strategy which plays rounds out quick enough to test.
QUICK = {"search": ",rollouts=8", "lookahead": ",guesses=2"}
QUICK |= {"two_ply": ",guesses=1", "second_opinion": ",guesses=2"}
SLOW = ("search", "second_opinion", "two_ply")


TARGETS = [
    pytest.param(name, id=path.stem, marks=[pytest.mark.slow] * (path.stem in SLOW))
    for name, path in FILES.items()
]


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(scope="module")
def entrant(target):
    return resolve(target + QUICK.get(FILES[target].stem, ""))


@pytest.fixture(scope="module")
def played(entrant):
    """A setup, a number of games and their scores, for each table. An illegal move would raise."""
    entrants = [entrant, *resolve_all(["a=builtin:greedy", "b=builtin:random"])]
    games = 2 if entrant.loaded().samples else 8
    configs = [seated(table, entrants, seed=5, is_short=True) for table in SCENARIOS]
    configs[0] = dataclasses.replace(configs[0], rules=configs[0].rules.changed({"rounds": 3}))
    return [(config, games, play(config, games)) for config in configs]


def test_examples_of_both_kinds_are_found():
    kinds = {resolve(str(path)).origin.load().__base__ for path in EXAMPLES}
    assert kinds == {mtsim.Strategy, mtsim.CompiledStrategy}


def test_it_plays_legally_and_repeatably_under_varied_rules(played):
    for config, games, scores in reversed(played):
        assert len(scores) == games * config.players
        assert play(config, games) == scores


def test_it_plays_the_same_uncompiled(entrant, played):
    if issubclass(entrant.origin.load(), Expert) or entrant.label.startswith("second_opinion"):
        # A network is slow as Python, so take one round at a few of the tables.
        few = [config for config, *_ in played[:: 7 if entrant.loaded().samples else 3]]
        few = [dataclasses.replace(each, rules=each.rules.changed({"rounds": 1})) for each in few]
        played = [(config, 2, play(config, 2)) for config in few]
    for config, games, scores in played:
        assert play(config, games // 2, [entrant.label]) == scores[: len(scores) // 2]


def test_it_is_blind_to_hidden_tiles(entrant):
    """As Python. The test above carries this over to the compiled code."""
    laid = {0: "12-9", 1: "12-7", 2: "12-3"}
    free = [str(each) for each in numbered_tiles(11) if str(each) not in ("9-4", "7-5")]
    luck = random.Random(1)
    for words in ("", "", "wild", "skip draw", "trade twist", "derail reverse"):
        luck.shuffle(free)
        hand, rest = " ".join(["9-4 7-5", words, *free[:3]]), free[3:]
        choices = set()
        for _ in range(3):
            luck.shuffle(rest)
            game = position([hand, " ".join(rest[:4]), " ".join(rest[4:6])], laid, markers=[1])
            choices.add(entrant.loaded().new_instance().choose(game.view(), game.moves))
        assert len(choices) == 1


def test_it_is_listed_with_its_rule_and_parameters(target, entrant, monkeypatch):
    monkeypatch.setattr(naming, "LOCAL_FOLDER", EXAMPLES[0].parent)
    [listing] = [row for row in naming.list_strategies() if row.name == FILES[target].stem]
    cls = entrant.origin.load()
    assert listing.description == vars(cls)["__doc__"].splitlines()[0]
    assert listing.description.endswith(".")
    listed = [setting.partition("=")[0] for setting in listing.parameters.split(", ") if setting]
    assert listed == list(parameter_types(cls))


HELPERS = sorted(FILES["builtin:expert"].parent.glob("_*/[!_]*.py"))


@pytest.mark.parametrize("path", [*FILES.values(), *HELPERS], ids=lambda path: path.stem)
def test_it_imports_only_public_names(path):
    imported = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}.{alias.name}" for alias in node.names]
    ours = {name for name in imported if name.startswith("mtsim.")}
    assert ours
    public = {f"mtsim.{name}" for name in mtsim.__all__}
    assert {name for name in ours if not name.startswith("mtsim.bots.")} <= public

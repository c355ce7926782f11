"""Plugins on disk, and games played in this process, which is quicker than starting workers."""

import textwrap
from pathlib import Path

from mtsim.game.config import read_config
from mtsim.game.match import Match

_NAMES = "CompiledStrategy, Kind, Move, NONE, Strategy, fits, is_word, run, tile"
IMPORTS = f"from mtsim import {_NAMES}\nimport math, os, random, sys\nimport numpy as np\n"


def write(path, text):
    """Save a plugin, under the imports that most need."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(IMPORTS + textwrap.dedent(text), encoding="utf-8")
    return str(path)


def one_method(base, signature, body, name="Mine"):
    lines = textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
    return f"class {name}({base}):\n    weight: float = 1.0\n\n    def {signature}:\n{lines}\n"


def python(body, name="Mine"):
    return one_method("Strategy", "choose(self, view, moves)", body, name)


def compiled(body, name="Mine"):
    """It defines `choose` if the body names `moves`, and else `score`."""
    signature = "choose(self, view, moves)" if "moves" in body else "score(self, view, move)"
    return one_method("CompiledStrategy", signature, body, name)


def marked_line(path):
    """How a message should name the line that ends in `# here`."""
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if line.endswith("# here")]
    return f"{Path(path).name}, line {number}\n    {lines[number - 1].strip()}"


def play(config, games, uncompiled=()):
    """Every seat's score, game after game."""
    config.prepare()
    match = Match([config], uncompiled=uncompiled)
    assert not list(match.play(0, games))
    return match.log.games.score[: match.log.games.rows]


def scores(strategy, games=3, players=3, rules="deluxe", uncompiled=False, **switches):
    """The scores in short games against `greedy`."""
    strategies = [strategy, *["builtin:greedy"] * (players - 1)]
    config = read_config(strategies, players, 1, rules, {"rounds": 2} | switches)
    return play(config, games, config.labels[:1] if uncompiled else ())

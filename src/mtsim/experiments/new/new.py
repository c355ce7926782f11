"""`mtsim new`: a working plugin to start from."""

import keyword
import re
from pathlib import Path

from mtsim._util.errors import InputError
from mtsim._util.limits import POOLED
from mtsim.plugins.naming import LOCAL_FOLDER

_COMPILED = '''\
"""Try it with: mtsim compare {name} greedy"""

from mtsim import CompiledStrategy, Kind, Move, View


class {title}(CompiledStrategy):
    """Sheds heavy tiles first, and likes to leave its own train on a number that it holds."""

    # An annotated attribute is a parameter: mtsim run {name},follow_up=20 greedy
    follow_up: float = 10.0

    def score(self, view: View, move: Move) -> float:
        # This is compiled. Numbers, loops, lists, NumPy and your own helper functions all work.
        # The move with the highest score is played, ties at random.
        if move.kind == Kind.PASS:
            return -1.0
        score = float(move.points)
        # Seats count from you: train 0 is yours, and train 1 is that of the player on your left.
        if move.kind == Kind.PLACE and move.train == 0:
            others = view.held_fitting(move.far) - 1  # the tile being played shows it too
            score += self.follow_up * (others > 0)
        return score
'''

_PYTHON = '''\
"""Try it with: mtsim compare {name} greedy"""

from collections.abc import Sequence

from mtsim import Kind, Move, Strategy, View


class {title}(Strategy):
    """Lays the best chain on its own train, and sheds its other tiles first, heaviest first."""

    # An annotated attribute is a parameter: mtsim run {name},keep_chain=5 greedy
    keep_chain: float = 30.0

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        # Any Python works here. Each game gets a new instance, so `self` can remember things.
        # For randomness use view.rng, so that a seed gives the same games again.
        # Seats count from you: train 0 is yours, and train 1 is that of the player on your left.
        chain = view.best_chain(view.ends[0])

        def worth(move: Move) -> float:
            if move.kind == Kind.PASS:
                return -1000.0
            on_plan = move.train == 0 and chain[:1] == (move.tile,)
            breaks_chain = not on_plan and (move.tile in chain or move.train == 0)
            return move.points - self.keep_chain * breaks_chain

        return max(moves, key=worth)
'''


def write_plugin(name: str, compiled: bool) -> Path:
    name = name.removesuffix(".py")
    title = "".join(part[:1].upper() + part[1:] for part in re.split("[-_]", name))
    if not re.fullmatch(r"[^\W\d_][\w-]{0,99}", name) or name == POOLED:
        raise InputError(
            f"'{name}' cannot name a strategy. Start with a letter, go on with up to 99 letters, "
            f"digits or underscores, and avoid the reserved '{POOLED}'."
        )
    if keyword.iskeyword(title) or re.search(rf"import.* {title}\b", _COMPILED + _PYTHON):
        title = f"My{title}"
    path = LOCAL_FOLDER / f"{name}.py"
    try:
        LOCAL_FOLDER.mkdir(exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write((_COMPILED if compiled else _PYTHON).format(name=name, title=title))
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another name.") from None
    return path

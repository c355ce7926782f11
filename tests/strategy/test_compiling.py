"""What compiles, that it means what it does in Python, and what is said of the rest."""

import importlib
import linecache

import pytest

from hosting import compiled, marked_line, scores, write
from mtsim import InputError

pytestmark = pytest.mark.usefixtures("here")

PARENT = """
class _Parent(CompiledStrategy):
    def score(self, view, move):
        return move.points
"""

NATURAL = {
    "a truth as a score": compiled("return move.is_double"),
    "sums and truths": compiled("""
        mine = sum([1 for each in view.hand if fits(each, move.far)]) + sum(view.markers)
        words = any([is_word(each) for each in view.hand]) + all(view.skips)
        return (mine + words + float(move.is_double) + max(view.hand_sizes[1:]) * move.points) % 5
    """),
    "counting bits": compiled("return (move.points - 9).bit_count()"),
    "comparing text": compiled("""
        own, first = view.rules.own_double, view.rules.first_turn
        return move.points * (1 - 2 * (own == "announce")) % (5 + (own != first))
    """),
    "sorting keeps ties in order": compiled("""
        light_first = sorted(moves, key=lambda move: move.points)
        return sorted(light_first, key=lambda move: move.points // 8, reverse=True)[0]
    """),
    "filtering": compiled("""
        best = None
        for move in reversed([move for move in moves if move.kind is not Kind.PASS]):
            if best is None or move.points > best.points:
                best = move
        return best
    """),
    "numpy": compiled("""
        worth = np.array([move.points for move in moves]) + np.zeros(len(moves), dtype=float)
        return moves[np.argmax(worth % np.array(view.hand_sizes).max())]
    """),
    "constants": "WORDS = {Kind.SKIP, Kind.DRAW}\nWEIGHTS = [1, 2.5, 3]\n"
    + compiled(
        "return WEIGHTS[move.points % 3] + (move.kind in WORDS) + (move.tile == tile(1, 2))"
    ),
    "a constant array beside a changing one": """
STEPS = np.arange(40.0)

def carry(totals, steps):
    for index in range(1, len(steps)):
        totals[index] = totals[index - 1] + steps[index] * steps[index - 1]

class Mine(CompiledStrategy):
    def score(self, view, move):
        totals = np.full(40, move.points % 3 * 1.0)
        carry(totals, STEPS)
        carry(totals, np.broadcast_to(totals[1:2], (3,)))
        return totals[move.points % 5] % 7
""",
    "helpers": """
def triangle(n):
    return 0 if n < 1 else n + triangle(n - 1)

def worth(move, scale=2, *, shift=1):
    return triangle(move.points) * scale + shift

class Mine(CompiledStrategy):
    cycle: int = 7

    @property
    def longer(self):
        return self.cycle + 4

    @staticmethod
    def twice(number):
        return 2 * number

    def wrapped(self, number, extra=0):
        return number % self.longer + extra

    def score(self, view, move):
        return self.wrapped(worth(move, 3), extra=self.twice(move.is_double))
""",
}


@pytest.mark.parametrize("text", NATURAL.values(), ids=NATURAL)
def test_natural_code_plays_as_it_does_in_python(text):
    path = write("mine.py", text)
    assert scores(path) == scores(path, uncompiled=True)


def test_super_reaches_a_built_in_and_follows_the_order_of_bases():
    family = """
        from mtsim.bots.greedy import Greedy

        class _Doubled(Greedy):
            def score(self, view, move):
                return 2 * super().score(view, move)

        class _Shifted(Greedy):
            def score(self, view, move):
                return super().score(view, move) + 3

        class Mine(_Doubled, _Shifted):
            def score(self, view, move):
                return super().score(view, move=move) % 7

            def choose(self, view, moves):
                return super().choose(view, moves)
    """
    plain = write(
        "plain.py", compiled("return 2 * (move.points - (move.kind == Kind.PASS) + 3) % 7")
    )
    assert scores(write("mine.py", family)) == scores(plain, uncompiled=True)


def test_super_is_never_compiled_from_source_that_has_changed(here, monkeypatch):
    child = "class Mine(_Parent):\n    def score(self, view, move):\n        return {}"
    write("edited_later.py", PARENT + child.format("super().score(view, move) + 4711"))
    monkeypatch.syspath_prepend(here)
    imported = importlib.import_module("edited_later").Mine
    write("edited_later.py", PARENT + child.format("super().score(view, move) * 4711"))
    linecache.checkcache()
    with pytest.raises(InputError, match=r"write Parent.method\(self"):
        scores(imported)


def mistake(line, top=""):
    return top + compiled(f"_ = 0\n{line}  # here\n{'' if 'return' in line else 'return 0'}")


MISTAKES = [
    (mistake("return max(moves, key=lambda move: move.points)"), "max(key=) does not compile"),
    (mistake("return sum(1 for each in view.hand)"), "generator expressions"),
    (mistake("return WORTH[move.kind]", "WORTH = {Kind.WILD: 1}\n"), "a dict made outside"),
    (mistake("return len(Counter(view.hand))", "from collections import Counter\n"), "'Counter'"),
    (mistake("return move.tile == '12-5'"), "compared with text"),
    (mistake("return move.kind in ('wild', 'skip')"), "compared with text"),
    (mistake("return 'wild' in view.hand"), "compared with text"),
    (mistake("return str(move.tile) == 'wild'"), "compared with text"),
    (mistake("self.weight = 2"), "self is read-only"),
    (mistake("self.turns += 1"), "self.turns is no parameter"),
    (mistake("view.hand[0] = 3"), "read-only"),
    (mistake("move.points = 3"), "read-only"),
    (mistake("global N; N = 1"), "globals are read-only"),
    (mistake("import math"), "import at the top"),
    (mistake("return move.pionts"), "Move has no 'pionts'; did you mean 'points'?"),
    (mistake("return view.hand_size[1]"), "did you mean 'hand_sizes'?"),
    (mistake("return move.tile.high"), "high_end()"),
    (mistake("return len(view.history)"), "view.history is not in compiled"),
    (mistake("return weigh(move)"), "'weigh' is not defined"),
    (mistake("return np.argmin(view.scores)"), "np.array(view.scores)"),
    (mistake("return np.ones(2) @ np.ones(2, np.float32)"), "@ needs two float arrays of one"),
    (mistake("return ORDER.index(move.points)", "ORDER = (3, 5, 8)\n"), "list(...).index"),
    (mistake("[1, 2].sort(key=lambda n: -n)"), "use sorted"),
    ("def weigh(move):\n    return move.pips  # here\n" + compiled("return weigh(move)"), "'pips'"),
    (compiled("return 'high'").replace("move):", "move):  # here"), "must return a number"),
    (compiled("return len(moves)").replace("moves):", "moves):  # here"), "return one of moves"),
    (compiled("return 0").replace("view, move):", "move):  # here"), "score(self, view, move)"),
]


@pytest.mark.parametrize(("text", "reason"), MISTAKES, ids=[reason for _, reason in MISTAKES])
def test_a_compile_error_is_short_and_points_at_the_line(text, reason):
    with pytest.raises(InputError) as caught:
        scores(write("mine.py", text))
    headline, *_, way_out = lines = str(caught.value).splitlines()
    assert reason in headline
    assert marked_line("mine.py") in str(caught.value)
    assert "subclass Strategy" in way_out
    assert len(lines) == 4


def test_the_way_out_works():
    text = compiled("return sum(move.points for _ in view.hand) - (move.kind == Kind.PASS)")
    as_python = write("mine.py", text.replace("(CompiledStrategy)", "(Strategy)"))
    assert scores(as_python) == scores("greedy")


def test_a_mistake_that_has_moved_is_found_at_its_new_line():
    for top in ("", "\n\n"):
        with pytest.raises(InputError) as caught:
            scores(write("mine.py", mistake("return move.pionts", top)))
        assert marked_line("mine.py") in str(caught.value)


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ("def __init__(self): self.weight = 3", "keeps no state"),
        ("def on_round_end(self, view): pass", "keeps no state"),
        ("mood: str = 'bold'", "a float, an int or a bool"),
        ("depth: int = 0.5", "declared int"),
    ],
)
def test_what_a_compiled_class_cannot_hold_is_refused(member, message):
    with pytest.raises(InputError, match=message):
        scores(write("mine.py", compiled("return 0") + f"    {member}\n"))

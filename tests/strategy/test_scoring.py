"""How a Python strategy's scores become its move."""

import pytest

from hosting import one_method, scores, write
from mtsim.game.match import StrategyFailed

pytestmark = pytest.mark.usefixtures("here")

# It ties often, and takes random numbers of its own before the tie is broken.
TYING = "move.points % 3 + (view.rng.integers(4) == 0)"
THROUGH_PYTHON = "    def choose(self, view, moves):\n        return super().choose(view, moves)\n"
BOTH_WAYS = pytest.mark.parametrize("more", ["", THROUGH_PYTHON], ids=["engine", "super"])


def played(score, more=""):
    top = "from decimal import Decimal\nfrom fractions import Fraction\n"
    text = top + one_method("Strategy", "score(self, view, move)", f"return {score}") + more
    return scores(write("mine.py", text))


@pytest.mark.parametrize("score", [TYING, f"({TYING}) - math.inf", f"({TYING} or math.inf)"])
def test_the_engine_breaks_ties_as_choose_does(score):
    assert played(score) == played(score, THROUGH_PYTHON) != played("move.points")


@pytest.mark.parametrize("kind", ["np.int8", "np.float32", "Fraction", "Decimal", "np.array"])
def test_any_kind_of_number_is_a_score(kind):
    assert played(f"{kind}({TYING})") == played(TYING)


def test_a_choose_that_the_instance_is_given_is_used():
    first = "    def __init__(self):\n        self.choose = lambda view, moves: moves[0]\n"
    defined = "    def choose(self, view, moves):\n        return moves[0]\n"
    assert played(TYING, first) == played(TYING, defined) != played(TYING)


def test_a_borrowed_choose_goes_by_its_owners_score():
    borrowed = "    from mtsim.bots.greedy import Greedy\n    choose = Greedy().choose\n"
    assert played(TYING, borrowed) == scores("greedy") != played(TYING)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("score", "cause"),
    [
        ("math.nan if move.is_double else 1", "returned NaN"),
        ("None if move.is_double else 1", "returned None, which is not a number"),
        ("'12'", "returned '12', which is not a number"),
    ],
)
def test_what_is_no_score_is_named(score, cause, more):
    with pytest.raises(StrategyFailed) as caught:
        played(score, more)
    assert cause in str(caught.value.__cause__)

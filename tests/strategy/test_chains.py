"""`best_chain` and `chain_length` are exact, for hands of any size."""

import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtsim import Game, fits, high_end, low_end
from mtsim.rules.tiles import numbered_tiles
from mtsim.testing import position


def longest(hand, end, blank=0):
    """The length and points of the best chain, by trying every one."""

    @functools.cache
    def onward(hand, end):
        best = (0, 0)
        for first in (each for each in hand if fits(each, end)):
            pips = high_end(first) + low_end(first)
            length, rest = onward(hand - {first}, pips - end)
            best = max(best, (length + 1, rest + (pips or blank)))
        return best

    return onward(frozenset(map(int, hand)), end)


def view_of(hand, **switches):
    return position([" ".join(map(str, hand)), "wild"], {}, set=switches).view()


def measured(view, end):
    """The length and points of the view's chain, which must be one that can be laid."""
    chain = view.best_chain(end)
    assert len(set(chain)) == len(chain) == view.chain_length(end)
    assert set(chain) <= set(view.hand)
    for link in chain:
        assert fits(link, end)
        end = high_end(link) + low_end(link) - end
    return len(chain), sum(map(view.points, chain))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sets(st.sampled_from(numbered_tiles(6)), min_size=1, max_size=9), st.integers(0, 6))
def test_the_best_chain_is_the_best(hand, end):
    view = view_of(hand)
    assert measured(view, end) == longest(hand, end)
    assert view.chain_length(end, min(hand)) == longest(hand - {min(hand)}, end)[0]


@pytest.mark.parametrize(("top", "size"), [(5, 15), (7, 16), (9, 18), (11, 21), (17, 27)])
@pytest.mark.slow
def test_large_hands_against_a_naive_search(top, size):
    luck = random.Random(top)
    for _ in range(12):
        hand, end = luck.sample(numbered_tiles(top), size), luck.randint(0, top)
        blank = luck.choice([0, 1000])
        view = view_of(hand, max_pip=18, double_blank=blank)
        assert measured(view, end) == longest(hand, end, blank)
        assert view.chain_length(end, hand[0]) == longest(hand[1:], end)[0]


@pytest.mark.parametrize(
    ("end", "hand", "length"),
    [
        (12, "2-0 3-1 4-3 5-0 5-4 9-1 9-2 9-5 10-4 10-9 11-3 11-5 11-10 12-0 12-3", 13),
        (9, "4-0 4-1 6-1 6-2 6-4 6-5 7-0 7-4 7-5 7-7 8-1 8-7 9-0 9-3 9-8", 12),
        (
            12,
            "1-0 3-1 3-2 7-5 8-2 8-5 8-6 9-2 9-5 10-0 10-1 10-7 11-3 11-4 11-6 11-8 11-9 11-10 "
            "12-0 12-4",
            17,
        ),
    ],
)
def test_hands_that_a_short_search_gets_wrong(end, hand, length):
    assert measured(view_of(hand.split()), end)[0] == length


@pytest.mark.parametrize(("top", "left_out"), [(10, 0), (11, 5), (16, 0), (17, 8)])
def test_a_whole_set_by_eulers_theorem(top, left_out):
    """With an odd top every number is odd, and all but two must lose a tile, in pairs."""
    hand = numbered_tiles(top)
    assert measured(view_of(hand, max_pip=18), top)[0] == len(hand) - left_out


def test_the_largest_deal():
    view = Game(2, seed=1, rules="classic", set={"max_pip": 18, "hand_size": 94}).view()
    assert all(measured(view, end)[0] > 80 for end in range(19))

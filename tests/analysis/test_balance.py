"""Skill, luck, a word's change and its break-even, each against a known answer."""

import numpy as np
import pytest

from mtsim.analysis.skill import margin_sums, rounds_to_show, split_variance
from mtsim.analysis.stats.crossing import crossing_text, zero_crossing
from mtsim.analysis.stats.intervals import Estimate, Z
from mtsim.analysis.stats.regression import Regression, batch_sums, moments

TRIALS = 300


def covers(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


def split_for(edges, noise):
    """Each seat scores its strategy's edge, which add up to zero, and some noise."""
    games, seats = noise.shape
    score = np.array(edges) + noise
    margin = (score.sum(axis=1, keepdims=True) - seats * score) / (seats - 1)
    strategy = np.broadcast_to(np.arange(seats), score.shape)
    return split_variance(margin_sums(np.arange(games), strategy, margin, seats), games)


def true_skill(edges):
    """For noise of variance 1."""
    return np.var(edges) / (np.var(edges) + 1 - 1 / len(edges))


@pytest.mark.parametrize(
    ("edges", "games"),
    [([0, 0], 200), ([0] * 8, 200), ([0.06, -0.06], 200), ([0.9, 0.3, -0.3, -0.9], 800)],
)
def test_skill_and_luck_are_unbiased_and_their_intervals_hold(edges, games):
    rng, seats = np.random.default_rng(1), len(edges)
    splits = [split_for(edges, rng.normal(size=(games, seats))) for _ in range(TRIALS)]
    skills, truth = [each.skill_estimate for each in splits], true_skill(edges)
    assert np.mean([each.value for each in skills]) == pytest.approx(truth, abs=0.004)
    assert 0.92 < covers(skills, truth) < (0.98 if truth > 0.1 else 1.01)
    luck = np.sqrt(seats / (seats - 1))
    assert 0.92 < covers([each.luck.estimate() for each in splits], luck) < 0.98


@pytest.mark.parametrize(("before", "after"), [(0, 0), (0, 0.1), (0.4, 0.6)])
def test_a_change_in_skill_holds_on_shared_deals(before, after):
    rng, changes = np.random.default_rng(2), []
    first, second = ([edge, edge, -edge, -edge] for edge in (before, after))
    for _ in range(TRIALS):
        shared, own = rng.normal(size=(2, 300, 4))
        one, other = split_for(first, shared), split_for(second, 0.8 * shared + 0.6 * own)
        changes.append(other.skill.change_from(one.skill))
    assert (
        0.92 < covers(changes, true_skill(second) - true_skill(first)) < (0.98 if before else 1.01)
    )


def test_after_the_rounds_that_skill_needs_it_is_half_of_the_variance():
    edges = np.array([0.25, -0.25])  # a round's; a sum of n rounds has noise of variance n
    share = true_skill(edges * np.sqrt(13))
    needed = rounds_to_show(Estimate(share, share / 2, 1), 13)
    assert true_skill(edges * np.sqrt(needed.value)) == pytest.approx(0.5)
    assert needed.low == 0 and needed.high > needed.value


def slope_of(dealt, outcome):
    """Both are by game and round."""
    each = moments(np.stack([np.ones(dealt.shape), dealt], axis=-1), outcome[..., None])
    regression = Regression(2, 1)
    regression.add(each)
    [slope] = regression.batched(batch_sums(np.arange(len(dealt)), each), 0)
    return regression.fit(0).estimate(0), slope


def test_a_words_change_is_paired_and_its_interval_holds():
    rng, changes = np.random.default_rng(3), []
    for _ in range(TRIALS):
        dealt, (shared, own) = rng.binomial(2, 0.2, (700, 4)), rng.normal(size=(2, 700, 4))
        alone, first = slope_of(dealt, 3 * dealt + 5 * shared)
        changes.append(slope_of(dealt, dealt + 5 * shared + own)[1].change_from(first))
    assert 0.92 < covers(changes, -2) < 0.98
    assert first.estimate().high - first.value == pytest.approx(alone.high - alone.value, rel=0.15)
    assert changes[-1].high - changes[-1].low < (alone.high - alone.low) / 3


def curve(values, error=1.0):
    return {10 * at: Estimate(y, y - Z * error, y + Z * error) for at, y in enumerate(values)}


@pytest.mark.parametrize("correlation", [0, 0.9])
@pytest.mark.parametrize("side", [1, -1])
def test_a_break_even_holds_however_the_settings_are_correlated(correlation, side):
    rng, truth = np.random.default_rng(4), side * 0.4 * (23 - np.arange(0, 60, 10))
    shared, own = rng.normal(size=(1000, 1)), rng.normal(size=(1000, 6))
    noise = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    zeros = [zero_crossing(curve(each)) for each in truth + noise]
    assert np.mean([each.value for each in zeros]) == pytest.approx(23, abs=0.5)
    assert 0.935 < covers(zeros, 23) < 0.995


def test_a_break_even_is_given_only_as_far_as_the_range_shows_it():
    assert crossing_text(zero_crossing(curve([9, 3, -3], 1 / Z))) == "15.0 (13.3 to 16.7)"
    assert crossing_text(zero_crossing(curve([9, -1]))) == "9.00 (7.04 or more)"
    assert crossing_text(zero_crossing(curve([-1, 9]))) == "1.00 (2.96 or less)"
    assert crossing_text(zero_crossing(curve([1, -9]))) == "1.00 (2.96 or less)"
    for values in ([9, 3, 1], [-1, -5], [1, -1], [np.nan, np.nan], []):
        assert np.isnan(zero_crossing(curve(values))).all()

"""Each statistical method against a known answer, on made-up games."""

import math

import numpy as np
import polars as pl
import pytest
from scipy import stats

from mtsim.analysis.stats.intervals import Estimate, Sums, mean_interval
from mtsim.analysis.stats.ratios import Changes, Mean, Ratios, Share
from mtsim.analysis.stats.regression import FEWEST_GAMES, Fit, Regression, moments


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_a_mean_has_students_interval():
    values = np.random.default_rng(1).normal(3, 2, 12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == pytest.approx((values.mean(), *expected))


def test_one_game_gives_no_interval_and_none_gives_no_mean():
    value, low, high = mean_interval(np.array([4]))
    assert value == 4 and math.isnan(low) and math.isnan(high)
    assert all(map(math.isnan, mean_interval(np.array([]))))


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (1, 1), (0, 20), (3, 20), (20, 20), (70, 500)])
def test_a_share_of_single_trials_has_the_exact_binomial_interval(wins, games):
    estimate = Sums.of(np.arange(games) < wins, np.ones(games)).share()
    expected = stats.binomtest(wins, games).proportion_ci()
    assert estimate == pytest.approx((wins / games, *expected))


def test_rows_that_repeat_within_a_game_add_no_certainty():
    won = np.arange(50) < 15
    once, repeated = Sums.of(won, np.ones(50)), Sums.of(13 * won, np.full(50, 13))
    assert repeated.share() == pytest.approx(once.share())
    assert repeated.mean() == pytest.approx(once.mean())


@pytest.mark.parametrize(("games", "most"), [(5, 1), (40, 0.98), (400, 0.97)])
def test_a_share_of_clustered_trials_covers(games, most):
    rng = np.random.default_rng(games)
    hits = []
    for _ in range(1500):
        trials = rng.integers(1, 14, games)
        successes = rng.binomial(trials, rng.beta(1, 4, games))
        hits.append(covers(Sums.of(successes, trials).share(), 0.2))
    assert 0.935 < np.mean(hits) <= most


def test_ratios_are_the_same_however_the_games_are_split():
    rng = np.random.default_rng(2)
    rows = pl.DataFrame(
        {"game": np.arange(900) // 3, "who": rng.choice(["x", "y"], 900), "n": rng.poisson(4, 900)}
    )
    frames = []
    for size in (900, 30):
        tally = Ratios(["who"], thirds=Mean(pl.col("n") / 3, parts=3), big=Share(pl.col("n") > 4))
        for piece in rows.iter_slices(size):
            tally.add(piece.lazy())
        frames.append(tally.frame())
    assert frames[0].equals(frames[1])
    x, found = rows.filter(who="x"), frames[0].iloc[0]
    assert (found["who"], found["games"]) == ("x", x["game"].n_unique())
    assert (found["thirds"], found["big"]) == pytest.approx(
        (x["n"].mean() / 3, (x["n"] > 4).mean())
    )


def test_ratios_count_past_two_to_the_32():
    tally = Ratios([], rate=Mean(pl.col("top"), pl.col("bottom")))
    rows = pl.LazyFrame({"game": [0, 0], "top": [2**30] * 2, "bottom": [2**31 - 1] * 2})
    for _ in range(3):
        tally.add(rows.cast(pl.Int32))
    assert tally.sums("rate").n == 6 * (2**31 - 1)
    assert tally.estimate("rate").value == pytest.approx(0.5)


def change(measure, before, after, games=None):
    changes = Changes(x=measure)
    numbers = games or [np.arange(len(before))] * 2
    runs = zip(numbers, (before, after), strict=True)
    changes.add(*(pl.LazyFrame({"game": game, "strategy": "s", "x": x}) for game, x in runs))
    return changes.estimate("x", "s")


def test_a_change_has_the_paired_t_interval():
    rng = np.random.default_rng(3)
    before = rng.integers(0, 500, 40)
    after = before + rng.integers(0, 10, 40)
    expected = stats.ttest_rel(after, before).confidence_interval()
    found = change(Mean(pl.col("x")), before, after)
    assert found == pytest.approx(((after - before).mean(), *expected))


def test_a_change_between_runs_with_no_game_in_common_is_the_unpaired_one():
    before, after = np.random.default_rng(4).normal(0, 1, (2, 2000))
    expected = stats.ttest_ind(after, before, equal_var=False).confidence_interval()
    found = change(Mean(pl.col("x")), before, after, [np.arange(2000), np.arange(2000, 4000)])
    assert found[1:] == pytest.approx(tuple(expected), abs=1e-4)


def test_two_small_runs_with_no_wins_do_not_prove_that_nothing_changed():
    value, low, high = change(Share(pl.col("x")), np.zeros(20), np.zeros(20))
    assert value == 0 and low < -0.13 and high > 0.13


SLOPES = np.array([2.0, 0.0, -1.0])


def clustered_games(rng, games, rounds=6):
    """Counts and errors both go together within a game, and the errors grow with a count."""
    counts = rng.poisson(rng.uniform(0, 1, (games, 1, 3)), (games, rounds, 3))
    errors = rng.normal(0, 3, (games, 1)) + rng.normal(size=(games, rounds)) * (1 + counts[..., 0])
    return np.concatenate([np.ones((games, rounds, 1)), counts], -1), 5 + counts @ SLOPES + errors


def fitted(predictors, outcome, pieces=1):
    regression = Regression(predictors.shape[-1], 1)
    for part in np.array_split(moments(predictors, outcome[..., None]), pieces):
        regression.add(part)
    return regression.fit(0)


def test_one_pass_gives_the_textbook_sandwich():
    x, y = clustered_games(np.random.default_rng(5), 200)
    flat = x.reshape(-1, 4)
    slopes = np.linalg.lstsq(flat, y.ravel())[0]
    scores = np.array([rows.T @ (ys - rows @ slopes) for rows, ys in zip(x, y, strict=True)])
    bread = np.linalg.inv(flat.T @ flat)
    covariance = bread @ scores.T @ scores @ bread * 200 / 199 * 1199 / 1196
    fit = fitted(x, y, pieces=7)
    assert fit.slopes == pytest.approx(slopes[1:])
    assert fit.covariance == pytest.approx(covariance[1:, 1:])


def test_slopes_cover_95_times_in_100():
    rng = np.random.default_rng(6)
    fits = [fitted(*clustered_games(rng, 150)) for _ in range(800)]
    hits = [covers(fit.estimate(i), slope) for fit in fits for i, slope in enumerate(SLOPES)]
    assert 0.93 < np.mean(hits) < 0.965


def test_no_slope_is_given_for_a_rare_count_or_a_constant_outcome():
    x, y = clustered_games(np.random.default_rng(7), 200)
    x[FEWEST_GAMES - 1 :, :, 2] = x[..., 3] = 0
    assert np.isnan(fitted(x, y).slopes).tolist() == [False, True, True]
    assert np.isnan(fitted(x, np.full_like(y, 7)).slopes).all()


def test_equal_slopes_are_told_apart_at_most_5_times_in_100():
    rng = np.random.default_rng(8)
    fits = [Fit(rng.normal(size=7), np.eye(7), *np.full((2, 7), 1000)) for _ in range(1500)]
    assert 0.02 < np.mean([len(fit.indistinct_pairs()) < 21 for fit in fits]) < 0.055


def test_contrasts_use_the_covariance():
    slopes, games = np.array([0, 1, 20, np.nan]), np.full(4, 1000)
    assert Fit(slopes, np.eye(4), games, games).indistinct_pairs() == {(0, 1)}
    assert Fit(slopes, 0.99 + 0.01 * np.eye(4), games, games).indistinct_pairs() == set()


def test_a_widened_interval_is_the_one_at_a_stricter_level():
    values = np.random.default_rng(1).normal(size=12)
    expected = stats.ttest_1samp(values, 0).confidence_interval(1 - 0.05 / 7)
    assert mean_interval(values).widened(7, games=12)[1:] == pytest.approx(tuple(expected))
    assert Estimate(0, -1.96, 3.92).widened(5) == pytest.approx((0, -2.576, 5.152), abs=1e-3)


def test_a_slope_with_a_rare_large_jump_is_covered():
    """One row in thirty that has the predictor loses 300, as when caught with a dear word."""
    rng, plain, told = np.random.default_rng(9), [], []
    for _ in range(600):
        x = np.stack([np.ones((150, 4)), rng.random((150, 4)) < 0.13], axis=-1)
        y = rng.normal(0, 25, (150, 4)) - 300 * x[..., 1] * (rng.random((150, 4)) < 1 / 30)
        fit = fitted(x, y)
        for found, (_, low, high) in ((plain, fit.estimate(0)), (told, fit.estimate(0, -300))):
            found.append(low <= -10 <= high)
    assert np.mean(plain) < 0.925 and 0.935 < np.mean(told) < 0.99

import collections
import json

import numpy as np
import polars as pl
import pytest

import mtsim
from mtsim.analysis.stats.intervals import Sums
from mtsim.analysis.stats.sequential import (
    bounded_mean,
    is_surely_above,
    steady_reach,
    unbounded_mean,
)
from mtsim.cli.application import app
from mtsim.experiments.compare.compare import PairedTest, _pairing

pytestmark = pytest.mark.usefixtures("here")


def compare(a, b, against="greedy", **options):
    [row] = mtsim.compare(a, b, against, **{"seed": 1, "jobs": 1} | options).to_dict("records")
    return row


def made_up_pairs(rng, pairs, a, b, shared=0.0):
    """With chance `shared`, one draw of luck decides both games of a pair."""
    luck = rng.random((2, pairs))
    luck[1] = np.where(rng.random(pairs) < shared, luck[0], luck[1])
    scores = rng.integers(100, 500, (2, pairs))
    return (luck < [[a], [b]]).astype(float), scores, (300 - scores) / 13


def finished(pairs, tolerance=0.0, measure="wins"):
    test = PairedTest(tolerance, pairs[0].shape[1], measure)
    test.add(*pairs)
    assert test.is_over
    return test


def verdicts(trials, margin, *pairs, **options):
    rng = np.random.default_rng(1)
    tests = (finished(made_up_pairs(rng, *pairs, **options), margin) for _ in range(trials))
    return collections.Counter(test.verdict for test in tests)


def test_equal_strategies_are_called_different_under_5_times_in_100():
    found = verdicts(250, 0, 600, 0.25, 0.25)
    assert 0 < found["a"] + found["b"] < 0.05 * 250


def test_a_difference_just_past_the_margin_is_called_equal_under_5_times_in_100():
    found = verdicts(100, 0.1, 2000, 0.351, 0.25)
    assert found["equal"] + found["b"] < 5 and found["a"] > 95


@pytest.mark.parametrize("chances", [(0.2, 0.6, 0.2), (0.002, 0.99, 0.008), (0.05, 0.05, 0.9)])
def test_the_interval_holds_at_every_look_at_once(chances):
    rng, values = np.random.default_rng(2), np.array([-1, 0, 1])
    sizes = np.diff(np.geomspace(1, 10**7, 20).astype(int), prepend=0)
    missed = 0
    for _ in range(100):
        looks = (bounded_mean(values, n, -1, 1) for n in rng.multinomial(sizes, chances).cumsum(0))
        missed += any(not low <= values @ chances <= high for _, low, high in looks)
    assert missed < 5


#: Differences in margin with a mean of 0: the usual, a skewed one, and one that is mostly ties.
SWINGS = {
    "normal": lambda rng, size: rng.normal(0, 12, size),
    "skewed": lambda rng, size: 10 * rng.gumbel(-np.euler_gamma, 1, size),
    "rare": lambda rng, size: 15 * (rng.random(size) < 0.02) - 0.3,
}


@pytest.mark.parametrize("kind", SWINGS)
def test_the_margin_interval_holds_after_every_single_pair(kind):
    swings, pairs = SWINGS[kind](np.random.default_rng(6), (1000, 2000)), np.arange(1, 2001)
    totals = swings.cumsum(axis=1)
    reach = steady_reach((swings**2).cumsum(axis=1) - totals**2 / pairs, pairs, pairs)
    missed = (abs(totals / pairs) > reach).any(axis=1).mean()
    assert missed < 0.05 and (missed > 0.01 or kind == "rare")  # so it is not just wide


@pytest.mark.parametrize(("lead", "verdict"), [(3, "a"), (-3, "b"), (0, "equal")])
def test_the_margin_decides_only_when_it_is_the_measure(lead, verdict):
    ties = np.zeros((2, 1500))
    trials = np.random.default_rng(7).normal([[lead], [0]], 8, (40, *ties.shape))
    found = [finished((ties, ties, each), 2, "margin").verdict for each in trials]
    assert found.count(verdict) >= 36
    assert finished((ties, ties, trials[0])).verdict == "undecided"


def test_a_verdict_at_the_last_pair_does_not_bind_a_longer_test():
    wins = np.array([[1.0] * 19 + [0] * 81, [0.0] * 19 + [1] * 81])
    wins[:, :6] = 0
    short, longer = finished([wins[:, :19]] * 3), PairedTest(0, 100)
    longer.restore(json.loads(json.dumps(short.totals)))
    longer.add(*[wins[:, 19:]] * 3)
    assert short.verdict == "a" and longer.pairs > 19
    assert longer.fields() == finished([wins] * 3).fields()


@pytest.mark.parametrize("switches", [{"rounds": 3}, {"minutes": 20}])
def test_the_margin_is_in_points_a_round(switches):
    row, margins = compare("greedy", "random", games=9, set=switches), []
    for name in ("greedy", "random"):
        run = mtsim.run([name, *["x=greedy"] * 3], 9, 4, 1, jobs=1, log="rounds", set=switches)
        lead = (pl.col("score").sum().over("game", "round") - 4 * pl.col("score")) / 3
        own = run.rounds.with_columns(lead=lead).filter(strategy=name)
        margins.append(own.group_by("game").agg(pl.mean("lead")).collect()["lead"].mean())
    assert row["margin_difference"] == pytest.approx(margins[0] - margins[1])


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--margin 0.2", "win rates differ by at most 20 in 100"),
        ("--tolerance 0.2", "win rates differ by at most 20 in 100"),
        ("--measure margin", "margins differ by at most 0.25 points"),
        ("--measure Margin --margin 0.01 --games 20 --out kept", "mtsim resume kept --games 80"),
    ],
)
def test_the_tolerance_has_two_names_and_the_units_of_the_measure(capsys, flags, said):
    words = f"compare greedy greedy --against random --set rounds=1 --jobs 1 {flags}"
    app(words.split(), standalone_mode=False)
    assert said in " ".join(capsys.readouterr().out.split())
    if "kept" in flags:
        assert mtsim.resume("kept").tolerance[0] == 0.01


@pytest.mark.parametrize("counts", [(3, 4, 5), (200, 600, 150), (0, 900, 1), (0, 0, 40)])
def test_the_quick_look_agrees_with_the_interval(counts):
    seen = (np.array([-1, 0, 1]), np.array(counts), -1, 1)
    low = bounded_mean(*seen).low
    assert is_surely_above(low - 1e-6, *seen) and not is_surely_above(low + 1e-6, *seen)


@pytest.mark.parametrize("games", [1_000, 10_000, 1_000_000])
def test_looking_costs_less_than_double_the_width(games):
    _, low, high = bounded_mean(np.array([-1, 0, 1]), np.array([0.2, 0.6, 0.2]) * games, -1, 1)
    assert 1.3 < (high - low) / (2 * 1.96 * np.sqrt(0.4 / games)) < 1.95


def test_the_score_interval_holds_at_every_look_at_once():
    rng, missed = np.random.default_rng(3), 0
    for _ in range(300):
        sums, misses = Sums(), []
        for batch in rng.gumbel(-np.euler_gamma, 1, (60, 50)):
            sums = sums.plus(Sums.of(batch, np.ones(50)))
            _, low, high = unbounded_mean(sums)
            misses.append(not low <= 0 <= high)
        missed += any(misses)
    assert 0 < missed < 0.05 * 300


def test_where_it_stops_does_not_depend_on_how_pairs_are_handed_in():
    pairs = made_up_pairs(np.random.default_rng(4), 5000, 0.31, 0.25)
    in_parts = PairedTest(0, 5000)
    for start in range(0, 5000, 37):
        in_parts.add(*(each[:, start : start + 37] for each in pairs))
    assert in_parts.fields() == finished(pairs).fields()
    assert in_parts.verdict == "a" and in_parts.pairs < 5000


@pytest.mark.parametrize(("shared", "saved"), [(0, 0), (0.5, 20_000), (0.75, 60_000)])
def test_games_saved_follow_from_the_luck_that_a_pair_shares(shared, saved):
    row = finished(made_up_pairs(np.random.default_rng(5), 20_000, 0.3, 0.3, shared)).fields()
    assert row["games"] == 20_000
    assert row["games_saved_low"] < saved < row["games_saved_high"]
    assert row["games_saved_high"] - row["games_saved_low"] < 0.12 * (20_000 + saved)


def test_a_strategy_against_itself_ties_exactly():
    row = compare("random", "random")
    assert (row["difference"], row["score_difference"], row["verdict"]) == (0, 0, "equal")
    assert row["games"] < 1000 and -0.01 <= row["low"] < 0 < row["high"] <= 0.01


def test_the_verdict_names_the_better_one_on_either_side():
    forward, backward = compare("greedy", "random"), compare("random", "greedy")
    assert (forward["verdict"], backward["verdict"]) == ("a", "b")
    assert forward["games"] == backward["games"] < 1000
    assert forward["low"] == pytest.approx(-backward["high"]) and forward["low"] > 0
    assert forward["score_difference"] < 0


def test_it_is_undecided_when_the_games_run_out():
    row = compare("greedy", "random", games=7)
    assert (row["games"], row["verdict"]) == (7, "undecided")


def test_an_interruption_reports_the_interval_so_far(monkeypatch, capsys):
    def interrupt(test):
        raise KeyboardInterrupt

    monkeypatch.setattr(PairedTest, "_look", interrupt)
    with pytest.raises(KeyboardInterrupt):
        compare("random", "random")
    assert "After 10 pairs, A's win rate less B's was +0.0% (-" in capsys.readouterr().err


@pytest.mark.parametrize("others", [["x=greedy"] * 3, ["x=greedy", "y=random"] * 3])
def test_its_games_are_those_of_two_runs_with_that_seed(tmp_path, others):
    row = compare("greedy", "random", others, games=25)
    assert row["games"] == 25
    seats = []
    for name in ("greedy", "random"):
        run = mtsim.run([name, *others], 100, 4, 1, jobs=1, log="games", out=tmp_path / name)
        seats.append(run.games.filter(pl.col("entrant") == 0).head(25).collect())
    a, b = seats
    assert a["game", "seat"].equals(b["game", "seat"])
    assert row["a_win_rate"] == pytest.approx(a["win"].mean())
    assert row["difference"] == pytest.approx((a["win"] - b["win"]).mean())
    assert row["score_difference"] == pytest.approx((a["score"] - b["score"]).mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": -0.1}, "margin must be"),
        ({"margin": "nan"}, "margin must be"),
        ({"tolerance": 2}, "tolerance must be"),
        ({"tolerance": 0.1, "margin": 0.01}, "Give only --tolerance"),
        ({"measure": "margins"}, "Did you mean 'margin'"),
        ({"games": 0}, "games must be"),
        ({"players": 9}, "players must be"),
        ({"against": "gredy"}, "Did you mean 'greedy'"),
        ({"against": "greedy=random"}, "both called 'greedy'"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(mtsim.InputError, match=message):
        compare("greedy", "random", **options)


@pytest.mark.slow
def test_the_command_gives_the_same_answer_with_two_workers(cli):
    words = ["compare", "greedy", "random", "--against", "greedy", "--seed", 1, "--set", "rounds=2"]
    printed = json.loads(cli(*words, "--jobs", 2, "--format", "json").stdout)
    assert printed == [compare("greedy", "random", set={"rounds": 2})]
    assert "greedy wins more often than random" in cli(*words, "--jobs", 1).stdout


@pytest.mark.parametrize(("low", "is_claimed"), [(-30.0, False), (0.0, False), (1.0, True)])
def test_a_saving_is_claimed_only_if_its_interval_is_above_zero(low, is_claimed):
    sentence = _pairing({"games_saved": 20.0, "games_saved_low": low, "games_saved_high": 70.0})
    assert ("saved each of them 20" in sentence) == is_claimed
    assert f"({low:.0f} to 70)" in sentence


@pytest.mark.parametrize(("against", "is_warned"), [("planner", True), ("greedy", False)])
def test_the_command_says_when_both_are_outclassed(capsys, against, is_warned):
    words = f"compare greedy greedy --against {against} --games 200 --seed 1 --jobs 1"
    app(words.split(), standalone_mode=False)
    assert ("Both rarely won" in capsys.readouterr().out) == is_warned

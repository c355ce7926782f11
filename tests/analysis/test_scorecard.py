import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import mtsim
from mtsim.analysis.scorecard import MEASURES, quantile, slope_range
from mtsim.analysis.stats.regression import Fit

PAIR = ["greedy", "random"]


def card(run):
    return mtsim.balance(run.path).set_index("measure")


def was_stuck(turns):
    for _, rows in turns.groupby(["round", "seat"]):
        marks = [(turn.action == "mark").any() for _, turn in rows.groupby("turn")]
        if any(marked and len(list(same)) >= 5 for marked, same in itertools.groupby(marks)):
            return True
    return False


def test_each_measure_equals_a_plain_count(here):
    run = mtsim.run(PAIR, 60, 4, seed=3, jobs=1, set={"rounds": 5})
    games, rounds, turns = (
        each.collect().to_pandas() for each in (run.games, run.rounds, run.turns)
    )
    minutes = rounds[rounds.seat == 0].groupby("game").turns.sum() * run.rules.seconds_per_turn / 60
    half = rounds[rounds["round"] == 2].merge(games[["game", "seat", "win"]])
    leaders = half[half.total == half.groupby("game").total.transform("min")]
    own = turns[~turns.action.isin(["deal", "hunt", "engine"])]
    expected = {
        "minutes": minutes.mean(),
        "minutes_long": np.sort(minutes)[56],
        "comeback": 1 - leaders.groupby("game").win.mean().mean(),
        "stuck": np.mean([was_stuck(rows) for _, rows in own.groupby("game")]),
        "hunt": (turns.action == "hunt").sum() / (60 * 5),
        "blocked": 1 - rounds.went_out.sum() / (60 * 5),
        "first_seat": games[games.seat == 0].win.mean() - 0.25,
    }
    found = card(run)
    assert list(found.index) == list(MEASURES)
    assert 0 < expected["stuck"] < 1
    assert found.value[list(expected)].to_dict() == pytest.approx(expected)


def test_the_word_gap_is_the_best_word_less_the_worst(here):
    run = mtsim.run("greedy", 300, 4, seed=3, jobs=1, log="rounds")
    values = run.word_values().value
    assert card(run).value["word_gap"] == pytest.approx(values.max() - values.min())


def test_a_measure_that_the_log_cannot_give_names_the_log(here):
    run = mtsim.run(PAIR, 20, 4, seed=3, jobs=1, log="games")
    found = card(run)
    assert found.note[["minutes", "stuck", "skill"]].tolist() == [
        "needs --log rounds",
        "needs --log turns",
        "",
    ]
    assert found.value[["minutes", "stuck"]].isna().all()


@pytest.mark.slow
def test_every_interval_covers_the_value_of_a_large_run(here):
    def measured(games, seed):
        return card(mtsim.run(PAIR, games, 4, seed=seed, jobs=1, set={"rounds": 4}))

    truth = measured(40_000, 0).value
    cards = [measured(300, seed) for seed in range(1, 121)]
    covered = pd.DataFrame((each.low <= truth) & (truth <= each.high) for each in cards).mean()
    assert covered[covered < 0.9].to_dict() == {}


def test_a_quantile_is_covered():
    rng = np.random.default_rng(1)
    found = [quantile(Counter(rng.integers(1000, size=200).tolist()), 0.95) for _ in range(500)]
    assert 0.94 <= np.mean([low <= 949.5 <= high for _, low, high in found]) < 1


@pytest.mark.parametrize("slopes", [[0] * 7, [0, 0, 0, 1, 1, 1, 1], [0, 3, 3, 3, 3, 3, 9]])
def test_the_range_of_slopes_is_covered_even_among_equals(slopes):
    rng, truth = np.random.default_rng(1), np.ptp(slopes)
    fits = (Fit(rng.normal(slopes), np.eye(7), *np.full((2, 7), 1000)) for _ in range(500))
    assert np.mean([low <= truth <= high for _, low, high in map(slope_range, fits)]) >= 0.94

"""The value of a word when drawn."""

import collections
import dataclasses
import subprocess
import sys

import numpy as np
import pytest

import mtsim
from mtsim.analysis.stats.regression import Regression
from mtsim.analysis.words.arrays import read_hands
from mtsim.analysis.words.turns import columns_for, sum_turns
from mtsim.analysis.words.values import effects_in_sample
from mtsim.rules.tiles import WORD_NAMES
from mtsim.store.arrays import read_arrays
from mtsim.store.reader import StoredRun

#: Four greedy players, from 30,000 other games, each to within 0.14.
MEASURED = (1.86, 2.75, 1.72, 2.41, 1.59, 2.22, 3.26)
#: Few rounds of different lengths, hunts, forced draws and trades, and a word that is left out.
AWKWARD = {"minutes": 20, "count.trade": 5, "count.draw": 4, "count.derail": 0}
FIELDS = ["drawn", "drawn_low", "drawn_high"]


def play(out, games, log="turns"):
    entrants = ["greedy", "random", "random", "greedy", "random"]
    return mtsim.run(entrants, games, 4, seed=1, jobs=1, log=log, set=AWKWARD, out=out)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return play(tmp_path_factory.mktemp("mixed"), 120)


@pytest.fixture(scope="module")
def draws(mixed):
    """Each draw's game, strategy, words drawn, chances and margin, by following the boneyard."""
    words, found = [word for word in WORD_NAMES if mixed.rules.count[word]], []
    turns = mixed.turns.collect().partition_by("game", "round", as_dict=True)
    for key, seats in mixed.rounds.collect().partition_by("game", "round", as_dict=True).items():
        left = collections.Counter({word: mixed.rules.count[word] for word in words})
        left.subtract(seats["dealt"].explode())
        scores, labels = seats["score"].to_list(), seats["strategy"].to_list()
        for row in turns[key].to_dicts():
            if row["action"] == "draw":
                own = scores[row["seat"]]
                chances = [left[word] / (row["boneyard"] + 1) for word in words]
                drew = [row["tile"] == word for word in words]
                margin = (sum(scores) - own) / 3 - own
                found.append((key[0], labels[row["seat"]], drew, chances, margin))
            if row["action"] in ("draw", "hunt"):
                left[row["tile"]] -= 1
            elif row["tile"] == "draw":
                left[row["got"]] -= 1
    return found


@pytest.mark.parametrize("strategy", ["greedy", "all"])
def test_it_is_that_of_a_plain_fit_to_every_draw(mixed, draws, strategy):
    own = [draw for draw in draws if strategy in (draw[1], "all")]
    game, _, drew, chances, margin = map(np.array, zip(*own, strict=True))
    x, z = (np.column_stack([np.ones(len(own)), each]) for each in (drew, drew - chances))
    inverse = np.linalg.inv(z.T @ x)
    slopes = inverse @ z.T @ margin
    terms = z * (margin - x @ slopes)[:, None]
    by_game = np.array([terms[game == each].sum(axis=0) for each in set(game)])
    errors = np.sqrt((inverse @ by_game.T @ by_game @ inverse.T).diagonal())
    found = mixed.word_values().query("strategy == @strategy and word != 'derail'")
    assert found["drawn"].tolist() == pytest.approx(slopes[1:], abs=0.02)
    assert (found["drawn_high"] - found["drawn"]).tolist() == pytest.approx(
        2 * errors[1:], rel=0.04
    )


@pytest.fixture(scope="module")
def greedy_events(tmp_path_factory):
    run = mtsim.run("greedy", 4000, 4, seed=2, jobs=1, out=tmp_path_factory.mktemp("greedy"))
    stored = StoredRun(run.path)
    files, columns = stored.files("turns", stored.chunks), columns_for(run.rules)
    return read_arrays(files, stored.manifest, *columns), read_hands(stored, stored.chunks)


def coverage(turns, hands, truth):
    """Over runs of 40 games, and over the words."""
    moments = sum_turns(turns, hands, mtsim.Rules()).moments.sum(axis=1)
    held = []
    for games in np.split(moments, 100):
        regression = Regression(1 + len(WORD_NAMES), 1)
        regression.add(games)
        estimates = map(regression.fit(0, scale=3).estimate, range(len(WORD_NAMES)))
        held += [low <= true <= high for (_, low, high), true in zip(estimates, truth, strict=True)]
    return np.mean(held)


def test_intervals_cover_the_measured_values_95_times_in_100(greedy_events):
    assert 0.925 < coverage(*greedy_events, MEASURED) < 0.975


def test_intervals_cover_zero_when_the_deal_settles_the_score(greedy_events):
    """Those dealt a word are less likely to draw it, so a plain regression would find an effect."""
    turns, hands = greedy_events
    score = 10 * hands.dealt[..., WORD_NAMES.index("wild")].astype(np.int32)
    settled = dataclasses.replace(hands, score=score)
    assert 0.925 < coverage(turns, settled, [0] * len(WORD_NAMES)) < 0.975


def test_a_sample_is_the_first_games(mixed, tmp_path):
    first, fields = play(tmp_path, 110).word_values().query("word != 'derail'"), ["value", *FIELDS]
    sample = effects_in_sample(StoredRun(mixed.path), 110)
    assert sample[fields].equals(first[fields].reset_index(drop=True))


def test_it_needs_the_turn_log(tmp_path):
    values = play(tmp_path, 120, "rounds").word_values()
    assert values["value"].notna().any() and values[FIELDS].isna().all(axis=None)


@pytest.mark.parametrize(
    "switches",
    [
        AWKWARD,
        {"partners": True, "target_score": 150, "engine": "placed"},
        {"rounds": 100, "max_pip": 18},  # several row groups
        {
            "words.new": {
                "count": 3,
                "points": 9,
                "aim": "side",
                "effects": "everyone gives, next skips 2",
            }
        },
    ],
)
def test_stored_sums_are_those_of_the_turns(tmp_path, monkeypatch, switches):
    run = mtsim.run(["greedy", "random"], 90, 4, seed=3, jobs=1, set=switches, out=tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("mtsim.analysis.words.turns.sum_turns", lambda *given: 1 / 0)
        stored = run.word_values()
    monkeypatch.setattr("mtsim.analysis.words.values.STORED_AS", "another name")
    assert stored["drawn"].notna().sum() >= 15
    assert stored.equals(mtsim.load(tmp_path).word_values())


def test_a_new_turn_log_is_valued_without_the_compiler(mixed):
    code = f"mtsim.load({str(mixed.path)!r}).word_values(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", f"import mtsim, sys; {code}"]).returncode == 0

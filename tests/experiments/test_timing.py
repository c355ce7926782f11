import copy
import functools
import json
import threading
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mtsim
from mtsim import CompiledStrategy, Kind, Strategy, Word
from mtsim.experiments.timing import forks
from mtsim.experiments.timing.forks import TALLY_SHAPE
from mtsim.experiments.timing.table import MIN_GAMES, TimingTable, timing_advice
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import WORD_NAMES
from mtsim.store.studies import load_study

KEYS = ["strategy", "word", "stage", "target"]
SHORT = {"rounds": 2}


class Orderly(CompiledStrategy):
    """It plays words last. No two moves tie, so `pick` below plays exactly as it does."""

    def score(self, view, move):
        score = -1024 * abs(move.tile) + max(move.gave, 0)
        for field in (move.train, move.far, move.target, move.direction):
            score = score * 32 + max(field, -1)
        return score


order_of = functools.cache(functools.partial(Orderly().score, None))


def pick(moves):
    return max(moves, key=order_of)


class SlowOrderly(Strategy):
    def choose(self, view, moves):
        return pick(moves)


def margin_after(game, move):
    twin, seat, ended = game.copy(), game.seat, len(game.rounds)
    twin.play(move)
    while len(twin.rounds) == ended:
        twin.play(pick(twin.moves))
    scores = twin.rounds[-1].scores
    return (sum(scores) - scores[seat]) / (len(scores) - 1) - scores[seat]


def targets_in(view):
    order = list(range(1, view.players))[:: view.direction]
    return {
        "next": view.next_player or order[0],
        "fewest": min(order, key=lambda seat: view.hand_sizes[seat]),
        "leader": min(order, key=lambda seat: view.scores[seat]),
    }


def plain_gains(game):
    """The method as docs/methods.md states it, for the position that `game` is in."""
    view = game.view()
    smallest = min(view.hand_sizes)
    stage = "early" if smallest >= 6 else "middle" if smallest >= 3 else "late"
    for word in Word:
        using = [move for move in game.moves if move.tile == word]
        keeping = [move for move in game.moves if word not in (move.tile, move.gave)]
        if using and keeping:
            aimed = {
                name: [move for move in using if move.target == seat]
                for name, seat in targets_in(view).items()
            }
            kept = margin_after(game, pick(keeping))
            for name, moves in ({"chosen": using} | (aimed if all(aimed.values()) else {})).items():
                yield (str(word), stage, name), margin_after(game, pick(moves)) - kept


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("timing") / "study"
    return mtsim.timing(["greedy", "random"], 300, 4, 5, jobs=1, out=out)


@pytest.mark.parametrize("must_play", [True, False])
def test_every_fork_matches_a_plain_version_on_game(here, monkeypatch, must_play):
    forks.play_compiled_round.load()  # first, or the change below would reach the disk cache
    monkeypatch.setattr(forks, "SAMPLING", (1, 1, 1))
    monkeypatch.setattr("mtsim.experiments.timing.table.MIN_GAMES", 1)
    rules = {"rounds": 2, "max_pip": 8, "hand_size": 6, "must_play_words": must_play}
    results = mtsim.timing([SlowOrderly], 2, 4, 11, jobs=1, set=rules)
    expected = defaultdict(list)
    for number in range(2):
        game = mtsim.Game(4, 11, set=rules, number=number)
        while not game.over:
            for cell, gain in plain_gains(game):
                expected[cell].append(gain)
            game.play(pick(game.moves))
    found = results[(results.stage != "any") & (results.positions > 0)].set_index(KEYS[1:])
    assert len(expected) > 40
    assert found.positions.to_dict() == {cell: len(gains) for cell, gains in expected.items()}
    means = {cell: np.mean(gains) for cell, gains in expected.items()}
    assert found.gain.to_dict() == pytest.approx(means)


def test_compiled_python_and_mixed_tables_agree(here, monkeypatch):
    monkeypatch.setattr("mtsim.experiments.timing.table.MIN_GAMES", 1)

    def figures(*strategies):
        results = mtsim.timing(list(strategies), 25, 3, 2, jobs=1, set=SHORT)
        return results.groupby(KEYS[1:]).positions.sum(), results.drop(columns="strategy")

    counts, compiled = figures(Orderly)
    assert compiled.gain.count()
    pd.testing.assert_frame_equal(figures(SlowOrderly)[1], compiled)
    pd.testing.assert_series_equal(figures(SlowOrderly, Orderly)[0], counts)


def test_the_real_game_and_its_strategies_are_untouched(here):
    ends = []

    class Diarist(Strategy):
        def on_round_start(self, view):
            self.rng, self.first_view, self.diary = view.rng, view, []

        def choose(self, view, moves):
            self.diary.append(len(view.history))
            return moves[(self.rng.integers(100) + len(self.diary)) % len(moves)]

        def on_round_end(self, view):
            ends.append((view.scores, view.history, copy.copy(self.diary)))

    mtsim.run([Diarist, "greedy"], 4, 3, 7, jobs=1, set=SHORT, log="games")
    plain, ends[:] = ends[:], []
    results = mtsim.timing([Diarist, "greedy"], 4, 3, 7, jobs=1, set=SHORT)
    assert results.positions.sum() > 0
    assert len(plain) == 16
    assert ends == plain


def test_a_costly_word_is_worth_playing_late(here):
    results = mtsim.timing("random", 1500, 4, 1, jobs=1, set={"points.reverse": 1000})
    late = results[(results.stage == "late") & (results.target == "chosen")].set_index("word")
    assert late.low["reverse"] > late.high.drop("reverse").max()


def test_results_do_not_depend_on_jobs(study, here):
    again = mtsim.timing(["greedy", "random"], 300, 4, 5, jobs=2)
    pd.testing.assert_frame_equal(again, study, check_exact=True)


def test_rows_and_storage(study):
    assert list(study.columns[:8]) == [*KEYS, "positions", "gain", "low", "high"]
    assert set(study[study.target == "leader"].word) == {"skip", "draw", "trade", "twist"}
    positions = study.pivot(index=["strategy", "word", "target"], columns="stage").positions
    assert (positions["any"] == positions.early + positions.middle + positions.late).all()
    stored = load_study(Path(study.attrs["path"]))
    assert (stored.kind, stored.games, stored.seed) == ("timing", 300, 5)
    assert timing_advice(stored.results) == timing_advice(study)


def test_thin_cells_and_missing_words_get_no_number(here):
    results = mtsim.timing("greedy", MIN_GAMES - 1, 4, 1, jobs=1, set={"count.twist": 0})
    assert results.positions.sum() > 0
    assert results[["gain", "low", "high", "edge"]].isna().all(axis=None)
    assert "twist" not in set(results.word)
    assert all("too few positions" in each for each in timing_advice(results)["greedy"])


def test_bad_input_is_refused_before_playing(study, here):
    with pytest.raises(mtsim.InputError, match="no word dominoes"):
        mtsim.timing("greedy", rules="classic")
    with pytest.raises(mtsim.InputError, match="never overwrites"):
        mtsim.timing("greedy", "1B", out=study.attrs["path"])
    with pytest.raises(mtsim.InputError, match="Cannot"):
        mtsim.timing("greedy", "1B", out=Path(study.attrs["path"], "study.json", "below"))
    assert not list(here.iterdir())


def test_a_strategy_that_cannot_be_copied_is_named(here):
    class Locked(SlowOrderly):
        def on_round_start(self, view):
            self.lock = threading.Lock()

    with pytest.raises(mtsim.StrategyError, match=r"(?s)'Locked' failed.*__deepcopy__"):
        mtsim.timing([Locked, "greedy"], 5, 4, 1, jobs=1)


def test_a_fault_in_a_fork_is_explained(here):
    class Fussy(Strategy):
        def choose(self, view, moves):
            if Word.REVERSE in view.hand and view.open_double == mtsim.NONE and view.lengths[0]:
                return next(move for move in moves if move.kind == Kind.REVERSE)
            return moves[0]

    with pytest.raises(mtsim.StrategyError, match=r"(?s)'Fussy' failed.*just some of its legal"):
        mtsim.timing([Fussy, "greedy"], 50, 4, 1, jobs=1)


def planted(rng, games, gains):
    """A table whose true gains, by stage and target, are `gains`. One game's noise is shared."""
    shape = (games, 2, *TALLY_SHAPE[1:])
    positions = np.repeat(rng.poisson(2, (*shape[:-1], 1)), shape[-1], axis=-1)
    noise = rng.normal(0, 8, (games, 1, shape[2], 1, 1)) + rng.normal(0, 4, shape)
    table = TimingTable(
        ["a", "a"], Rules({"count.all": 0, "count.skip": 2, "count.draw": 2}), players=2
    )
    table.add(np.tile([0, 1], (games, 1)), positions, np.rint(positions * (noise + gains)))
    return table.frame()


def test_intervals_cover_and_advice_is_rarely_false():
    rng = np.random.default_rng(0)
    tables = [planted(rng, 60, 0) for _ in range(200)]
    rows = pd.concat(tables)
    assert 0.93 < ((rows.low < 0) & (rows.high > 0)).mean() < 0.97
    edges = rows.dropna(subset="edge")
    assert 0.93 < ((edges.edge_low < 0) & (edges.edge_high > 0)).mean() < 0.97
    texts = [" ".join(timing_advice(table)["a"]).lower() for table in tables]
    claims = [any(claim in text for claim in ("play it", "keep it", "points (")) for text in texts]
    assert np.mean(claims) < 0.1  # 5% and its sampling error; uncorrected, most would


def test_planted_gains_become_advice():
    gains = np.array([[-6, 0, 0, 0], [0, 0, 0, 0], [6, 0, 3, 0]])
    results = planted(np.random.default_rng(1), 500, gains)
    skip = timing_advice(results)["a"][0]
    when = "Skip: late, play it; early, keep it; mid-round, too few games to say."
    assert skip.startswith(f"{when} Late")
    assert "aim at the opponent with fewest tiles" in skip
    # Stages that are sampled less often count for more: 24, 8 and 1 choices each.
    overall = results.iloc[0]
    assert overall.low < (-6 * 24 + 6 * 1) / 33 < overall.high < 0


def test_the_command_prints_advice_or_data(cli, here):
    arguments = ["timing", "greedy", "--games", 60, "--seed", 1, "--jobs", 1]
    text = cli(*arguments).stdout
    assert all(f"\n{word.title()}: " in text for word in WORD_NAMES)
    done = cli(*arguments, "--format", "json", "--out", "kept")
    assert len(json.loads(done.stdout)) == 4 * 16 + 3 * 4
    assert "kept" in done.stderr
    assert load_study(here / "kept").command.endswith("--games 60 --players 4 --seed 1")


def test_a_strategy_that_is_refused_leaves_no_folder(here):
    class Stateful(mtsim.CompiledStrategy):
        def __init__(self):
            pass

        def score(self, view, move):
            return 0

    with pytest.raises(mtsim.InputError, match="keeps no state"):
        mtsim.timing(Stateful, 1, out="study")
    assert not any(here.iterdir())

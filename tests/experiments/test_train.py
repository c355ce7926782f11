import signal
from pathlib import Path

import numpy as np
import pytest
from scipy import special

import mtsim
from harness import posix_only
from mtsim.bots._expert.learner import FIXED_POINT
from mtsim.bots._expert.records import CUES, INPUTS, OUTPUTS
from mtsim.bots.expert import Expert
from mtsim.experiments.train import fitting, self_play
from mtsim.experiments.train.train import _batches
from mtsim.experiments.train.variety import varied_table
from mtsim.game.config import read_config
from mtsim.store.writer import locked


def test_gradients_are_on_average_those_of_the_errors_and_of_their_difference():
    luck = np.random.default_rng(0)
    layers = {name: each.astype(float) for name, each in fitting.random_layers(luck).items()}
    pair, targets = luck.integers(FIXED_POINT, size=(2, INPUTS)), luck.random((2, OUTPUTS))
    chances, shared = np.array([0.7, 0.3]), fitting._SHARED_ERROR
    others = np.tile(chances[::-1, None], OUTPUTS)
    weights = 2 * chances[:, None] * self_play._EMPHASIS
    either = self_play.Examples(np.stack([pair, pair[::-1]]), targets, weights, others)

    def loss(change):
        at = {name: layer + change.get(name, 0) for name, layer in layers.items()}
        first = np.maximum(pair / FIXED_POINT @ at["first"], 0)
        second = np.maximum(first @ at["second"] + at["second_bias"], 0)
        errors = second @ at["last"] + at["last_bias"] - targets
        apart = chances.prod() * (errors[0] - errors[1]) ** 2
        return self_play._EMPHASIS @ (shared * chances @ errors**2 + (1 - shared) * apart) / 2

    for name, gradient in fitting.gradients(layers, either).items():
        step = luck.normal(0, 1e-7, gradient.shape)
        slope = (loss({name: step}) - loss({name: -step})) / 2
        assert (gradient * step).sum() == pytest.approx(slope, rel=1e-4)


def test_the_shortlists_gradients_match_finite_differences():
    luck = np.random.default_rng(0)
    layers = {name: each.astype(float) for name, each in fitting.random_layers(luck).items()}
    surveys = self_play.Surveys(luck.random((12, CUES)), luck.random(12), np.arange(12) % 4 == 0)
    wanted = special.softmax(surveys.values.reshape(3, 4) / fitting._CLOSE_POINTS, axis=1)

    def loss(change):
        at = {name: layer + change.get(name, 0) for name, layer in layers.items()}
        guesses = np.maximum(surveys.cues @ at["cue_first"] + at["cue_bias"], 0) @ at["cue_last"]
        return -(wanted * special.log_softmax(guesses.reshape(3, 4), axis=1)).sum(axis=1).mean()

    for name, gradient in fitting.cue_gradients(layers, surveys).items():
        step = luck.normal(0, 1e-7, gradient.shape)
        slope = (loss({name: step}) - loss({name: -step})) / 2
        assert (gradient * step).sum() == pytest.approx(slope, rel=1e-4)


def test_targets_are_lambda_returns_that_stop_at_a_rounds_end():
    outputs, outcomes = np.zeros((4, OUTPUTS)), np.zeros((4, self_play._NOWHERE + 1))
    outputs[:, 0], outcomes[:, 0] = [9, 9, 2, 4], [8, -3, 8, 8]
    made = self_play._Made(np.zeros((4, 3)), outputs, outputs)
    targets = self_play._targets(made, outcomes, np.array([5, 1, 5, 5]))
    assert targets[:, 0].tolist() == [(2 + 6) / 2, -3, (4 + 8) / 2, 8]
    assert targets[:, -1].tolist() == [1, 12, 6, 4]


@pytest.mark.slow
def test_the_move_passed_over_had_the_chance_that_is_noted():
    """Else an example's contrast would lean to one of the two moves."""
    table = self_play.SelfPlay(Expert.model, [], 1)
    games, _ = table.play(self_play.BatchSpec(mtsim.Rules(), 4, True, 0, 20))
    chances = np.concatenate([game.contrasts[:, 0] for game in games])
    drawn = chances[(chances > 0) & (chances != 0.5)]
    lesser = np.minimum(drawn, 1 - drawn)
    assert len(drawn) > 3000
    assert np.mean(drawn > 0.5) == pytest.approx(lesser.mean(), abs=0.025)


def test_varied_tables_cover_every_size_and_the_sheets_variations():
    luck = np.random.default_rng(0)
    tables = [varied_table(mtsim.Rules(), 4, luck) for _ in range(300)]
    assert {players for _, players in tables} == set(range(2, 9))
    for key in ("max_pip", "points.wild", "count.skip", "first_turn", "partners", "draws"):
        assert len({rules[key] for rules, _ in tables}) > 1
    invented = [word for rules, _ in tables for word in list(rules.words.values())[7:]]
    assert {effect.verb for word in invented for effect in word.effects} == set(mtsim.Verb)


@pytest.mark.slow
def test_a_released_model_trains_on_and_stays_strong(here):
    released = Path(__file__).parents[2] / "reports" / "earlier-expert.npz"
    curve = mtsim.train("a.npz", "planner", games=300, seed=1, from_=released)
    run = mtsim.run([curve.strategy[0], *["planner"] * 3], 300, seed=9, jobs=1, log="games")
    assert run.win_rates().low.max() > 0.4


@pytest.mark.slow
def test_it_learns_from_nothing_and_the_printed_strategy_plays(cli):
    done = cli(
        "train", "--out", "a.npz", "--fresh", "--against", "greedy", "--games", 900, "--seed", 1
    )
    assert done.stdout == "expert,model=a.npz\n"
    assert "900 games: margin" in done.stderr
    run = mtsim.run([done.stdout.strip(), *["greedy"] * 3], 100, seed=9, jobs=1, log="games")
    assert run.win_rates().low.max() > 0.6


@pytest.mark.slow
def test_a_seed_gives_the_same_curve_whatever_the_jobs(here):
    one, two = (
        mtsim.train(f"{jobs}.npz", games=60, seed=1, jobs=jobs, set={"rounds": 2}, variety=0.5)
        for jobs in (1, 2)
    )
    assert one.games.iloc[-1] == 60
    assert one.drop(columns="strategy").equals(two.drop(columns="strategy"))


@pytest.mark.slow
def test_the_curve_names_the_model_that_it_is_tested_against(here, capsys):
    np.savez("weak.npz", **fitting.random_layers(np.random.default_rng(0)))
    mtsim.train("a.npz", games=1, seed=1, jobs=1, from_="weak.npz", set={"rounds": 1})
    assert "20 games against expert,model=weak.npz," in capsys.readouterr().err


@posix_only
@pytest.mark.slow
def test_ctrl_c_keeps_the_best_so_far(start):
    training = start("train", "--out", "a.npz", "--games", "5k", "--seed", "1", "--jobs", "1")
    training.wait_for(Path("a.npz").exists)
    training.signal_all(signal.SIGINT)
    assert training.finish() == 130
    assert "a.npz has the model that tested best" in training.messages
    assert mtsim.Weights("a.npz").first.shape[0] == INPUTS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "taken.npz"}, "taken.npz exists"),
        ({"out": "a,b.npz"}, "comma"),
        ({"from_": "taken.npz"}, "taken.npz is damaged"),
        ({"from_": "taken.npz", "fresh": True}, "Drop one"),
        ({"against": ["planner", "greedy"], "players": 2}, "has 1 opponent"),
        ({"self_play": 2}, "self_play must be"),
        ({"games": 0}, "games must be"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(here, options, message):
    Path("taken.npz").write_text("mine")
    with pytest.raises(mtsim.InputError, match=message):
        mtsim.train(**{"out": "a.npz"} | options)
    assert [path.read_text() for path in here.iterdir()] == ["mine"]


def test_a_second_training_into_one_file_is_refused(here):
    with locked(here / "same.npz"), pytest.raises(mtsim.RunError, match="Another process"):
        mtsim.train("same.npz", games=2, jobs=1)
    assert not (here / "same.npz").exists()


def test_a_field_is_met_only_at_its_own_table():
    table = read_config("greedy", 4, 1, "deluxe", None)
    batches = list(_batches(table, 400, 0, 0.5, np.random.default_rng(1)))
    against = [batch for batch in batches if not batch.is_self_play]
    assert 80 < len(against) < 120
    assert {(batch.rules, batch.players) for batch in against} == {(table.rules, 4)}

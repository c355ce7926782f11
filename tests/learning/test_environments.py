"""`rl.env` and `rl.solo_env`."""

import copy
import pickle

import numpy as np
import polars as pl
import pytest
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import mtsim
from mtsim import IllegalMove, InputError, StrategyError, rl

SHORT = {"rounds": 3}
TABLES = [
    (4, "deluxe", None),
    (2, "classic", SHORT),
    (8, "deluxe", {"max_pip": 18, "count.all": 8, "mexican_opens": "never", "rounds": 1}),
    (2, "deluxe", {"hand_size": 1, "rounds": 1}),  # many of its games have no choice
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("players", "rules", "switches"), TABLES)
def test_pettingzoos_own_tests_pass(players, rules, switches):
    api_test(rl.env(players, rules, switches), num_cycles=200)
    seed_test(lambda: rl.env(players, rules, switches), num_cycles=20)


def test_pettingzoos_render_test_passes():
    render_test(rl.env)


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize(("players", "rules", "switches"), TABLES)
def test_gymnasiums_own_checks_pass(players, rules, switches):
    check_env(rl.solo_env(["greedy"] * (players - 1), rules, switches, render_mode="ansi"))


def test_an_action_is_sampled_as_discrete_would():
    ours, theirs, luck = rl.env().action_space("player_0"), Discrete(3289), np.random.default_rng(0)
    assert ours == theirs
    ours.seed(1)
    theirs.seed(1)
    for share in (0, 0.001, 0.01, 0.5, 1):
        mask = (luck.random(3289) < share).astype(np.int8)
        assert (ours.sample(mask), ours.sample()) == (theirs.sample(mask), theirs.sample())
    with pytest.raises(AssertionError, match="0 or 1"):
        ours.sample(2 * mask)


def lowest(mask):
    return int(np.flatnonzero(mask)[0])


class Lowest(mtsim.Strategy):
    def choose(self, view, moves):
        return min(moves, key=rl.action_of)


class Counting(mtsim.Strategy):
    """Its play depends on its hooks, its own state and its random numbers."""

    calls = 0

    def on_round_start(self, view):
        self.calls += 1

    on_round_end = on_round_start

    def choose(self, view, moves):
        return moves[(self.calls + view.rng.integers(2)) % len(moves)]


def margin_of(scores, seat):
    return (sum(scores) - scores[seat]) / (len(scores) - 1) - scores[seat]


def test_every_seat_plays_the_games_of_a_run(here):
    run, env = mtsim.run(Lowest, 2, 3, 7, set=SHORT, jobs=1), rl.env(3, set=SHORT)
    for game, seed in enumerate([7, None]):
        env.reset(seed=seed)
        rows = run.decisions.filter(game=game).collect().iter_rows(named=True)
        results = run.games.filter(game=game).collect()
        earned = dict.fromkeys(env.agents, 0)
        for agent in env.agent_iter():
            seen, reward, is_over, _, info = env.last()
            earned[agent] += reward
            seat = env.possible_agents.index(agent)
            if is_over:
                assert info == results.select("score", "win").row(seat, named=True)
                assert earned[agent] == pytest.approx(margin_of(results["score"], seat))
            else:
                row = next(rows)
                assert (seat, seen["observation"].tolist()) == (row["seat"], row["observation"])
                assert np.flatnonzero(seen["action_mask"]).tolist() == sorted(row["legal"])
            env.step(None if is_over else lowest(seen["action_mask"]))
        assert next(rows, None) is None


def test_one_seat_plays_the_games_of_a_run(here):
    against = ["greedy", Counting]
    run = mtsim.run([Lowest, *against], 3, seed=7, set=SHORT, jobs=1)
    env = pickle.loads(pickle.dumps(rl.solo_env(against, set=SHORT)))
    for game, seed in enumerate([7, None, None]):
        (seen, info), earned, is_over = env.reset(seed=seed), 0, False
        rows = run.decisions.filter(game=game, strategy="Lowest").collect()
        for row in rows.iter_rows(named=True):
            assert not is_over
            assert seen.tolist() == row["observation"] == rl.observe(env.view()).tolist()
            assert list(map(rl.action_of, env.moves)) == row["legal"]
            assert (env.action_masks() == info["action_mask"]).all()
            seen, reward, is_over, _, info = env.step(lowest(info["action_mask"]))
            earned += reward
        results = run.games.filter(game=game).collect()
        mine = results.row(by_predicate=pl.col("strategy") == "Lowest", named=True)
        assert (is_over, info["score"], info["win"]) == (True, mine["score"], mine["win"])
        assert earned == pytest.approx(margin_of(results["score"], mine["seat"]))


def test_a_waiting_agent_sees_its_own_hand_and_has_no_move():
    env, game = rl.env(), mtsim.Game(seed=5)
    env.reset(seed=5)
    while len(game.moves) == 1:
        game.play(game.moves[0])
    for seat, agent in enumerate(env.agents):
        seen = env.observe(agent)
        assert (seen["observation"] == rl.observe(game.view(seat))).all()
        assert seen["action_mask"].any() == (seat == game.seat)


NO_ACTIONS = [-1, 3289]


def test_an_illegal_action_raises_and_changes_nothing():
    env = rl.env()
    env.reset(seed=1)
    agent, before = env.agent_selection, env.last()[0]
    legal = lowest(before["action_mask"])
    for action in [lowest(1 - before["action_mask"]), legal - 3289, *NO_ACTIONS]:
        with pytest.raises(IllegalMove, match="Legal actions include"):
            env.step(action)
    assert env.agent_selection == agent
    assert (env.last()[0]["observation"] == before["observation"]).all()
    env.step(legal)
    assert (env.observe(agent)["observation"] != before["observation"]).any()


def test_alone_an_illegal_action_forfeits_the_game():
    env = rl.solo_env(["greedy"], set=SHORT)
    for action in [lowest(1 - env.reset(seed=1)[1]["action_mask"]), *NO_ACTIONS]:
        before, _ = env.reset(seed=1)
        after, reward, is_over, _, info = env.step(action)
        assert (after == before).all()
        assert (reward, is_over, info["win"]) == (-3 * (1092 + 500), True, 0)
        assert "is not legal here" in info["illegal_action"]
        with pytest.raises(InputError, match="reset"):
            env.step(0)


def test_an_opponent_that_fails_is_named():
    class Broken(mtsim.Strategy):
        def on_round_start(self, view):
            raise KeyError("oops")

        choose = Lowest.choose

    with pytest.raises(StrategyError, match=r"(?s)'Broken' failed in game 0, round 1.*oops"):
        rl.solo_env([Broken]).reset(seed=1)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda: rl.env(9), "players must be"),
        (lambda: rl.env(set={"count.wlid": 1}), "count.wild"),
        (lambda: rl.env(render_mode="film"), "ansi"),
        (lambda: rl.env().step(0), "reset"),
        (lambda: rl.env().reset(seed=-1), "seed must be"),
        (lambda: rl.solo_env([]), "1 to 7 opponents"),
        (lambda: rl.solo_env(["greedy"] * 8), "1 to 7 opponents"),
        (lambda: rl.solo_env(["gredy"]), "greedy"),
        (lambda: rl.solo_env("greedy").step(0), "reset"),
    ],
)
def test_misuse_is_explained(misuse, advice):
    with pytest.raises(InputError, match=advice):
        misuse()


@pytest.mark.parametrize(
    "wrap", [float, np.float32, lambda n: [n], lambda n: np.array([n]), lambda n: np.array([[n]])]
)
def test_a_legal_action_is_played_however_it_is_wrapped(wrap):
    env = rl.solo_env(["greedy"] * 3)
    legal = lowest(env.reset(seed=1)[1]["action_mask"])
    expected = env.step(legal)[0]
    env.reset(seed=1)
    observation, _, is_over, _, _ = env.step(wrap(legal))
    assert not is_over and (observation == expected).all()


@pytest.mark.parametrize(
    "action", [1.5, True, None, "pass", "83", [1, 2], np.nan, np.zeros(3289), []]
)
def test_what_is_no_whole_number_is_a_type_error_and_forfeits_nothing(action):
    env = rl.solo_env(["greedy"] * 3)
    legal = lowest(env.reset(seed=1)[1]["action_mask"])
    with pytest.raises(TypeError, match="one whole number"):
        env.step(action)
    assert not env.step(legal)[2]


def test_the_generator_decides_the_games_as_in_gymnasium():
    def first_two(seed):
        env = rl.solo_env(["greedy"])
        env.reset()
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0].tolist() for _ in range(2)]

    assert first_two(5) == first_two(5) != first_two(6)
    env = rl.solo_env(["greedy"])
    first = env.reset()[0]
    assert (env.reset(seed=env.np_random_seed)[0] == first).all()


@pytest.mark.parametrize("flags", ["truncations", "terminations"])
@pytest.mark.parametrize("agent", ["player_0", "player_2"])
def test_an_agent_that_is_stopped_retires_and_so_do_the_rest(flags, agent):
    env = rl.env()
    env.reset(seed=1)
    getattr(env, flags)[agent] = True
    for _ in env.agent_iter(40):
        seen, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else lowest(seen["action_mask"]))
    assert not env.agents


class Moody(Lowest):
    asked = 0

    def choose(self, view, moves):
        self.asked += 1
        return moves[(self.asked + view.rng.integers(2)) % len(moves)]


def test_a_deep_copy_goes_on_from_there():
    def play_on(env, steps):
        found = []
        while len(found) < steps and not (found and found[-1][2]):
            observation, reward, is_over, _, info = env.step(lowest(env.action_masks()))
            found.append((observation.tolist(), reward, is_over, info.get("score")))
        return found

    env = rl.solo_env(["random", Moody], set=SHORT)
    env.reset(seed=1)
    play_on(env, 5)
    twin = copy.deepcopy(env)
    assert play_on(twin, 999) == play_on(env, 999)
    assert (twin.reset()[0] == env.reset()[0]).all()

    table = rl.env(set=SHORT)
    table.reset(seed=1)
    table.step(lowest(table.last()[0]["action_mask"]))
    assert copy.deepcopy(table).moves == table.moves

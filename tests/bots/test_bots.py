"""Each built-in does what its docstring says, and the ladder is in order."""

import random

import numpy as np
import pytest

import mtsim
from hosting import play
from mtsim import Kind, Word, tile
from mtsim.bots.blocker import Blocker
from mtsim.bots.expert import Expert
from mtsim.bots.hoarder import Hoarder
from mtsim.bots.planner import Planner
from mtsim.bots.search import Search
from mtsim.game.config import read_config
from mtsim.rules.tiles import numbered_tiles
from mtsim.strategy.parameters import parameter_types
from mtsim.testing import position

TRAINS = {0: "12-9", 1: "12-7", 2: "12-3"}
BIG_HANDS = ["0-0 1-0 2-0 3-0 4-0 5-0 6-0", "1-1 2-1 3-1 4-1 5-1 6-1 8-1"]


def choice(strategy, hand, others=BIG_HANDS, trains=TRAINS, **table):
    game = position([hand, *others], trains, **table)
    return strategy.choose(game.view(), game.moves)


def win_rate(strategy, opponent, games):
    run = mtsim.run([strategy, *[opponent] * 3], games, seed=3, jobs=1, log="games")
    return run.win_rates().set_index("strategy").loc[strategy]


@pytest.mark.parametrize(
    ("strategy", "opponent", "games", "floor"),
    [
        ("planner", "greedy", 10_000, 0.85),
        ("hoarder", "greedy", 1_000, 0.5),
        ("blocker", "greedy", 1_000, 0.4),
        ("expert", "planner", 1_000, 0.45),
    ],
)
def test_the_ladder(here, strategy, opponent, games, floor):
    assert win_rate(strategy, opponent, games).low > floor


def test_planner_starts_its_longest_chain_and_not_its_heaviest_tile():
    assert choice(Planner(), "11-9 9-2 4-2 6-4").tile == tile(9, 2)


def test_planner_sheds_elsewhere_what_its_chain_does_not_need():
    move = choice(Planner(), "9-7 7-5 5-4 4-2 12-10")
    assert (move.tile, move.train) == (tile(12, 10), mtsim.MEXICAN)


def test_planner_keeps_its_wild_until_its_chain_runs_out_and_then_opens_another():
    assert choice(Planner(), "9-2 4-2 wild").kind == Kind.PLACE
    move = choice(Planner(), "11-10 10-8 8-6 wild")
    assert (move.train, move.far in (11, 6)) == (0, True)


def test_planner_gets_rid_of_a_word_when_an_opponent_is_nearly_out():
    hand = "9-2 4-2 6-4 skip"
    assert choice(Planner(), hand).kind == Kind.PLACE
    assert choice(Planner(), hand, ["0-0", BIG_HANDS[1]]).kind == Kind.SKIP


def test_blocker_leaves_an_opponent_a_number_that_has_run_out():
    sixes = " ".join(f"6-{other}" for other in (6, 5, 4, 3, 2, 1, 0, 8, 10, 11, 12))
    move = choice(
        Blocker(follow=0),
        f"8-7 7-6 {sixes}",
        ["0-0 1-0 2-0 3-0 4-0 5-0", "1-1"],
        {0: "12-9", 1: "12-7"},
        markers=[1],
        boneyard="8-8 8-1 8-2",
        set={"start_others": False},
    )
    assert (move.train, move.far) == (1, 6)


def test_hoarder_keeps_a_word_until_the_alarm_and_then_hits_the_leader():
    assert choice(Hoarder(), "9-2 4-2 draw").kind == Kind.PLACE
    move = choice(Hoarder(), "9-2 4-2 draw", [BIG_HANDS[0], "1-1 2-1"])
    assert (move.tile, move.target) == (Word.DRAW, 2)


def test_search_sees_that_a_double_first_goes_out():
    assert choice(Search(rollouts=200), "9-9 11-9").tile == tile(9, 9)


def test_rollouts_overrule_a_wrong_hunch():
    game = position(["9-9 11-9", *BIG_HANDS], TRAINS)
    best = [move.tile for move in game.moves].index(tile(9, 9))
    priors = 0.1 * (np.arange(2) != best)
    race = game.view(), game.moves, [1 - best, best], priors, priors
    assert Search(rollouts=0).race(*race) == 1 - best
    assert Search(rollouts=400).race(*race) == best


def test_the_race_weighs_hunch_and_rollouts_as_bayes_would():
    """A prior of 1 +- 2, and 40 differences of mean 3 and variance 160, so also +- 2."""
    totals, squares = np.array([120.0, 0.0]), np.full((2, 2), 40 * (160 + 3**2))
    lead = Search(doubt=2).lead(0, 1, np.array([1.0, 0.0]), totals, squares, 40)
    assert lead == pytest.approx(2 / 2**0.5)


def test_a_rollout_ends_in_the_rounds_margin_or_in_experts_best_value():
    over = position(["9-4", "6-0", "5-3"], TRAINS).view().sample()
    over = over.after(over.moves[0])
    assert Search().expected_margin(over) == sum(over.points) / 2
    view = position(["9-4 9-1 4-2", *BIG_HANDS], TRAINS).view()
    best = Expert(plays_to_win=False).values(view, view.moves).max()
    assert Search(slack=100).expected_margin(view.sample()) == pytest.approx(best)


def test_search_has_room_for_the_views_of_its_longest_race():
    endless = "search,rollouts=1000000,caution=1000"
    config = read_config([endless, "greedy"], 2, 1, "deluxe", {"rounds": 1})
    assert max(play(config, 1)) > 0


@pytest.mark.parametrize("deal", range(5))
def test_hidden_tiles_never_change_what_search_chooses(deal):
    luck, tiles = random.Random(deal), [str(each) for each in numbered_tiles(11)]
    nines = [each for each in tiles if "9" in each]
    luck.shuffle(nines)
    rest, choices = [each for each in tiles if each not in nines[:4]], set()
    for _ in range(4):
        luck.shuffle(rest)
        others = [" ".join(rest[:2]), " ".join(rest[2:5])]
        # With so much doubt the rollouts alone decide, so a leak would show.
        search = Search(rollouts=32, doubt=1000)
        choices.add(choice(search, " ".join([*nines[:4], "skip"]), others, seed=1))
    assert len(choices) == 1


@pytest.mark.slow
def test_search_without_rollouts_is_expert():
    configs = [
        read_config([bot, "greedy"], 4, 1, "deluxe", {}) for bot in ("search,rollouts=0", "expert")
    ]
    assert play(configs[0], 3) == play(configs[1], 3)


def test_search_repeats_its_games_exactly():
    config = read_config(["search,rollouts=100", "greedy"], 4, 1, "deluxe", {"rounds": 2})
    assert play(config, 2) == play(config, 2)


@pytest.mark.parametrize("odd", [{"doubt": 0}, {"width": 0}, {"rollouts": -1}, {"caution": -1}])
def test_search_takes_any_value_that_a_tuner_might_try(odd):
    assert choice(Search(**{"rollouts": 16} | odd), "9-9 11-9").tile == tile(9, 9)


class _ScoresEveryMove(Planner):
    def score(self, view, move):
        return super().score(view, move)


@pytest.mark.parametrize("seed", range(4))
def test_planner_skips_only_moves_that_could_not_be_best(seed):
    """With its own weights, and with any that a tuner might try."""
    luck = random.Random(seed)
    weights = {name: luck.uniform(-40, 40) for name in parameter_types(Planner) if seed}
    switches = {"rounds": 4, "self_target": seed == 2, "double_blank": 50 * (seed == 3)}
    totals = [
        play(read_config([cls(**weights)], 4, seed, "deluxe", switches), 200)
        for cls in (Planner, _ScoresEveryMove)
    ]
    assert totals[0] == totals[1]


@pytest.mark.slow
def test_planner_does_not_throw_a_dear_word_away(here):
    class Unrepriced(Planner):
        def score(self, view, move):
            return super().score(view, move) + 150 * (move.kind == mtsim.Kind.WILD)

    options = {"games": 1500, "seed": 1, "jobs": 1, "set": {"points.wild": 200}}
    assert mtsim.compare("planner", Unrepriced, measure="margin", **options).verdict[0] == "a"


@pytest.mark.parametrize(("wild", "resumes"), [(50, True), (200, False)])
def test_an_earlier_planners_run_resumes_only_under_the_usual_penalties(
    here, monkeypatch, wild, resumes
):
    with monkeypatch.context() as patch:
        patch.setattr("mtsim.bots.planner.VERSION", 2)
        run = mtsim.run("planner", 2, seed=1, jobs=1, set={"points.wild": wild})
    if resumes:
        assert not mtsim.resume(run, 3, jobs=1).partial
    else:
        with pytest.raises(mtsim.InputError, match="play of the built-in strategy 'planner'"):
            mtsim.resume(run, 3, jobs=1)

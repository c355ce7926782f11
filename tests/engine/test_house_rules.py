"""Partners, engines, a target score and the rules on draws and doubles, with their corners."""

import random

import pytest

from mtsim import MEXICAN, NONE, Game, InputError, Rules
from mtsim.testing import position

FOUR = {0: "12-9", 1: "12-8", 2: "12-7", 3: "12-6"}
ANYWHERE = {"after_double": "anywhere", "mexican_opens": "at_once"}


def played_out(players=4, **switches):
    game, rng = Game(players, 1, set=switches), random.Random(1)
    while not game.over:
        game.play(rng.choice(game.moves))
    return game


def texts(game):
    return sorted(map(str, game.moves))


def test_a_partners_train_is_open_but_does_not_lower_an_own_train_marker():
    switches = {"partners": True, "marker_down": "own_train"}
    game = position(["7-1 8-1", "1-0", "2-0", "3-0"], FOUR, markers=[0], set=switches)
    assert texts(game) == ["7-1 on my partner's train"] and game.view().partner == 2
    game.play(game.moves[0])
    assert game.view(0).markers[0] and Game(seed=1).view().partner == -1


def test_first_turn_confines_a_player_to_their_own_train():
    game = position(
        ["7-1", "1-0", "2-0", "3-0"], {2: "12-7"}, rules="partners", set={"first_turn": "own"}
    )
    assert texts(game) == ["pass"]


@pytest.mark.parametrize(("widened", "targets"), [(False, [1, 3]), (True, [0, 1, 2, 3])])
def test_self_target_opens_a_partner_to_the_same_words(widened, targets):
    game = position(
        ["skip trade", "1-0", "2-0", "3-0"], FOUR, rules="partners", set={"self_target": widened}
    )
    assert [move.target for move in game.moves] == [*targets, 1, 3]


@pytest.mark.parametrize("players", [2, 3, 5, 7])
def test_partners_need_an_even_table_of_four_or_more(players):
    with pytest.raises(InputError, match="4, 6 or 8 players"):
        Game(players, rules="partners")


@pytest.mark.parametrize(
    ("engines", "rounds", "order"),
    [
        ("even", 5, [6, 4, 2, 0, 6]),
        ("odd", 3, [5, 3, 1]),
        ("up", 2, [0, 1]),
        ([2, 5], 3, [2, 5, 2]),
    ],
)
def test_engines_come_in_order_and_start_again(engines, rounds, order):
    game = played_out(max_pip=6, engines=engines, rounds=rounds, hand_size=3)
    assert [result.engine for result in game.rounds] == order


def test_only_listed_engines_may_open_under_highest():
    game = played_out(engine="highest", engines=[3, 9], rounds=4)
    opened = [result.engine for result in game.rounds]
    assert sorted(opened[:2]) == sorted(opened[2:]) == [3, 9]


def test_rounds_follow_the_engines_or_the_target():
    assert [Rules(each).rounds for each in ({"engines": "even"}, {"target_score": 5})] == [7, 100]


@pytest.mark.parametrize("partners", [False, True])
def test_a_game_ends_with_the_round_that_reaches_the_target(partners):
    game = played_out(target_score=200, partners=partners)

    def highest(rounds):
        totals = [sum(each.scores[seat] for each in rounds) for seat in range(4)]
        return max(totals[seat] + partners * totals[seat - 2] for seat in range(4))

    assert highest(game.rounds[:-1]) < 200 <= highest(game.rounds)


@pytest.mark.parametrize(("draws", "drawn", "is_marked"), [(2, 2, True), ("until_able", 3, False)])
def test_draws_repeat_until_the_limit_or_a_move(draws, drawn, is_marked):
    game = position(
        ["1-0", "2-0"], {0: "12-9", 1: "12-8"}, boneyard="3-0 4-0 9-5 6-0", set={"draws": draws}
    )
    while game.seat == 0:
        game.play(game.moves[0])
    assert [each.action for each in game.history].count("draw") == drawn
    assert game.view(0).markers[0] == is_marked


def test_a_further_tile_may_go_anywhere_and_doubles_are_covered_oldest_first():
    hands = ["9-9 8-8 12-1 5-0", "9-2 8-2 2-0", "9-3 8-3 3-0"]
    game = position(hands, {0: "12-9", 1: "12-8", 2: "12-7"}, markers=[1], set=ANYWHERE)
    game.play("8-8 on opponent 1's train")
    assert game.view().open_double == NONE and "pass" not in texts(game)
    game.play("9-9 on my train")
    game.play("12-1 on the Mexican train")
    assert game.view(0).open_doubles == (1, 0) and texts(game) == ["8-2 on my train"]
    game.play(game.moves[0])
    assert game.seat == 2 and texts(game) == ["9-3 on opponent 1's train"]


def test_a_double_laid_as_a_cover_takes_its_place():
    game = position(
        ["wild 8-1 12-3", "2-0"], {0: "12-9", 1: "12-8 8-8"}, open_double=1, set=ANYWHERE
    )
    game.play("Wild as 8-8 on opponent 1's train")
    assert texts(game) == ["8-1 on opponent 1's train"]


def test_no_word_follows_a_double_and_out_on_double_looks_at_the_last_tile():
    switches = ANYWHERE | {"out_on_double": False}
    game = position(["9-9 skip", "2-0"], {0: "12-9"}, set=switches)
    game.play("9-9 on my train")
    assert texts(game) == ["pass"]
    game = position(["9-9 12-1", "2-0"], {0: "12-9", 1: "12-8"}, set=switches)
    assert game.view().goes_out(game.moves[0])


def test_a_double_closes_with_its_players_turn_if_others_need_not_cover():
    game = position(["9-9 1-0", "8-2 3-0"], {0: "12-9", 1: "12-8"}, set={"others_cover": False})
    game.play("9-9 on my train")
    game.play("pass")
    assert game.view().open_double == NONE and texts(game) == ["8-2 on my train"]


def test_the_mexican_train_opens_after_a_lap():
    game = position(
        ["9-1 12-1", "8-2 12-2"], {0: "12-9", 1: "12-8"}, set={"mexican_opens": "after_lap"}
    )
    for _ in range(2):
        assert MEXICAN not in [move.train for move in game.moves]
        game.play(game.moves[0])
    assert MEXICAN in [move.train for move in game.moves]


def test_a_blank_half_counts_except_on_the_double_blank():
    view = position(["5-0 0-0", "2-1"], set={"blank_half": 25, "double_blank": 7}).view()
    assert list(map(view.points, view.hand)) == [7, 30]

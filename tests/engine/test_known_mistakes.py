"""Positions that other implementations of Mexican Train have got wrong."""

from collections import Counter

import pytest

from mtsim import NONE, Game, IllegalMove, is_word, tile
from mtsim.testing import check_invariants, position
from stepping import TWO_TRAINS, actions, finish_round, first_game, legal, play

FIVES_OPEN = {0: "12-9", 1: "12-5 5-5"}


def test_an_open_double_on_an_unmarked_train_is_my_only_move():
    game = position(["5-2 9-1", "1-0"], FIVES_OPEN, open_double=1)
    assert legal(game) == {"5-2 on opponent 1's train"}


@pytest.mark.parametrize("first_turn", ["free", "own", "chain"])
def test_i_must_cover_a_double_before_my_train_is_started(first_turn):
    switches = {"first_turn": first_turn}
    game = position(["5-2 12-1", "1-0"], {1: "12-5 5-5"}, open_double=1, set=switches)
    assert legal(game) == {"5-2 on opponent 1's train"}


@pytest.mark.parametrize(
    ("hands", "moves"),
    [
        (["9-9 9-4 3-2", "1-0"], ["9-4 on my train"]),
        (["9-9 3-2", "9-4 1-0"], ["pass", "9-4 on opponent 1's train"]),
        (["9-9 3-2", "1-0"], ["pass", "pass", "9-1 on opponent 1's train"]),
        (["9-9 wild 3-2", "1-0"], ["Wild as 9-4 on my train"]),
    ],
    ids=["by its player", "by another", "with a tile just drawn", "with a Wild"],
)
def test_a_covered_double_is_closed(hands, moves):
    game = play(position(hands, TWO_TRAINS, boneyard="9-1"), "9-9 on my train")
    assert game.view(0).open_double == 0
    assert play(game, *moves).view(0).open_double == NONE


@pytest.mark.parametrize("open_double", [NONE, 1], ids=["a fitting tile", "a cover"])
def test_i_cannot_pass_when_i_can_place(open_double):
    game = position(["5-2 9-1", "1-0"], FIVES_OPEN, open_double=open_double)
    assert "pass" not in legal(game)
    with pytest.raises(IllegalMove):
        game.play("pass")


def test_only_the_outer_number_counts_and_blanks_are_not_wild():
    assert legal(position(["9-3 0-0 7-0", "1-0"], {0: "12-9 9-4", 1: "12-7"})) == {"pass"}


def test_the_engine_may_be_the_boneyards_last_tile():
    game = first_game(lambda game: not game.boneyard)
    assert game.history[-2].tile == game.history[-1].tile == tile(12, 12)
    assert finish_round(game).round == 2
    check_invariants(game)


def test_play_goes_on_after_everyone_passes_with_tiles_left_to_draw():
    game = position(["3-2", "1-0"], TWO_TRAINS, markers=[0, 1], boneyard="2-0 3-0 4-0")
    play(game, *["pass"] * 4)
    assert actions(game.history)[1::2] == [(0, "mark"), (1, "mark")]
    assert not game.rounds


def test_the_last_marker_raised_may_unblock_another_player():
    game = play(position(["7-3", "1-0"], TWO_TRAINS, boneyard=""), "pass", "pass")
    assert (game.rounds, legal(game)) == ((), {"7-3 on opponent 1's train"})


def test_a_drawn_tile_on_the_mexican_train_leaves_an_own_train_marker_up():
    switches = {"marker_down": "own_train"}
    game = position(["3-2", "1-0"], TWO_TRAINS, markers=[0], boneyard="12-4", set=switches)
    assert legal(play(game, "pass")) == {"12-4 on the Mexican train"}
    assert play(game, "12-4 on the Mexican train").view(0).markers[0]


@pytest.mark.parametrize("rules", ["deluxe", "classic"])
@pytest.mark.parametrize("players", [2, 5, 8])
def test_every_numbered_tile_is_dealt_exactly_once(rules, players):
    game = Game(players, seed=players, rules=rules)
    tiles = [tile(12, 12), *game.boneyard, *(each for hand in game.hands for each in hand)]
    expected = Counter(tile(high, low) for high in range(13) for low in range(high + 1))
    assert Counter(each for each in tiles if not is_word(each)) == expected

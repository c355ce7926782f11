"""The printed rules, and the readings that close their gaps, under the `deluxe` preset.

In every position the engine is 12-12 and seat 0 is to move. Moves count seats from their player.
"""

from collections import Counter

import pytest

from mtsim import MEXICAN, NONE, Game, Kind, Word, tile
from mtsim.testing import position
from stepping import THREE_TRAINS, TWO_TRAINS, actions, finish, first_game, hunters, legal, play

# The set and the game


def test_the_set_is_double_twelve_with_two_of_each_word():
    view = Game(4, seed=1).view()
    tiles = Counter([tile(12, 12), *view.hand, *view.unseen])
    assert tiles.total() == 91 + 14
    assert [tiles[word] for word in Word] == [2] * 7


def test_thirteen_rounds_count_down_from_twelve_and_add_up():
    game = finish(Game(4, seed=1))
    assert [result.engine for result in game.rounds] == list(range(12, -1, -1))
    assert game.scores[2] == sum(result.scores[2] for result in game.rounds)


def test_each_round_starts_afresh():
    game = position(["reverse", "1-0", "2-0"], THREE_TRAINS, markers=[1], skips=[2])
    view = play(game, "Reverse").view()
    assert (view.round, view.direction, view.lengths) == (2, 1, (0, 0, 0))
    assert not any(view.markers + view.skips)


# The opening


def test_seven_tiles_each_and_the_engines_holder_opens():
    game = first_game(lambda game: not hunters(game.history) and game.seat == 2)
    assert list(map(len, game.hands)) == [7, 7, 6, 7]
    assert actions(game.history) == [(2, "open")]
    assert game.history[0].tile == tile(12, 12)


def test_players_draw_in_turn_for_a_missing_engine_and_keep_their_draws():
    game = first_game(lambda game: len(hunters(game.history)) == 6)
    assert hunters(game.history) == [0, 1, 2, 3, 0, 1]
    assert (game.seat, list(map(len, game.hands))) == (1, [9, 8, 8, 8])


def test_the_hunt_starts_one_seat_further_on_in_each_round():
    rounds = enumerate(finish(Game(4, seed=1)).rounds)
    starts = {index: hunters(each.history)[0] for index, each in rounds if hunters(each.history)}
    assert len(starts) > 4
    assert starts == {index: index % 4 for index in starts}


def test_a_wild_is_not_the_engine():
    game = first_game(lambda game: game.history[0].tile == Word.WILD)
    assert actions(game.history)[:2] == [(0, "hunt"), (1, "hunt")]


def test_the_opener_may_start_their_own_train_or_pass_but_play_no_word():
    def has_every_option(game):
        hand = game.view().hand
        return Word.WILD in hand and Word.SKIP in hand and game.view().held_fitting(12)

    moves = first_game(has_every_option).moves
    assert {move.kind for move in moves} == {Kind.PLACE, Kind.WILD, Kind.PASS}
    assert {move.train for move in moves} == {0, NONE}


def test_the_openers_pass_costs_no_draw_and_no_marker():
    game = Game(4, seed=1)
    opener, hands = game.seat, game.hands
    game.play("pass")
    assert (game.seat, game.hands) == ((opener + 1) % 4, hands)
    assert not any(game.view().markers)


# Trains


def test_play_goes_clockwise_one_tile_a_turn():
    game = play(position(["9-4 4-1", "1-0", "2-0"], THREE_TRAINS), "9-4 on my train")
    assert (game.seat, game.view(0).ends[0]) == (1, 4)


def test_an_unmarked_train_is_its_owners_alone():
    assert legal(position(["7-3", "1-0"], TWO_TRAINS)) == {"pass"}


def test_anyone_may_use_a_marked_train():
    game = position(["7-3", "1-0"], {1: "12-7"}, markers=[1])
    assert legal(game) == {"7-3 on opponent 1's train"}


def test_another_train_may_be_started_only_after_your_own():
    assert legal(position(["12-3", "1-0"])) == {"12-3 on my train"}
    assert legal(position(["12-3", "1-0"], {0: "12-9"})) == {"12-3 on opponent 1's train"}


def test_a_train_that_another_started_counts_as_started():
    game = position(["12-3 1-1", "12-4 1-0", "2-0"], {0: "12-9"})
    game.play("12-3 on opponent 1's train")
    assert legal(game) == {"12-4 on opponent 1's train"}


def test_the_mexican_train_opens_once_every_personal_train_is_started():
    hands = ["12-3", "1-0", "2-0"]
    assert legal(position(hands, TWO_TRAINS)) == {"12-3 on opponent 2's train"}
    assert legal(position(hands, THREE_TRAINS)) == {"12-3 on the Mexican train"}


def test_a_tile_gives_one_move_for_each_train_that_it_fits():
    game = position(["9-7", "1-0"], TWO_TRAINS, markers=[1])
    assert legal(game) == {"9-7 on my train", "7-9 on opponent 1's train"}


# Drawing and markers


def test_a_stuck_player_draws_once_and_then_marks():
    game = play(position(["3-2", "1-0"], TWO_TRAINS, boneyard="4-4 9-1"), "pass", "pass")
    assert actions(game.history) == [(0, "draw"), (0, "mark")]
    assert game.hands[0] == (tile(3, 2), tile(4, 4))
    assert (game.seat, game.view(0).markers) == (1, (True, False))


def test_a_drawn_tile_that_fits_must_be_played():
    game = play(position(["3-2", "1-0"], TWO_TRAINS, boneyard="9-1"), "pass")
    assert legal(game) == {"9-1 on my train"}


def test_with_nothing_to_draw_a_stuck_player_just_marks():
    game = play(position(["3-2", "1-0"], TWO_TRAINS, boneyard=""), "pass")
    assert actions(game.history) == [(0, "mark")]


@pytest.mark.parametrize(
    "move", ["9-4 on my train", "12-3 on the Mexican train", "Wild as 12-1 on the Mexican train"]
)
def test_placing_on_any_train_lowers_the_marker(move):
    game = play(position(["9-4 12-3 wild", "1-0"], TWO_TRAINS, markers=[0]), move)
    assert not game.view(0).markers[0]


def test_a_word_leaves_the_marker_up():
    game = play(position(["reverse 3-2", "1-0"], TWO_TRAINS, markers=[0]), "Reverse")
    assert game.view(0).markers[0]


def test_another_players_tile_leaves_the_marker_up():
    game = play(position(["7-3 3-2", "1-0"], TWO_TRAINS, markers=[1]), "7-3 on opponent 1's train")
    assert game.view(0).markers[1]


# Doubles


def test_a_doubles_player_must_cover_it_in_the_same_turn():
    game = play(position(["9-9 9-4 12-3 skip", "1-0"], TWO_TRAINS), "9-9 on my train")
    assert (game.seat, legal(game)) == (0, {"9-4 on my train"})


def test_a_player_who_cannot_cover_their_double_neither_draws_nor_marks():
    game = play(position(["9-9 3-2", "9-1 7-3"], TWO_TRAINS), "9-9 on my train", "pass")
    assert actions(game.history) == [(0, "place"), (0, "pass")]
    assert legal(game) == {"9-1 on opponent 1's train"}


def test_later_players_who_cannot_cover_draw_and_mark_and_so_does_its_own():
    game = position(["9-9 3-2", "7-3"], TWO_TRAINS, boneyard="1-0 2-0 3-0")
    play(game, "9-9 on my train", *["pass"] * 5)
    assert actions(game.history)[2:] == [(1, "draw"), (1, "mark"), (0, "draw"), (0, "mark")]


def test_a_double_that_nobody_can_cover_blocks_the_round():
    game = position(["9-3", "12-1"], {0: "12-9", 1: "12-7 7-7"}, open_double=1, boneyard="")
    assert play(game, "pass", "pass", "pass").rounds[0].went_out == NONE


# The end of a round


def test_the_last_tile_ends_the_round_and_the_rest_count_their_pips():
    game = play(position(["9-4", "11-10 3-2", "0-0"], THREE_TRAINS), "9-4 on my train")
    assert (game.rounds[0].went_out, game.scores) == (0, (0, 26, 0))


def test_a_player_may_go_out_on_a_double():
    game = play(position(["9-9", "1-0"], TWO_TRAINS), "9-9 on my train")
    assert game.rounds[0].went_out == 0


def test_a_last_word_takes_effect_before_the_round_ends():
    game = play(position(["draw", "1-0"], boneyard="11-10"), "Draw on opponent 1")
    assert game.scores == (0, 22)


def test_a_blocked_round_scores_every_hand():
    game = play(position(["3-2", "1-0"], TWO_TRAINS, markers=[1], boneyard=""), "pass", "pass")
    assert (game.rounds[0].went_out, game.scores) == (NONE, (5, 1))


def test_a_skipped_turn_restarts_the_count_towards_a_block():
    game = position(["3-2", "7-1"], TWO_TRAINS, markers=[0, 1], skips=[1], boneyard="")
    assert legal(play(game, "pass", "pass")) == {"7-1 on my train"}


@pytest.mark.parametrize(
    ("word", "points"),
    {
        "skip": 30,
        "draw": 30,
        "reverse": 30,
        "trade": 30,
        "twist": 40,
        "derail": 40,
        "wild": 50,
    }.items(),
)
def test_a_word_left_in_hand_costs(word, points):
    assert play(position(["12-4", word]), "12-4 on my train").scores == (0, points)


# Words


def test_a_word_must_be_played_when_nothing_else_can():
    assert legal(position(["reverse 3-2", "1-0"])) == {"Reverse"}


def test_two_copies_of_a_word_give_one_set_of_moves():
    assert len(position(["skip skip", "1-0", "2-0"]).moves) == 2


@pytest.mark.parametrize("word", ["skip", "draw", "reverse", "trade", "twist", "derail"])
def test_a_word_is_the_whole_turn(word):
    game = position([f"{word} 9-4", "1-0", "2-0"], THREE_TRAINS | {2: "12-5 5-3"})
    game.play([move for move in game.moves if move.kind != Kind.PLACE][-1])
    assert game.seat != 0


@pytest.mark.parametrize("word", ["skip", "draw", "trade", "twist"])
def test_a_word_is_aimed_at_opponents_only(word):
    trains = {0: "12-9 9-8", 1: "12-7 7-6", 2: "12-5 5-4"}
    game = position([f"{word} 3-2", "1-0", "2-0"], trains)
    assert [move.target for move in game.moves] == [1, 2]


def test_skip_costs_its_target_their_next_turn_and_is_then_gone():
    game = play(position(["skip 3-2", "7-1 1-0", "2-0"], THREE_TRAINS), "Skip on opponent 2")
    assert game.view(0).skips == (0, 0, 1)
    game.play("7-1 on my train")
    assert actions(game.history)[-1] == (2, "skipped")
    assert (game.seat, game.view(0).skips) == (0, (0, 0, 0))


def test_skips_stack_and_go_one_a_turn():
    game = play(position(["skip 3-2", "1-0"], skips=[1]), "Skip on opponent 1")
    assert (game.seat, game.view(0).skips) == (0, (0, 1))


def test_a_skip_costs_a_turn_even_under_an_open_double():
    game = play(position(["9-9 3-2", "9-1"], TWO_TRAINS, skips=[1]), "9-9 on my train", "pass")
    assert actions(game.history)[-1] == (1, "skipped")


def test_a_train_with_a_skip_stays_usable():
    game = position(["7-3", "1-0"], TWO_TRAINS, markers=[1], skips=[1])
    assert legal(game) == {"7-3 on opponent 1's train"}


def test_draw_gives_its_target_a_tile_and_leaves_them_their_turn():
    game = play(position(["draw 3-2", "1-0"], boneyard="5-5 6-6"), "Draw on opponent 1")
    assert (game.seat, game.hands[1]) == (1, (tile(1, 0), tile(5, 5)))


def test_draw_does_nothing_with_an_empty_boneyard():
    game = play(position(["draw 3-2", "1-0"], boneyard=""), "Draw on opponent 1")
    assert game.hands[1] == (tile(1, 0),)


def test_reverse_turns_play_round_and_a_second_turns_it_back():
    game = play(position(["reverse 3-2", "1-0", "2-0", "reverse 4-0"]), "Reverse")
    assert (game.seat, game.view().direction) == (3, -1)
    game.play("Reverse")
    assert (game.seat, game.view().direction) == (0, 1)


def test_trade_may_give_any_other_tile_words_included():
    game = position(["trade trade skip 3-2", "1-0"])
    gifts = [move.gave for move in game.moves if move.kind == Kind.TRADE]
    assert sorted(gifts) == [tile(3, 2), Word.SKIP, Word.TRADE]


def test_trade_takes_at_random_from_the_hand_held_before():
    games = [position(["trade 3-2", "1-0 5-4"], seed=seed) for seed in range(20)]
    taken = {play(game, "Trade with opponent 1, giving 3-2").hands[0] for game in games}
    assert taken == {(tile(1, 0),), (tile(5, 4),)}
    assert all(tile(3, 2) in game.hands[1] for game in games)


def test_trade_as_a_last_tile_just_goes_out():
    game = position(["trade", "1-0", "2-0"])
    assert legal(game) == {"Trade"}
    assert play(game, "Trade").scores == (0, 1, 2)


def test_twist_opens_the_last_tiles_inner_number():
    game = play(position(["twist 3-2", "1-0"], {1: "12-7 7-4"}), "Twist opponent 1's train")
    assert (game.view(0).ends[1], game.view(0).lengths[1]) == (7, 2)


def test_a_second_twist_undoes_the_first():
    game = position(["twist 3-2", "twist 1-0", "2-0"], {2: "12-7 7-4"})
    play(game, "Twist opponent 2's train", "Twist opponent 1's train")
    assert game.view(0).ends[2] == 4


def test_twist_needs_a_train_of_two_tiles():
    assert legal(position(["twist 3-2", "1-0"], TWO_TRAINS)) == {"pass"}


@pytest.mark.parametrize(("side", "ends"), [("left", (5, 9, 7)), ("right", (7, 5, 9))])
def test_derail_moves_each_last_tile_along_but_not_the_mexican_trains(side, ends):
    game = position(["derail 3-2", "1-0", "2-0"], THREE_TRAINS | {MEXICAN: "12-1"})
    view = play(game, f"Derail to the {side}").view(0)
    assert (view.ends, view.ends[MEXICAN]) == (ends, 1)
    assert view.trains == tuple((tile(12, end),) for end in ends)


def test_derails_left_is_clockwise_even_after_a_reverse():
    game = position(["reverse 3-2", "1-0", "derail 2-0"], THREE_TRAINS)
    assert play(game, "Reverse", "Derail to the left").view(0).ends == (5, 9, 7)


def test_derail_passes_over_unstarted_trains_and_leaves_markers_and_skips():
    game = position(["derail 3-2", "1-0", "2-0"], {0: "12-9", 2: "12-5"}, markers=[2], skips=[2])
    view = play(game, "Derail to the left").view(0)
    assert (view.ends, view.markers, view.skips) == ((5, 12, 9), (False, False, True), (0, 0, 1))


def test_derail_with_one_started_train_has_two_moves_and_no_effect():
    game = position(["derail 3-2", "1-0"], {0: "12-9"})
    assert legal(game) == {"Derail to the left", "Derail to the right"}
    assert play(game, "Derail to the right").view(0).ends == (9, 12)


def test_a_wild_may_name_any_number_on_any_usable_train():
    game = position(["wild", "1-0"], TWO_TRAINS)
    expected = [(train, far) for train in (0, MEXICAN) for far in range(13)]
    assert sorted((move.train, move.far) for move in game.moves) == expected


def test_a_wild_keeps_both_of_its_numbers():
    game = position(["wild 3-2", "twist 1-0"], TWO_TRAINS)
    assert play(game, "Wild as 9-4 on my train").view(0).ends[0] == 4
    assert play(game, "Twist opponent 1's train").view(0).ends[0] == 9


def test_a_wild_double_covered_by_the_real_double_makes_three_tiles_in_a_turn():
    game = position(["wild 9-9 9-4 3-2", "1-0"], TWO_TRAINS)
    play(game, "Wild as 9-9 on my train", "9-9 on my train", "9-4 on my train")
    assert (actions(game.history), game.seat) == ([(0, "place")] * 3, 1)


def test_two_wilds_make_four_tiles_in_a_turn():
    game = position(["wild wild 9-9 9-4 3-2", "1-0"], TWO_TRAINS)
    play(game, *["Wild as 9-9 on my train"] * 2, "9-9 on my train", "9-4 on my train")
    assert actions(game.history) == [(0, "place")] * 4

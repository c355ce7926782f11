"""Each effect of a word, with its corners."""

import pickle

import pytest

from harness import word
from mtsim import MEXICAN, NONE, IllegalMove, Kind, Move
from mtsim.testing import position

TRAINS = {0: "12-9 9-8", 1: "12-7 7-6", 2: "12-5 5-4"}
HANDS = ["zap 1-0 2-0", "3-0 3-1", "4-0"]


def table(aim, *effects, hands=HANDS, trains=TRAINS, switches=None, **more):
    return position(
        hands, trains, set={"words.zap": word(aim, *effects), **(switches or {})}, **more
    )


def zap(game, **fields):
    game.play(Move(Kind.WORD, **fields))
    return game


def rows(history):
    return [(a.action, a.seat, str(a.tile) if a.tile != NONE else None) for a in history]


def hands(game):
    return [" ".join(map(str, hand)) for hand in game.hands]


def test_draws_are_logged_a_tile_at_a_time_and_stop_with_the_boneyard():
    game = zap(table("none", "everyone draws 2", boneyard="11-0 11-1 11-2"))
    gains = [("gain", 0, "11-0"), ("gain", 0, "11-1"), ("gain", 1, "11-2")]
    assert rows(game.history) == [("word", 0, "zap"), *gains]
    assert rows(game.view(1).history)[1:] == [
        ("gain", 2, None),
        ("gain", 2, None),
        ("gain", 0, "11-2"),
    ]


def test_owed_tiles_wait_for_a_turn_that_is_not_skipped():
    game = table(
        "opponent",
        "target owes 2",
        "target skips",
        boneyard="11-0 11-1 11-2 11-3",
        hands=[*HANDS[:2], "4-0 5-0"],
    )
    assert zap(game, target=1).view(1).owes[0] == 2 and game.seat == 2
    game.play("4-0 on my train")
    for _ in range(2):
        game.play("pass")
    assert rows(game.history)[-2:] == [("gain", 1, "11-1"), ("gain", 1, "11-2")]
    assert game.seat == 1 and game.view().owes == (0, 0, 0)


def test_next_follows_a_reversal_that_comes_before_it():
    assert zap(table("none", "play reverses", "next marks")).view(0).markers == (False, False, True)
    assert zap(table("none", "next marks", "play reverses")).view(0).markers == (False, True, False)


def test_others_leaves_out_a_partner_and_player_lets_one_in():
    four, teams = [*HANDS, "5-0"], {"partners": True}
    game = zap(table("none", "others mark", hands=four, switches=teams))
    assert game.view(0).markers == (False, True, False, True)
    for aim, targets in (("opponent", [1, 3]), ("player", [0, 1, 2, 3])):
        game = table(aim, "target marks", hands=four, switches=teams)
        assert [move.target for move in game.moves] == targets


def test_a_train_can_be_the_mexican_and_a_target_needs_two_tiles():
    trains = {0: "12-9", 1: "12-7 7-6", 2: "12-5", MEXICAN: "12-11 11-10"}
    game = table("train", "target twists", trains=trains)
    assert [move.target for move in game.moves] == [1, MEXICAN]
    assert zap(game, target=MEXICAN).view(0).ends[MEXICAN] == 11


def test_the_mexican_train_derails_between_the_last_seat_and_seat_0():
    game = table("side", "all trains derail", trains=TRAINS | {MEXICAN: "12-11"})
    ends = zap(game, direction=1).view(0).ends
    assert (*ends, ends[MEXICAN]) == (11, 8, 6, 4)


def test_a_target_chooses_unseen_and_without_seeing_the_gift():
    game = zap(table("opponent", "target gives", "you give"), target=1, gave=64)
    assert game.seat == 1 and [move.kind for move in game.moves] == [Kind.GIVE] * 2
    assert game.view().history[0].gave == NONE and game.view(0).history[0].gave == 64
    with pytest.raises(IllegalMove, match="must hand over a tile"):
        game.play(Move(Kind.PASS))
    game.play("give 3-1 to opponent 2")
    assert hands(game) == ["1-0 3-1", "2-0 3-0", "4-0"] and game.seat == 1
    assert [a.tile for a in game.view(2).history[1:]] == [NONE] * 3
    assert (str(game.view(0).traded[1]), str(game.view(1).traded[2])) == ("2-0", "3-1")


def test_everyone_gives_at_once():
    game = zap(table("side", "everyone gives"), direction=-1)
    for seat, choices in enumerate([2, 2, 1]):  # nobody has yet got the last one's tile
        assert (game.seat, len(game.moves)) == (seat, choices)
        game.play(game.moves[0])
    assert hands(game) == ["2-0 3-0", "3-1 4-0", "1-0"]


def test_taking_a_last_tile_puts_its_holder_out():
    game = zap(table("opponent", "you take"), target=2)
    assert (game.rounds[0].went_out, game.rounds[0].scores) == (2, (7, 7, 0))


def test_giving_a_last_tile_goes_out_and_the_view_knows_it():
    game = table("opponent", "you give", hands=["zap 1-0", "3-0", "4-0"])
    assert all(map(game.view().goes_out, game.moves))
    assert zap(game, target=1).rounds[0].went_out == 0


def test_as_a_last_tile_a_swap_does_nothing_and_a_draw_keeps_the_round_going():
    alone = ["zap", "3-0", "4-0"]
    [move] = (game := table("opponent", "you swap hands", "you draw", hands=alone)).moves
    assert (move.target, move.effects) == (NONE, ()) and zap(game).rounds[0].went_out == 0
    game = table("none", "you draw", hands=alone)
    assert not game.view().goes_out(game.moves[0]) and not zap(game).rounds


def test_a_swap_tells_each_what_the_other_holds():
    game = zap(table("opponent", "you swap hands"), target=2)
    assert hands(game) == ["4-0", "3-0 3-1", "1-0 2-0"]
    assert game.view(0).sample().hand(2) == game.hands[2]


def test_playing_again_is_a_new_turn_which_a_skip_can_cost():
    game = zap(table("none", "you play again"))
    assert (game.seat, game.view().turn) == (0, 2)
    assert zap(table("none", "you play again", "you skip")).seat == 1


def test_a_wild_confined_to_its_own_train_can_still_cover():
    confined = {"words.wild.aim": "own_train"}
    game = position(["wild 1-0", "3-0"], {0: "12-9", 1: "12-7"}, markers=[1], set=confined)
    assert {move.train for move in game.moves} == {0}
    game = position(["wild 1-0", "3-0"], {1: "12-7 7-7"}, open_double=1, set=confined)
    assert {move.train for move in game.moves} == {1}


def test_an_invented_move_prints_and_pickles_whole():
    [move, _] = table("opponent", "target draws 2").moves
    again = pickle.loads(pickle.dumps(move))
    assert (str(again), again.effects, again.kind) == ("Zap on opponent 1", move.effects, Kind.WORD)
    assert move.effects == ("target draws 2",) and str(move.tile) == "zap"

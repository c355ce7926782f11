"""`Game`, its moves and views, and `position`, as a user meets them."""

import copy
import re

import pytest

from mtsim import MEXICAN, NONE, Game, IllegalMove, InputError, Kind, Move, Word, tile
from mtsim.testing import position
from stepping import THREE_TRAINS, TWO_TRAINS, finish, finish_round, legal, play


def state_of(game):
    return game.hands, game.boneyard, game.history, game.moves, game.rounds, game.scores


def test_a_seed_and_a_number_fix_the_deal():
    assert state_of(Game(4, seed=1)) == state_of(Game(4, seed=1))
    assert Game(4, seed=2).hands != Game(4, seed=1).hands != Game(4, seed=1, number=1).hands


def test_a_fresh_seed_is_kept_so_that_the_game_can_be_repeated():
    game = Game()
    assert state_of(Game(seed=game.seed)) == state_of(game)


def test_later_deals_do_not_depend_on_the_moves():
    game, other = Game(4, seed=1), play(Game(4, seed=1), "pass")
    while other.round == 1:
        other.play(other.moves[-1])
    assert finish_round(game).rounds != other.rounds
    assert (game.hands, game.boneyard) == (other.hands, other.boneyard)


@pytest.mark.parametrize("duplicate", [Game.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_independent_and_has_the_same_future(duplicate):
    game = Game(4, seed=1)
    before, twin = state_of(game), duplicate(game)
    luck = twin.view().rng.random()
    finish_round(twin)
    assert state_of(game) == before
    assert game.view().rng.random() == luck
    assert state_of(finish_round(game)) == state_of(twin)


def test_a_finished_game_has_no_moves_and_refuses_any():
    game = finish(Game(4, seed=1, set={"rounds": 1}))
    assert game.moves == []
    assert repr(game) == f"<Game: over, scores {list(game.scores)}>"
    with pytest.raises(IllegalMove, match="The game is over"):
        game.play("pass")


@pytest.mark.parametrize("players", [1, 9, 2.5, "many"])
def test_a_game_seats_two_to_eight(players):
    with pytest.raises(InputError, match="players must be a whole number from 2 to 8"):
        Game(players)


# Moves


@pytest.mark.parametrize(
    "move", [" 9-4 ON MY TRAIN ", Move(Kind.PLACE, tile(4, 9)), Move(Kind.PLACE, far=4)]
)
def test_a_move_may_be_given_as_text_or_by_enough_fields(move):
    game = play(position(["9-4 9-1", "1-0"], TWO_TRAINS), move)
    assert game.hands[0] == (tile(9, 1),)


def test_moves_print_as_a_person_would_say_them():
    hands, trains = ["9-4 12-3 skip draw reverse twist derail", "1-0"], {0: "12-9", 1: "12-7 7-4"}
    assert legal(position(hands, trains, markers=[1])) == {
        "9-4 on my train",
        "4-9 on opponent 1's train",
        "12-3 on the Mexican train",
        "Skip on opponent 1",
        "Draw on opponent 1",
        "Reverse",
        "Twist opponent 1's train",
        "Derail to the left",
        "Derail to the right",
    }
    assert legal(position(["trade wild", "1-0"])) >= {
        "Trade with opponent 1, giving wild",
        "Wild as 12-0 on my train",
    }
    assert repr(position(["3-2", "1-0"]).moves) == "[<pass>]"


def test_a_field_that_does_not_apply_is_none():
    (move,) = position(["3-2", "1-0"]).moves
    fields = (move.tile, move.train, move.near, move.far, move.target, move.direction, move.gave)
    assert (fields, move.points, move.is_double) == ((NONE,) * 7, 0, False)


def place(high, low, train, **fields):
    return Move(Kind.PLACE, tile(high, low), train, **fields)


def assert_refused(game, move, reason):
    before = state_of(game)
    with pytest.raises(IllegalMove, match=re.escape(reason) + ".*Legal moves include: ."):
        game.play(move)
    assert state_of(game) == before


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Move(Kind.PASS), "you have a legal move, so you must make one"),
        (place(9, 8, 0), "you do not hold 9-8"),
        (Move(Kind.WILD, train=0, far=3), "you do not hold wild"),
        (place(9, 4, 3), "the train must be a seat from 0 to 2, or MEXICAN"),
        (place(7, 3, 1), "opponent 1's train has no marker"),
        (place(12, 3, MEXICAN), "opens only once every personal train is started"),
        (place(7, 3, 0), "my train ends in 9, which it does not match"),
        (place(9, 4, 0, far=5), "that tile cannot leave that number open"),
        (Move(Kind.DERAIL, direction=2), "direction is 1 (left) or -1 (right)"),
        (Move(Kind.REVERSE, target=1), "it takes no target here"),
        (Move(Kind.SKIP, target=0), "the target must be a seat from 1 to 2"),
        (Move(Kind.SKIP, target=1, far=3), "it takes a target and nothing else"),
        (Move(Kind.TWIST, target=1), "opponent 1's train has fewer than two tiles"),
        (Move(Kind.TRADE, target=1, gave=Word.TRADE), "you must give one of your other tiles"),
        (Move(Kind.SKIP), "it could mean any of 2 moves"),
        ("fold", "it is not one of game.moves"),
        (None, "it is not one of game.moves"),
        (0, "it is not one of game.moves"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, reason):
    hands = ["9-4 7-3 12-3 skip reverse trade twist derail", "1-0", "2-0"]
    assert_refused(position(hands, TWO_TRAINS), move, reason)


@pytest.mark.parametrize("move", [place(9, 4, 0), Move(Kind.REVERSE)])
def test_refusal_under_an_open_double(move):
    game = position(["9-4 reverse", "1-0"], {0: "12-9", 1: "12-7 7-7"}, open_double=1)
    assert_refused(game, move, "the double on opponent 1's train must be covered first")


def test_refusal_in_a_chain():
    game = play(position(["12-3 reverse", "1-0"], set={"first_turn": "chain"}), "12-3 on my train")
    assert_refused(game, Move(Kind.REVERSE), "you may only add to your own train, or pass")


def test_refusal_before_your_train_is_started():
    game = position(["7-3", "1-0"], {1: "12-7"}, markers=[1], set={"first_turn": "own"})
    assert_refused(game, place(7, 3, 1), "you must start your own train first")


def test_refusal_under_a_skip():
    switches = {"skip_blocks_train": True}
    game = position(["7-3", "1-0"], TWO_TRAINS, markers=[1], skips=[1], set=switches)
    assert_refused(game, place(7, 3, 1), "a Skip lies on opponent 1's train")


# Views


@pytest.fixture
def game():
    hands = ["9-9 3-2 4-0", "1-0 wild", "2-0"]
    return position(hands, THREE_TRAINS | {MEXICAN: "12-1"}, markers=[2], skips=[1])


def test_a_view_counts_seats_from_its_own(game):
    view = play(game, "9-9 on my train").view(2)
    assert (view.hand, view.hand_sizes) == ((tile(2, 0),), (1, 2, 2))
    assert (view.ends, view.ends[MEXICAN], view.lengths) == ((5, 9, 7), 1, (1, 2, 1))
    assert (view.markers, view.skips) == ((True, False, False), (0, 0, 1))
    assert (view.open_double, view.history[0].seat, view.history[0].train) == (1, 1, 1)


def test_a_views_scores_count_from_its_own_seat():
    game = play(position(["12-4", "1-0", "2-0"]), "12-4 on my train")
    assert (game.scores, game.view(1).scores) == ((0, 1, 2), (1, 2, 0))


def test_next_player_passes_over_a_skip(game):
    assert game.view().next_player == 2


def test_a_view_stays_as_it_was_when_the_game_moves_on(game):
    view = game.view()
    game.play("9-9 on my train")
    assert (len(view.hand), view.open_double, view.history) == (3, NONE, ())


@pytest.mark.parametrize("name", ["hand", "unseen", "hand_sizes", "markers", "ends", "trains"])
def test_a_views_sequences_are_read_only(game, name):
    with pytest.raises(TypeError):
        getattr(game.view(), name)[0] = 0


def test_moves_rules_and_a_views_numbers_are_read_only(game):
    view = game.view()
    for owner, name in [(game.moves[0], "far"), (view.rules, "max_pip"), (view, "boneyard")]:
        with pytest.raises(AttributeError):
            setattr(owner, name, 0)


def test_wrecking_a_view_or_the_list_of_moves_leaves_the_game_alone(game):
    before = state_of(game.copy())
    vars(game.view())["hand"] = ()
    game.moves.clear()
    assert (state_of(game), game.view().hand) == (before, game.hands[0])


@pytest.mark.parametrize("players", [2, 8])
@pytest.mark.parametrize("name", ["hand_sizes", "scores", "markers", "skips"])
@pytest.mark.parametrize("index", [NONE, MEXICAN])
def test_none_and_mexican_are_not_seats(players, name, index):
    with pytest.raises(IndexError):
        getattr(Game(players, seed=1).view(), name)[index]


@pytest.mark.parametrize("name", ["ends", "inner_ends", "lengths", "trains"])
def test_none_is_not_a_train(game, name):
    with pytest.raises(IndexError):
        getattr(game.view(), name)[NONE]


@pytest.mark.parametrize("seat", [-1, 3, NONE, MEXICAN])
def test_there_is_no_view_from_a_seat_that_does_not_exist(game, seat):
    with pytest.raises(InputError, match="seat must be a whole number from 0 to 2"):
        game.view(seat)


def test_comparing_a_tile_or_kind_with_text_raises(game):
    move = game.moves[0]
    for value in (game.view().hand[0], Word.WILD, move.tile, move.gave, move.kind):
        with pytest.raises(TypeError, match="compared with the text"):
            _ = value == "9-9"
        with pytest.raises(TypeError, match="compared with the text"):
            _ = value != "9-9"
    with pytest.raises(TypeError, match="compared with the text"):
        _ = "wild" in game.view().hand


# Positions set up by hand


@pytest.mark.parametrize(
    ("hands", "options", "reason"),
    [
        (["3-2", "2-3"], {}, "3-2 appears 2 times"),
        (["12-12", "1-0"], {}, "12-12 appears 2 times"),
        (["3-2", "1-0"], {"boneyard": "3-2"}, "3-2 appears 2 times"),
        (["wild", "1-0"], {"rules": "classic"}, "the set has none"),
        (["13-2", "1-0"], {}, "not in a double-12 set"),
        (["wlid", "1-0"], {}, "Did you mean 'wild'"),
        (["3-2", ""], {}, "Every hand needs a tile"),
        (["3-2", "1-0"], {"trains": {0: "skip"}}, "cannot lie on a train"),
        (["3-2", "1-0"], {"markers": [2]}, "from 0 to 1"),
        (["3-2", "1-0"], {"skips": [0]}, "Seat 0 is to move"),
        (["3-2", "1-0"], {"trains": TWO_TRAINS, "open_double": 1}, "ends in a double"),
    ],
)
def test_an_impossible_position_is_refused(hands, options, reason):
    with pytest.raises(InputError, match=reason):
        position(hands, **options)

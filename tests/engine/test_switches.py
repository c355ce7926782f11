"""Each value of each switch. The defaults are in test_rule_sheet."""

from operator import itemgetter

import pytest

from mtsim import NONE, Game, InputError, Kind, Word, high_end, is_double, tile
from mtsim.engine.deal import dealt_tile
from mtsim.rules.tiles import WORD_NAMES
from mtsim.testing import position
from stepping import TWO_TRAINS, actions, finish, first_game, hunters, legal, play

SMALL = {"max_pip": 6, "hand_size": 3}
# Every tile with a 3 is on the table, but for 3-3.
THREES_LAID = {0: "6-3 3-0 0-1 1-3 3-2 2-4 4-3", 1: "6-5 5-3 wild:3-5"}


def doubles_dealt(game):
    """The numbers of the doubles dealt in round 1, in order."""
    places = [(seat, index) for index in range(7) for seat in range(game.players)]
    dealt = [dealt_tile(game._state, *place) for place in places]
    return [high_end(each) for each in dealt if is_double(each)]


def test_engine_placed_is_on_the_hub_and_the_first_seat_takes_an_ordinary_turn():
    game = first_game(lambda game: legal(game) == {"pass"}, set={"engine": "placed"})
    assert (game.seat, game.history, list(map(len, game.hands))) == (0, (), [7] * 4)
    assert tile(12, 12) not in game.view().hand + game.view().unseen
    assert actions(play(game, "pass").history) == [(0, "draw")]


@pytest.mark.parametrize(("engine", "pick"), [("first_drawn", itemgetter(0)), ("highest", max)])
def test_engine_is_chosen_among_the_doubles_dealt(engine, pick):
    def first_is_not_highest(game):
        doubles = doubles_dealt(game)
        return len(doubles) > 2 and doubles[0] != max(doubles) != doubles[-1]

    game = first_game(first_is_not_highest, set={"engine": engine})
    assert game.view().engine == pick(doubles_dealt(game))


@pytest.mark.parametrize("engine", ["first_drawn", "highest"])
def test_with_no_double_dealt_the_first_hunted_is_the_engine(engine):
    game = first_game(lambda game: len(hunters(game.history)) > 2, 2, set={"engine": engine})
    drawn = [action.tile for action in game.history[:-1]]
    assert list(filter(is_double, drawn)) == [drawn[-1]] == [game.history[-1].tile]


@pytest.mark.parametrize("engine", ["first_drawn", "highest"])
def test_no_double_opens_two_rounds(engine):
    game = finish(Game(3, seed=1, set=SMALL | {"engine": engine}))
    assert sorted(result.engine for result in game.rounds) == list(range(7))


@pytest.mark.parametrize(("seconds", "over"), [(19, False), (20, True)])
def test_a_timed_game_ends_with_the_round_that_reaches_the_limit(seconds, over):
    game = position(["skip 12-4", "1-0"], set={"minutes": 1, "seconds_per_turn": seconds})
    assert play(game, "Skip on opponent 1", "12-4 on my train").over == over


def test_a_timed_game_still_ends_with_its_last_round():
    assert len(finish(Game(3, seed=1, set=SMALL | {"minutes": 10_000})).rounds) == 7


@pytest.mark.parametrize("top", [6, 18])
def test_max_pip_sets_the_tiles_the_engine_the_rounds_and_a_wilds_numbers(top):
    game = position(["wild", "1-0"], set={"max_pip": top})
    assert (game.view().engine, game.rules.rounds) == (top, top + 1)
    assert len(game.boneyard) + 3 == (top + 1) * (top + 2) // 2 + 14
    assert [move.far for move in game.moves] == list(range(top + 1))


def test_fewer_rounds_keep_the_highest_engines():
    assert [each.engine for each in finish(Game(4, seed=1, set={"rounds": 2})).rounds] == [12, 11]


@pytest.mark.parametrize(
    ("size", "players", "each"),
    [
        *[(1, 2, 1), (13, 8, 13)],
        *[("by_players", *pair) for pair in [(2, 15), (4, 15), (5, 12), (6, 12), (7, 10), (8, 10)]],
    ],
)
def test_hand_size(size, players, each):
    game = Game(players, seed=1, set={"hand_size": size, "engine": "placed"})
    assert list(map(len, game.hands)) == [each] * players


@pytest.mark.parametrize("typed", [[9, 8, 7, 6, 5, 4, 3], "[9, 8,7,6,5,4,3]", "9,8,7,6,5,4,3"])
def test_hand_size_as_a_list(typed):
    switches = {"hand_size": typed, "engine": "placed"}
    dealt = [len(Game(players, set=switches).hands[-1]) for players in range(2, 9)]
    assert dealt == [9, 8, 7, 6, 5, 4, 3]


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [("[7]", "needs 7 numbers"), ([], "not 0"), ([7] * 6 + [0], "Each hand_size")],
)
def test_a_wrong_list_of_hand_sizes_is_refused(sizes, cause):
    with pytest.raises(InputError, match=cause):
        Game(4, set={"hand_size": sizes})


@pytest.mark.parametrize(
    ("max_pip", "players", "each"), [(9, 4, 10), (9, 3, 15), (9, 8, 5), (6, 2, 10), (6, 8, 2)]
)
def test_by_players_leaves_a_quarter_of_a_small_set(max_pip, players, each):
    game = Game(players, rules="classic", set={"max_pip": max_pip})
    assert list(map(len, game.hands)) == [each] * players


def test_one_key_sets_every_word_and_a_words_own_outranks_it():
    rules = Game(4, set={"count.wild": 3, "count.all": 1, "points.all": 25}).rules
    assert [rules.count[word] for word in WORD_NAMES] == [1] * 6 + [3]
    assert [rules.points[word] for word in WORD_NAMES] == [25] * 7


def test_hands_that_the_set_cannot_deal_are_refused():
    with pytest.raises(InputError, match="hand_size to 13 or less"):
        Game(8, set={"hand_size": 14})


def test_a_player_whose_only_tile_is_the_engine_goes_out_on_opening():
    result = first_game(lambda game: game.rounds, 8, set={"hand_size": 1}).rounds[0]
    assert (actions(result.history), result.turns) == ([(result.went_out, "open")], 1)


@pytest.mark.parametrize("word", Word)
@pytest.mark.parametrize("copies", [0, 8])
def test_count(word, copies):
    view = Game(4, seed=1, set={f"count.{word}": copies}).view()
    tiles = view.hand + view.unseen
    assert (tiles.count(word), len(tiles)) == (copies, 90 + 12 + copies)


@pytest.mark.parametrize("word", Word)
@pytest.mark.parametrize("points", [0, 1000])
def test_points(word, points):
    game = position(["12-4", f"{word} 1-0"], set={f"points.{word}": points})
    assert play(game, "12-4 on my train").scores == (0, points + 1)


def test_double_blank():
    game = position(["12-4", "0-0"], set={"double_blank": 50})
    assert play(game, "12-4 on my train").scores == (0, 50)


@pytest.mark.parametrize("first_turn", ["own", "chain"])
def test_before_your_train_is_started_you_may_only_start_it_or_play_a_word(first_turn):
    hands = ["12-3 7-3 reverse", "1-0"]
    game = position(hands, {1: "12-7"}, markers=[1], set={"first_turn": first_turn})
    assert legal(game) == {"12-3 on my train", "Reverse"}


@pytest.mark.parametrize("first_turn", ["own", "chain"])
def test_the_opener_goes_straight_on_to_an_ordinary_turn(first_turn):
    def is_stuck(game):
        return legal(game) == {"pass"} and game.boneyard

    game = first_game(is_stuck, set={"first_turn": first_turn})
    opener = game.seat
    assert actions(play(game, "pass").history)[-2:] == [(opener, "open"), (opener, "draw")]


def test_first_turn_own_lays_one_tile():
    game = position(["12-3 3-2", "1-0"], set={"first_turn": "own"})
    assert play(game, "12-3 on my train").seat == 1


def test_first_turn_chain_may_go_on_along_its_own_train_or_stop():
    game = position(["12-3 3-2 12-1 skip", "1-0"], set={"first_turn": "chain"})
    assert legal(play(game, "12-3 on my train")) == {"3-2 on my train", "pass"}
    assert (actions(play(game, "pass").history)[-1], game.seat) == ((0, "pass"), 1)


def test_a_chain_must_cover_its_double_and_then_goes_on():
    game = position(["12-3 3-3 3-2 2-1", "1-0"], set={"first_turn": "chain"})
    assert legal(play(game, "12-3 on my train", "3-3 on my train")) == {"3-2 on my train"}
    assert legal(play(game, "3-2 on my train")) == {"2-1 on my train", "pass"}


def test_there_is_no_chain_in_a_later_turn():
    game = position(["9-3 3-2", "1-0"], TWO_TRAINS, set={"first_turn": "chain"})
    assert play(game, "9-3 on my train").seat == 1


def test_start_others_false_needs_the_marker():
    hands = ["12-3", "1-0", "2-0"]
    game = position(hands, {0: "12-9"}, markers=[2], set={"start_others": False})
    assert legal(game) == {"12-3 on opponent 2's train"}


def test_with_no_mexican_train_a_tile_for_the_engine_is_stuck():
    started = {"hands": ["12-3 4-2", "1-0"], "trains": {0: "12-4", 1: "12-5"}}
    assert "12-3 on the Mexican train" in legal(position(**started))
    assert legal(position(**started, set={"mexican_opens": "never"})) == {"4-2 on my train"}


def test_mexican_opens_at_once():
    game = position(["12-3", "1-0"], set={"mexican_opens": "at_once"})
    assert legal(game) == {"12-3 on my train", "12-3 on the Mexican train"}


@pytest.mark.parametrize(
    ("move", "stays_up"), [("9-4 on my train", False), ("12-3 on the Mexican train", True)]
)
def test_marker_down_own_train(move, stays_up):
    game = position(["9-4 12-3", "1-0"], TWO_TRAINS, markers=[0], set={"marker_down": "own_train"})
    assert play(game, move).view(0).markers[0] == stays_up


def uncovered_double(own_double, boneyard):
    game = position(
        ["9-9 3-2", "1-0"], TWO_TRAINS, boneyard=boneyard, set={"own_double": own_double}
    )
    return play(game, "9-9 on my train", "pass")


def test_own_double_mark_raises_the_marker_with_no_draw():
    assert actions(uncovered_double("mark", "9-1").history) == [(0, "place"), (0, "mark")]


def test_own_double_draw_must_cover_with_the_tile_drawn():
    assert legal(uncovered_double("draw", "9-1")) == {"9-1 on my train"}


def test_own_double_draw_marks_after_one_miss():
    game = play(uncovered_double("draw", "4-1 9-1"), "pass")
    assert actions(game.history)[1:] == [(0, "draw"), (0, "mark")]


def test_own_double_draw_draws_once_for_each_double():
    game = play(uncovered_double("draw", "wild 9-1"), "Wild as 9-9 on my train", "pass")
    assert legal(game) == {"9-1 on my train"}


@pytest.mark.parametrize("own_double", ["mark", "draw"])
def test_a_marker_for_ones_own_double_is_the_first_stuck_turn(own_double):
    trains, switches = TWO_TRAINS, {"own_double": own_double}
    game = position(["9-9 3-2", "1-0"], trains, markers=[1], boneyard="", set=switches)
    assert play(game, "9-9 on my train", "pass", "pass").rounds[0].went_out == NONE


@pytest.mark.parametrize(("dead_double", "open_double"), [("blocks", 0), ("released", NONE)])
def test_dead_double_takes_no_account_of_a_wild_in_hand(dead_double, open_double):
    game = position(["3-3 wild", "2-0"], THREES_LAID, set=SMALL | {"dead_double": dead_double})
    assert play(game, "3-3 on my train").view(0).open_double == open_double


def test_a_wild_double_is_not_released_while_the_real_double_is_to_come():
    game = position(["3-3 wild", "2-0"], THREES_LAID, set=SMALL | {"dead_double": "released"})
    assert play(game, "Wild as 3-3 on my train").view(0).open_double == 0


def last_double(boneyard, **switches):
    switches["out_on_double"] = False
    game = position(["9-9", "1-0"], TWO_TRAINS, boneyard=boneyard, set=switches)
    return play(game, "9-9 on my train")


@pytest.mark.parametrize("own_double", ["announce", "mark", "draw"])
def test_out_on_double_false_draws_and_marks_whatever_own_double_says(own_double):
    game = play(last_double("4-1", own_double=own_double), "pass", "pass")
    assert actions(game.history) == [(0, "place"), (0, "draw"), (0, "mark")]


def test_out_on_double_false_goes_out_on_a_drawn_cover():
    assert play(last_double("9-1 4-1"), "pass", "9-1 on my train").rounds[0].went_out == 0


def test_out_on_double_false_goes_out_when_nothing_is_left_to_draw():
    assert last_double("").rounds[0].went_out == 0


KEEP_WORDS = {"must_play_words": False}


def test_must_play_words_false_may_pass_before_and_after_the_draw():
    game = position(["reverse 3-2", "1-0"], boneyard="4-1", set=KEEP_WORDS)
    assert legal(game) == legal(play(game.copy(), "pass")) == {"Reverse", "pass"}
    assert actions(play(game, "pass", "pass").history) == [(0, "draw"), (0, "mark")]


def test_must_play_words_false_may_keep_a_wild_under_a_double():
    game = position(["wild", "1-0"], {1: "12-7 7-7"}, open_double=1, set=KEEP_WORDS)
    assert {move.kind for move in game.moves} == {Kind.WILD, Kind.PASS}


def test_must_play_words_false_cannot_pass_with_a_fitting_tile():
    game = position(["reverse 12-3", "1-0"], set=KEEP_WORDS)
    assert legal(game) == {"Reverse", "12-3 on my train"}


def test_skip_blocks_train_for_tiles_but_not_for_twist_or_derail():
    hands, trains = ["4-3 twist derail", "1-0"], {0: "12-9", 1: "12-7 7-4"}
    game = position(hands, trains, markers=[1], skips=[1], set={"skip_blocks_train": True})
    assert {move.kind for move in game.moves} == {Kind.TWIST, Kind.DERAIL}
    assert play(game, "Derail to the left").view(0).ends == (4, 9)


def test_self_target_covers_skip_draw_and_twist_but_not_trade():
    game = position(["skip draw twist trade", "1-0"], {0: "12-9 9-4"}, set={"self_target": True})
    at_me = {move.kind for move in game.moves if move.target == 0}
    assert at_me == {Kind.SKIP, Kind.DRAW, Kind.TWIST}


def test_a_last_draw_aimed_at_oneself_does_not_go_out():
    game = position(["draw", "1-0"], boneyard="4-1", set={"self_target": True})
    assert (play(game, "Draw on myself").rounds, game.hands[0]) == ((), (tile(4, 1),))


def test_the_classic_preset():
    classic, deluxe = Game(rules="classic").rules.to_dict(), Game().rules.to_dict()
    assert dict(classic.items() - deluxe.items()) == {f"count.{word}": 0 for word in Word} | {
        "hand_size": "by_players",
        "engine": "placed",
        "first_turn": "chain",
        "start_others": False,
        "mexican_opens": "at_once",
        "marker_down": "own_train",
        "own_double": "draw",
        "dead_double": "released",
    }

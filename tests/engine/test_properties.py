"""What holds in every game, whatever the rules and the moves."""

import random
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mtsim import MEXICAN, NONE, Game, Word, tile
from mtsim.engine.hands import add_tile, remove_tile
from mtsim.rules.ruleset import most_events
from mtsim.testing import check_invariants, position, positions, rule_sets
from oracle import full_set, pips

SEEDED = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
SEEDS = st.integers(0, 2**63 - 1)


@st.composite
def short_games(draw):
    players = draw(st.integers(2, 8))
    return Game(players, draw(SEEDS), rules=draw(rule_sets(players, max_rounds=2)))


def play_out(game):
    """Play at random, within a bound on the moves that no legal round can reach."""
    rng = random.Random(game.seed)
    bound = game.rules.rounds * most_events(game.rules)
    for _ in range(bound):
        if game.over:
            break
        game.play(rng.choice(game.moves))


@SEEDED
@given(positions())
def test_every_tile_is_in_exactly_one_place(game):
    view = game.view()
    held = [each for hand in game.hands for each in hand]
    laid = [each for train in (*view.trains, view.trains[MEXICAN]) for each in train]
    spent = [action.tile for action in game.history if action.action == "word"]
    everywhere = [tile(view.engine, view.engine), *held, *laid, *spent, *game.boneyard]
    assert Counter(map(str, everywhere)) == Counter(full_set(game.rules.to_dict()))
    check_invariants(game)


@SEEDED
@given(short_games())
def test_every_round_ends_with_a_player_out_or_nothing_to_draw(game):
    play_out(game)
    assert game.over
    last = game.rounds[-1]
    assert not game.boneyard if last.went_out == NONE else not last.left[last.went_out]


@SEEDED
@given(short_games())
def test_scores_are_the_points_left_in_hand(game):
    def cost(name):
        if name == "0-0":
            return game.rules.double_blank
        return (
            sum(pip or game.rules.blank_half for pip in pips(name))
            if pips(name)
            else game.rules.points[name]
        )

    play_out(game)
    costs = [
        tuple(sum(cost(str(each)) for each in hand) for hand in result.left)
        for result in game.rounds
    ]
    assert [result.scores for result in game.rounds] == costs
    assert game.scores == tuple(map(sum, zip(*costs, strict=True)))


def everything_in(view):
    numbers, seats = range(view.rules.max_pip + 1), range(view.players)
    guess = view.sample()
    asked = {
        "points": [view.points(each) for each in view.unseen],
        "effects": [view.effects(each) for each in view.hand],
        "held_fitting": [view.held_fitting(pip) for pip in numbers],
        "unseen_fitting": [view.unseen_fitting(pip) for pip in numbers],
        "lacks": [view.lacks(seat, pip) for seat in seats for pip in numbers],
        "could_hold": [view.could_hold(seat, each) for seat in seats for each in (*numbers, *Word)],
        "chain_without": view.chain_without(view.ends[0], view.hand[:2]),
        "best_chain": view.best_chain(view.ends[0]),
        "chain_length": [view.chain_length(view.ends[0], each) for each in view.hand],
        "sample": [guess.hand(seat) for seat in seats],
        "goes_out": [view.goes_out(move) for move in view.moves[:20]],
        "open_trains": [view.open_trains(seat) for seat in seats],
        "after": [view.after(move).hand for move in view.moves[:3]],
        "aim": [view.aim(each) for each in view.hand],
        "unseen_copies": [view.unseen_copies(each) for each in view.unseen],
        "rng": view.rng.random(),
        "mexican": [
            each[MEXICAN] for each in (view.ends, view.inner_ends, view.trains, view.laid_by)
        ],
    }
    facts = {name: getattr(view, name) for name in dir(view) if not name.startswith("_")} | asked
    assert not any(map(callable, facts.values())), "add the view's new method to `asked`"
    return facts


def seen_by(game, seat):
    """Every tile that has come to the seat's hand or left it."""
    rows = [each for each in game.history if seat in (each.seat, each.target)]
    gains = [each.tile for each in rows if each.action == "gain"]
    return game.hands[seat], gains


@SEEDED
@given(st.data(), st.integers(2, 5), SEEDS)
def test_tiles_that_a_seat_cannot_see_never_change_its_view(data, players, seed):
    """Two games differ in hidden tiles only, and take the same moves for as long as they can."""
    small = {"max_pip": 6, "hand_size": 4, "engine": "placed", "engines": "down"}
    rules = data.draw(rule_sets(players, max_rounds=1)).changed(small)
    rng = random.Random(seed)
    viewer = rng.randrange(players)
    order = [name for name in full_set(rules.to_dict()) if name != "6-6"]
    rng.shuffle(order)
    other = list(order)
    hidden = [index for index in range(len(order)) if index // 4 != viewer]
    for _ in range(3):
        one, two = rng.sample(hidden, 2)
        other[one], other[two] = other[two], other[one]

    def dealt(tiles):
        hands = [" ".join(tiles[4 * seat : 4 * seat + 4]) for seat in range(players)]
        return position(hands, boneyard=" ".join(tiles[4 * players :]), rules=rules)

    game, twin = dealt(order), dealt(other)
    while not (game.over or twin.over) and seen_by(game, viewer) == seen_by(twin, viewer):
        assert everything_in(game.view(viewer)) == everything_in(twin.view(viewer))
        shared = [move for move in game.moves if move in twin.moves]
        if not shared:
            break
        move = rng.choice(shared)
        game.play(move)
        twin.play(move)


@SEEDED
@given(positions())
def test_a_seats_history_shows_just_the_tiles_that_it_saw(game):
    for seat in range(game.players):
        for truth, seen in zip(game.history, game.view(seat).history, strict=True):
            is_mine, is_at_me = truth.seat == seat, truth.target == seat
            is_public = truth.action not in ("hunt", "draw", "gain", "give")
            saw_tile = is_public or is_mine or (is_at_me and truth.action == "gain")
            saw_exchange = (is_at_me and truth.got != NONE) or (is_mine and truth.gave != NONE)
            assert seen.tile == (truth.tile if saw_tile else NONE)
            assert (seen.gave, seen.got) == (
                (truth.gave, truth.got) if saw_exchange else (NONE,) * 2
            )


def lose_a_tile(game):
    remove_tile(game._state, game._state.hands[1], tile(3, 2))


def copy_a_tile(game):
    add_tile(game._state, game._state.hands[1], tile(9, 4))


def lay_a_held_tile(game):
    game._state.laid[0] = tile(3, 2)


def stretch_a_train(game):
    game._state.lengths[0] += 1


def add_to_a_total(game):
    game._state.totals[1] += 1


def invent_a_lack(game):
    game._state.lacks[1] = 1 << 3


def change_an_end(game):
    game._state.ends[0] = 8


def open_a_double(game):
    game._state.open_double = 1


def drop_the_moves(game):
    game._state.move_count = 0


@pytest.mark.parametrize(
    ("corrupt", "complaint"),
    [
        (lose_a_tile, "a tile is missing"),
        (copy_a_tile, "in two places"),
        (lay_a_held_tile, "also somewhere else"),
        (stretch_a_train, "length is wrong"),
        (add_to_a_total, "totals"),
        (invent_a_lack, "said to lack"),
        (change_an_end, "does not fit"),
        (open_a_double, "ignores an open double"),
        (drop_the_moves, "there is no move"),
    ],
)
def test_check_invariants_fails_on_a_corrupted_position(corrupt, complaint):
    game = position(["9-4 1-0", "3-2 6-5"], {0: "12-9", 1: "12-7"})
    check_invariants(game)
    corrupt(game)
    with pytest.raises(AssertionError, match=complaint):
        check_invariants(game)


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [({"scores": (0, 6)}, "points left in hand"), ({"went_out": 1}, "wrong seat is out")],
)
def test_check_invariants_fails_on_a_corrupted_result(wrong, complaint):
    game = position(["12-4", "3-2"])
    game.play("12-4 on my train")
    check_invariants(game)
    game.rounds = (game.rounds[0]._replace(**wrong),)
    with pytest.raises(AssertionError, match=complaint):
        check_invariants(game)

"""Stepping a guess, and viewing it from any seat."""

import pytest
from hypothesis import given, settings

import mtsim
from hosting import play
from mtsim import NONE
from mtsim.bots.greedy import Greedy
from mtsim.game.config import read_config
from mtsim.testing import position, positions


def turned(values, seat):
    return (*values[seat:], *values[:seat])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(positions())
def test_each_seat_sees_its_own_hand_at_every_step(game):
    guess = game.view().sample() if not game.over else None
    for _ in range(6 if guess else 0):
        hands = [guess.hand(seat) for seat in range(game.players)]
        for seat, hand in enumerate(hands):
            view = guess.seen_by(seat)
            assert (view.hand, view.hand_sizes) == (hand, turned(list(map(len, hands)), seat))
            assert guess.points[seat] == sum(map(view.points, hand))
            assert bool(view.moves) == (seat == guess.to_move)
        if guess.to_move == NONE:
            break
        guess = guess.after(guess.moves[-1])


def test_a_rollout_is_a_step_and_then_the_rest_of_the_round():
    guess = mtsim.Game(4, 3).view().sample()
    for _ in range(8):
        move = guess.moves[0]
        end = guess.after(move).play_out()
        assert (end.to_move, end.moves) == (NONE, ())
        assert guess.rollout(move) == pytest.approx(sum(end.points[1:]) / 3 - end.points[0])
        assert guess.rollout(move) == end.margin
        guess = guess.after(move)


@pytest.mark.parametrize("turn", [0, 5, 14, 30])
def test_play_until_stops_at_my_first_choice_from_that_turn_and_changes_nothing(turn):
    guess = mtsim.Game(4, 3).view().sample()
    later = guess.play_until(turn)
    reached = later.seen_by(0).turn
    assert (later.to_move, len(later.moves) > 1, reached >= turn) == (0, True, True)
    assert guess.play_until(reached).hand(0) == later.hand(0)
    assert guess.play_until(reached + 1).seen_by(0).turn > reached
    assert later.play_out().points == guess.play_out().points == guess.play_until(10**6).points


def test_a_guess_can_start_from_a_view_after_my_move():
    view = position(["9-4 4-2", "6-0 7-1"], {0: "12-9", 1: "12-7"}).view()
    guess = view.after(view.moves[0]).sample()
    assert (guess.to_move, guess.hand(0)) == (1, (mtsim.tile(4, 2),))
    with pytest.raises(mtsim.IllegalMove, match="not one of the moves"):
        guess.after(view.moves[0])
    with pytest.raises(IndexError):
        guess.seen_by(2)


class Prober(mtsim.CompiledStrategy):
    playout = Greedy

    def choose(self, view, moves):
        later = view.after(moves[0]).sample()
        mixed = later.to_move + len(later.moves) + later.seen_by(0).boneyard + len(later.hand(1))
        if later.to_move != NONE:
            later = later.after(later.moves[-1])
        other = later.seen_by(1)
        mixed += sum(other.hand) + other.to_move + len(other.moves) + other.hand_sizes[1]
        mixed += round(2 * later.play_until(view.turn + 4).margin)
        return moves[(mixed + later.points[2] + later.play_out().points[0]) % len(moves)]


def test_compiled_positions_agree_with_pythons():
    config = read_config([Prober, "greedy"], 3, 1, "word_play", {"rounds": 3})
    assert play(config, 3) == play(config, 3, [config.labels[0]])

"""`view.after(move)` is the game's own next view, less what the seat could not know beforehand."""

import random

import pytest
from hypothesis import given, settings

from harness import EVERY_EFFECT
from hosting import scores
from mtsim import MEXICAN, NONE, CompiledStrategy, IllegalMove, Kind, Move, Verb, Who
from mtsim._jit.structs import address_of
from mtsim.engine.state import GIVING
from mtsim.strategy.move import code_of
from mtsim.strategy.observation.sampling import guess_hidden_tiles
from mtsim.testing import position, positions

QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)
PUBLIC = (
    *("hand_sizes", "markers", "skips", "ends", "inner_ends", "lengths", "trains", "laid_by"),
    *(
        "owes",
        "open_doubles",
        "partner",
        "plays_since",
        "open_double",
        "boneyard",
        "direction",
        "next_player",
        "to_move",
        "turn",
    ),
)


def some_moves(game):
    """Each tile's first move, and a few others."""
    moves = game.moves
    firsts = {move.tile: move for move in reversed(moves)}.values()
    return [*firsts, *random.Random(len(moves)).sample(moves, min(3, len(moves)))]


def everything(view):
    seats, pips = range(view.players), range(view.rules.max_pip + 1)
    names = (*PUBLIC, "hand", "unseen", "scores", "traded", "history", "moves")
    known = [(view.lacks(seat, pip), view.could_hold(seat, pip)) for seat in seats for pip in pips]
    mexican = view.ends[MEXICAN], view.trains[MEXICAN]
    return [getattr(view, name) for name in names], known, mexican


@QUICK
@given(positions())
def test_it_matches_the_game(game):
    seat, view = game.seat, game.view()
    for move in some_moves(game):
        after, then = view.after(move), game.copy()
        then._state.apply(code_of(move))  # and no new deal
        while then._state.phase == GIVING and then.seat != seat:  # choices that I do not see
            then._state.apply(then._state.moves[0])
        real = then.view(seat)
        if then._state.phase == GIVING != after._table.phase:
            continue  # I must give one of the tiles that were only counted
        assert [getattr(after, n) for n in PUBLIC] == [getattr(real, n) for n in PUBLIC]
        assert after.ends[MEXICAN] == real.ends[MEXICAN] and after.scores == view.scores
        told, truth = ([a[:2] for a in v.history if a.action != "give"] for v in (after, real))
        assert told == truth
        counted = list(real.hand)
        for tile in after.hand:
            counted.remove(tile)
        assert sorted(after.unseen) == sorted([*real.unseen, *counted])
        if len(after.hand) == after.hand_sizes[0]:
            assert after.moves == real.moves
        guess = after.sample()
        assert tuple(len(guess.hand(each)) for each in range(game.players)) == real.hand_sizes


@QUICK
@given(positions())
def test_it_shows_no_hidden_tile(game):
    other = game.copy()
    guess_hidden_tiles.call(address_of(other._state), 1)
    view = game.view()
    for move in some_moves(game):
        after = view.after(move)
        assert everything(after) == everything(other.view().after(move))
        assert all(after.hand.count(tile) <= view.hand.count(tile) for tile in after.hand)


def test_a_drawn_or_taken_tile_is_only_counted():
    view = position(["trade 1-0 2-0", "6-0 7-0"], {0: "12-9", 1: "12-7"}, boneyard="9-9").view()
    after = view.after(view.moves[0])
    assert (len(after.hand), after.hand_sizes, after.history[-1].got) == (1, (2, 2), NONE)
    view = position(["1-0", "6-0"], {0: "12-9", 1: "12-7"}, boneyard="9-9").view()
    after = view.after(Move(Kind.PASS))
    assert (after.hand_sizes, after.boneyard, after.history[-1].tile) == ((2, 1), 0, NONE)
    assert after.hand == view.hand and after.to_move == 0


def test_a_double_is_followed_by_its_covers_and_a_last_tile_by_nothing():
    view = position(["9-9 9-4", "6-0"], {0: "12-9", 1: "12-7"}).view()
    doubled = view.after(next(move for move in view.moves if move.is_double))
    assert list(map(str, doubled.moves)) == ["9-4 on my train"]
    out = doubled.after(doubled.moves[0])
    assert (out.to_move, out.moves, out.hand, out.scores) == (NONE, (), (), (0, 0))
    for seen, move in ((out, Move(Kind.PASS)), (view, Move(Kind.PASS)), (view, "pass")):
        with pytest.raises(IllegalMove, match="not one of my moves"):
            seen.after(move)


def digest(view):
    total = view.boneyard + 3 * view.turn + 5 * view.direction + len(view.best_chain(view.ends[0]))
    for seat in range(view.players):
        total = 7 * total + view.hand_sizes[seat] + view.ends[seat] + view.scores[seat]
        total += sum(view.trains[seat]) + view.traded[seat] + sum(view.open_trains(seat))
        total = (total + view.owes[seat] + view.partner + sum(view.open_doubles)) % 10_007
    for move in view.moves[:5]:
        total += ("you give" in move.effects) + 3 * len(move.effects)
        for effect in move.effects:
            total += effect.amount + (effect.verb == Verb.OWE) + 2 * (effect == "you take")
            total += 5 * (effect.who == Who.TARGET)
    return total + sum(view.hand) + 3 * sum(view.unseen) + len(view.moves) + view.to_move


class TwoMoves(CompiledStrategy):
    """Keeps every view until the end, so that none may overwrite another."""

    def choose(self, view, moves):
        afters = [view.after(move) for move in moves[:12]]
        total = digest(view)
        for after in afters:
            total += digest(after)
            for move in after.moves[:2]:
                total += digest(after.after(move)) + after.goes_out(move)
        return moves[total % len(moves)]


@pytest.mark.parametrize(
    "switches", [{"count.all": 4}, {"first_turn": "chain", "hand_size": 3}, EVERY_EFFECT]
)
def test_compiled_code_gets_the_same_views(switches):
    assert scores(TwoMoves, **switches) == scores(TwoMoves, uncompiled=True, **switches)

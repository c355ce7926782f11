"""What strategies see: the same in both kinds, nothing hidden, and nothing that they can alter."""

import contextlib
import dataclasses
import random
from collections import Counter

import pytest

from hosting import play, scores
from mtsim import (
    MEXICAN,
    NONE,
    CompiledStrategy,
    Game,
    IllegalMove,
    InputError,
    Kind,
    Move,
    Position,
    Strategy,
    View,
    Word,
    fits,
    high_end,
    is_double,
    is_word,
    low_end,
    tile,
)
from mtsim.bots.greedy import Greedy
from mtsim.experiments.check.check import SCENARIOS, seated
from mtsim.game.match import StrategyFailed
from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.plugins.entrants import resolve_all
from mtsim.rules.switches import SWITCHES
from mtsim.testing import position


def fold(digest, values):
    for value in values:
        digest = (digest * 31 + int(value)) % 1_000_003
    return digest


def of_rules(rules):
    count, points = rules.count, rules.points
    numbers = [
        *(rules.max_pip, rules.rounds, rules.hand_size, rules.double_blank),
        *(int(rules.minutes), int(rules.seconds_per_turn), rules["count.wild"], points["wild"]),
        *(count.skip, count.draw, count.reverse, count.trade, count.twist, count.derail),
        *(points.skip, points.draw, points.reverse, points.trade, points.twist, points.derail),
        *(rules.target_score, rules.blank_half),
        *(count.wild, points.wild, count[Word.SKIP], points[Word.TWIST]),
    ]
    truths = (
        *(rules.start_others, rules.out_on_double, rules.must_play_words, rules.self_target),
        *(rules.skip_blocks_train, rules.engine == "hunt", rules.first_turn == "chain"),
        *(rules.mexican_opens == "at_once", rules.marker_down == "own_train"),
        *(rules.partners, rules.others_cover, rules.after_double == "anywhere"),
        *(rules.own_double == "mark", rules.dead_double == "released"),
    )
    return fold(fold(0, numbers), truths)


def of_table(view):
    digest = fold(0, (view.open_double, view.boneyard, view.round, view.players, view.direction))
    digest = fold(digest, (view.engine, view.rounds_left, view.next_player, view.rng.integers(99)))
    digest = fold(digest, (view.turn, view.to_move, len(view.moves), sum(view.open_trains(1))))
    digest = fold(fold(digest, view.hand), view.unseen[::-3])
    digest = fold(fold(digest, view.hand_sizes), view.scores)
    digest = fold(fold(digest, view.markers), view.skips)
    for train in [*range(-1, view.players), MEXICAN]:
        digest = fold(digest, (view.ends[train], view.inner_ends[train], view.lengths[train]))
        digest = fold(digest + view.laid_by[train], view.trains[train])
    for pip in range(view.rules.max_pip + 1):
        digest = fold(digest, (view.held_fitting(pip), view.unseen_fitting(pip)))
        digest = fold(digest, [view.lacks(seat, pip) for seat in range(view.players)])
        digest = fold(digest, (view.could_hold(1, pip), view.could_hold(1, Word.WILD)))
    digest = fold(digest + view.most_draws, [view.unseen_copies(each) for each in view.unseen[::9]])
    digest = fold(digest, (view.aim(Word.WILD) == "train", view.aim(Word.SKIP) == "side"))
    digest = fold(fold(digest, view.plays_since), view.traded)
    digest = fold(fold(digest + view.partner, view.owes), view.open_doubles)
    digest = fold(digest, view.chain_without(view.ends[0], view.hand[:2]))
    digest = fold(digest, (view.chain_length(0), view.chain_length(view.ends[0], view.hand[0])))
    return fold(digest + int(view.rng.random() * 99), view.best_chain(view.ends[0]))


def of_move(view, move):
    digest = fold(0, (move.kind, move.tile, move.train, move.near, move.far, move.target))
    digest = fold(digest, (move.direction, move.gave, move.points, high_end(move.tile)))
    digest = fold(digest, (move.is_double, is_double(move.tile), is_word(move.tile)))
    digest = fold(digest, (fits(move.tile, move.far), move.tile in view.hand, view.goes_out(move)))
    digest = fold(fold(digest, view.after(move).hand_sizes), [each.verb for each in move.effects])
    return fold(
        digest, (low_end(move.gave), view.points(view.hand[-1]), len(view.effects(view.hand[-1])))
    )


class Everything(CompiledStrategy):
    """Its choice hangs on every name, so one wrong value sends the game another way."""

    playout = Greedy

    def choose(self, view, moves):
        guess = view.sample()
        digest = fold(of_rules(view.rules) + of_table(view), guess.hand(1))
        digest = fold(digest + sum(guess.seen_by(1).hand), guess.play_out().points)
        digest += round(guess.play_until(view.turn + 3).margin * 42)
        digest = fold(digest, [of_move(view, move) for move in moves])
        return moves[(digest + int(guess.rollout(moves[-1]) * 10)) % len(moves)]


def test_the_probe_reads_every_name():
    names = {
        *vars(View),
        *vars(Position),
        *Move._fields,
        *" ".join(SWITCHES).replace(".", " ").split(),
    }
    public = {name for name in names if not name.startswith("_")}
    assert public - Fingerprint(Everything).view_names == {"history", "engines", "draws"}


@pytest.mark.parametrize("table", SCENARIOS)
def test_every_name_has_one_value_compiled_and_uncompiled(table):
    config = seated(table, resolve_all([Everything, "random"]), seed=2, is_short=True)
    assert play(config, 3) == play(config, 3, uncompiled=["Everything"])


class ReadsSeat(CompiledStrategy):
    seat: int = 0

    def score(self, view, move):
        return view.hand_sizes[self.seat]


@pytest.mark.parametrize("uncompiled", [False, True])
@pytest.mark.parametrize("seat", [NONE, MEXICAN, -9])
def test_none_and_mexican_are_no_seats(seat, uncompiled):
    with pytest.raises(StrategyFailed) as caught:
        scores(ReadsSeat(seat=seat), players=8, uncompiled=uncompiled)
    assert isinstance(caught.value.__cause__, IndexError)


def test_a_views_tuples_work_once_rebuilt_from_their_items():
    view = Game(players=4, seed=1).view()
    note = dataclasses.make_dataclass("Note", ["ends", "hand"])(view.ends, view.hand)
    ends, hand = dataclasses.astuple(note)
    assert (ends[0], ends[1:]) == (view.ends[0], view.ends[1:])
    assert view.hand[0] in hand and view.unseen[0] not in hand


def test_comparing_a_tile_with_text_is_an_error():
    move = Game(seed=1).moves[0]
    for value in (move.tile, move.gave, move.kind, tile(1, 2), Word.WILD):
        with pytest.raises(TypeError, match="compared with the text"):
            value == "wild"  # noqa: B015


class First(Strategy):
    def choose(self, view, moves):
        return moves[0]


class Meddler(Strategy):
    def meddle(self, view, things=()):
        for thing in (view, view.rules, view.rules.points, view.ends, view.sample(), *things):
            for name in (name for name in dir(thing) if not name.startswith("_")):
                with contextlib.suppress(AttributeError, TypeError):
                    getattr(thing, name)[0] = 0
                with contextlib.suppress(AttributeError):
                    setattr(thing, name, 0)

    on_round_start = on_round_end = meddle
    playout = Greedy

    def choose(self, view, moves):
        first = moves[0]
        view.sample().rollout(moves[-1])
        self.meddle(view, moves)
        moves.reverse()
        del moves[1:]
        return first


def test_nothing_done_to_a_view_or_moves_changes_the_game():
    assert scores(Meddler) == scores(First)


def test_hooks_frame_each_round_of_a_fresh_instance():
    diaries = []

    class Diarist(Strategy):
        diary: list = []  # noqa: RUF012 (each instance gets its own)

        def on_round_start(self, view):
            diaries.extend([self.diary] * (not self.diary))
            self.diary.append(("start", view.round, view.scores[0]))

        def choose(self, view, moves):
            assert len(moves) > 1
            assert self.diary[-1][:2] == ("start", view.round)
            return moves[0]

        def on_round_end(self, view):
            self.diary.append(("end", view.round, view.scores[0]))
            assert view.scores[0] - self.diary[-2][2] == sum(map(view.points, view.hand))

    config = seated(SCENARIOS[1], resolve_all([Diarist, Diarist]), seed=1, is_short=False)
    totals = play(config, 2)
    rounds = [(event, number) for number in range(1, 14) for event in ("start", "end")]
    assert [[entry[:2] for entry in diary] for diary in diaries] == [rounds] * 4
    assert [diary[-1][2] for diary in diaries] == totals


@pytest.mark.parametrize("switches", [{}, {"count.trade": 8}, {"max_pip": 6, "hand_size": 9}])
def test_a_sample_fits_all_that_the_seat_has_seen(switches):
    luck, constrained = random.Random(1), 0
    game = Game(3, seed=1, set=switches | {"rounds": 5})
    while not game.over:
        view = game.view()
        hands = list(map(view.sample().hand, range(3)))
        assert hands[0] == view.hand
        assert tuple(map(len, hands)) == view.hand_sizes
        assert Counter(hands[1] + hands[2]) <= Counter(view.unseen)
        for seat in (1, 2):
            real = game.hands[(game.seat + seat) % 3]
            for pip in (pip for pip in range(game.rules.max_pip + 1) if view.lacks(seat, pip)):
                assert not any(fits(each, pip) for each in hands[seat] + real)
                constrained += 1
        game.play(luck.choice(game.moves))
    assert constrained > 50


@pytest.mark.parametrize("switches", [{}, {"count.trade": 8}, {"must_play_words": False}])
def test_what_a_view_says_of_other_hands_is_true(switches):
    luck, narrowed, gifts = random.Random(2), 0, 0
    game = Game(3, seed=2, set=switches | {"rounds": 6})
    while not game.over:
        view = game.view()
        for seat in (1, 2):
            real = game.hands[(game.seat + seat) % 3]
            for pip in range(game.rules.max_pip + 1):
                most = view.could_hold(seat, pip)
                assert sum(fits(each, pip) for each in real) <= most <= len(real)
                narrowed += 0 < most < len(real)
            assert all(real.count(word) <= view.could_hold(seat, word) for word in Word)
            assert view.traded[seat] in (*real, NONE)
            gifts += view.traded[seat] != NONE
        game.play(luck.choice(game.moves))
    assert narrowed > 50
    assert gifts > 5


def test_a_view_knows_who_laid_an_end_and_what_its_owner_has_played_since():
    game = position(["9-4 12-2 1-1", "7-5 2-0 3-3"], {0: "12-9", 1: "12-7"})
    for move in ("9-4 on my train", "7-5 on my train", "12-2 on the Mexican train"):
        game.play(move)
    view = game.view(0)
    assert (view.laid_by[0], view.laid_by[1], view.laid_by[MEXICAN]) == (0, 1, 0)
    assert view.plays_since == (1, 0)


def test_a_traded_tile_is_known_only_to_those_who_traded():
    game = position(["trade 7-3 1-1", "6-0 6-1", "5-4"], {0: "12-9"})
    game.play(Move(Kind.TRADE, target=1, gave=tile(7, 3)))
    taken = game.history[-1].got
    for _ in range(20):
        assert tile(7, 3) in game.view(0).sample().hand(1)
        assert taken in game.view(1).sample().hand(2)
    assert sum(tile(7, 3) in game.view(2).sample().hand(2) for _ in range(20)) < 10


def test_every_unseen_tile_is_as_likely_in_a_sample():
    small = {"max_pip": 6, "hand_size": 1}
    view = position(["6-5", "1-0 2-0 3-0", "4-0"], rules="classic", set=small).view()
    dealt = Counter(each for _ in range(2600) for each in view.sample().hand(1))
    assert sorted(dealt) == list(view.unseen)
    assert all(230 < count < 370 for count in dealt.values())  # 300, give or take four deviations


def test_hidden_tiles_change_no_sample_or_rollout():
    def guesses(*others):
        game = position(["9-4 9-1 skip", *others], {0: "12-9"}, seed=3)
        samples = [game.view().sample() for _ in range(5)]
        return [(each.hand(1), each.hand(2), *map(each.rollout, game.moves)) for each in samples]

    assert guesses("6-0 6-1", "5-4") == guesses("wild 12-11", "0-0")
    assert len(set(guesses("6-0 6-1", "5-4"))) == 5


def test_a_rollout_is_the_margin_at_the_end_of_the_round():
    game = position(["9-4", "6-0 6-1", "5-4"], {0: "12-9"})
    view = game.view()
    guess = view.sample()
    others = sum(map(view.points, guess.hand(1) + guess.hand(2)))
    assert guess.rollout(game.moves[0]) == others / 2
    with pytest.raises(IllegalMove, match="not one of the moves"):
        guess.rollout(Move(Kind.PASS))


@pytest.mark.parametrize("chosen", [First, Everything, "greedy"])
def test_a_playout_is_compiled_and_does_not_sample(chosen):
    class Sampler(Meddler):
        playout = chosen

    with pytest.raises(InputError, match=r"Sampler\.playout must"):
        scores(Sampler)

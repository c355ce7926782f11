"""The engine and the oracle play the same games, and must agree after every move."""

import random
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mtsim
import oracle
from mtsim import MEXICAN, NONE, Game, Rules
from mtsim.engine import journal
from mtsim.engine.codes import bits_of
from mtsim.engine.deal import clear_table
from mtsim.engine.hands import draw_tile, take_from_pile
from mtsim.rules.ruleset import engine_order
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import WORD_NAMES, parse_tile
from mtsim.strategy.move import decoder_of
from mtsim.strategy.observation.workspace import Workspace
from mtsim.testing import rule_sets
from mtsim.testing.generators import _words
from oracle import Oracle, Play

SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
SEEDS = st.integers(0, 2**63 - 1)
ACTION_FIELDS = ("seat", "action", "tile", "train", "far", "target", "direction", "gave", "got")
AFTERMATH_FIELDS = {
    "turn": journal.TURN_NUMBER,
    "choices": journal.CHOICES,
    "hand_size": journal.HAND_SIZE,
    "hand_points": journal.HAND_POINTS,
    "boneyard": journal.BONEYARD,
}
CHOICES = {
    key: switch.options or (True, False) for key, switch in SWITCHES.items() if not switch.bounds
}


def names(tiles):
    return sorted(map(str, tiles))


def logged(field, value):
    """A field of a move or action, spelt as in the turn log."""
    if field == "action":
        return value
    if value == NONE:
        return None
    if field in ("tile", "gave", "got"):
        return str(value)
    return oracle.MEXICAN if field in ("train", "target") and value == MEXICAN else value


def as_play(game, move):
    def absolute(seat):
        return seat if seat in (NONE, MEXICAN) else (game.seat + seat) % game.players

    move = move._replace(train=absolute(move.train), target=absolute(move.target))
    if move.kind == mtsim.Kind.GIVE:
        return oracle.Gift(str(move.tile), move.target)
    return Play(*(logged(field, getattr(move, field)) for field in Play._fields))


def as_rows(history):
    return [
        {field: logged(field, getattr(act, field)) for field in ACTION_FIELDS} for act in history
    ]


def shuffled_by_engine(game, number):
    """A round's order of tiles. Game cannot show it when the round ends during its opening."""
    state = Workspace.from_buffer_copy(game._state)
    state.round = number
    clear_table(state)
    if game.rules.engine == "placed":
        order = engine_order(game.rules)
        pip = order[(number - 1) % len(order)]
        take_from_pile(state, list(state.pile).index(parse_tile(f"{pip}-{pip}")))
    return [str(decoder_of(state).tiles[draw_tile(state, 0)]) for _ in range(state.boneyard)]


class Pair:
    """A Game, and an Oracle that gets its luck from it."""

    def __init__(self, game, oracle_rules=None):
        self.game = game
        self.rounds_checked = 0
        rules = (oracle_rules or game.rules).to_dict()
        self.oracle = Oracle(
            rules, game.players, lambda number, _: shuffled_by_engine(game, number), self.stolen
        )

    def stolen(self, hand, earlier):
        game, number = self.game, self.oracle.round
        history = game.rounds[number - 1].history if len(game.rounds) >= number else game.history
        action = history[self.oracle.step + earlier]
        got = str(action.tile if action.action == "gain" else action.got)
        assert got in hand
        return got

    def play_out(self, rng):
        self.check_round_so_far()
        while not self.game.over:
            self.check_table()
            moves = self.check_moves()
            # By kind first, or the many Wilds and Trades would crowd out the passes.
            kind = rng.choice(sorted({move.kind for move in moves}))
            move = rng.choice([move for move in moves if move.kind == kind])
            self.game.play(move)
            self.oracle.play(moves[move])
            self.check_results()
            if rng.random() < 0.05:
                self.check_round_so_far()
        self.check_results()

    def check_moves(self):
        moves = self.game.moves
        plays = [as_play(self.game, move) for move in moves]
        assert Counter(plays) == Counter(self.oracle.moves())
        for move, play in zip(moves, plays, strict=True):
            train = getattr(play, "train", None)
            near = NONE if train is None else self.oracle.end(train)
            assert move.near == near
            assert move.is_double == (train is not None and near == play.far)
            assert move.points == (self.oracle.points(play.tile) if play.tile else 0)
        return dict(zip(moves, plays, strict=True))

    def check_table(self):
        game, model, view = self.game, self.oracle, self.game.view(0)
        assert (game.round, game.seat, view.engine) == (model.round, model.seat, model.engine)
        assert list(map(names, game.hands)) == list(map(sorted, model.hands))
        assert (list(view.markers), list(view.skips)) == (model.markers, model.skips)
        assert list(view.owes) == model.owes
        assert [logged("train", train) for train in view.open_doubles] == model.doubles
        assert (view.direction, view.boneyard) == (model.direction, len(model.boneyard))
        assert logged("train", view.open_double) == model.open_double
        for train in (*range(game.players), MEXICAN):
            laid = model.trains[logged("train", train)]
            assert list(map(str, view.trains[train])) == [entry.tile for entry in laid]
            assert view.ends[train] == model.end(logged("train", train))
            assert view.inner_ends[train] == (laid[-1].near if laid else NONE)

    def check_history(self, history, number):
        rows = [row for row in self.oracle.log if row["round"] == number]
        assert as_rows(history) == [{field: row[field] for field in ACTION_FIELDS} for row in rows]
        return rows

    def check_round_so_far(self):
        assert list(map(str, self.game.boneyard)) == self.oracle.boneyard
        rows = self.check_history(self.game.history, self.game.round)
        for row, packed in zip(rows, self.game._state.event_stats, strict=False):
            kept = {name: bits_of(packed, field) for name, field in AFTERMATH_FIELDS.items()}
            assert kept == {name: row[name] or 0 for name in AFTERMATH_FIELDS}

    def check_results(self):
        game, model = self.game, self.oracle
        assert (game.over, len(game.rounds)) == (model.over, len(model.results))
        assert list(game.scores) == model.totals
        for index in range(self.rounds_checked, len(game.rounds)):
            result, expected = game.rounds[index], model.results[index]
            assert (result.engine, result.turns) == (expected["engine"], expected["turns"])
            assert logged("seat", result.went_out) == expected["went_out"]
            assert list(result.scores) == expected["scores"]
            assert list(map(names, result.left)) == list(map(sorted, expected["left"]))
            self.check_history(result.history, index + 1)
        self.rounds_checked = len(game.rounds)


def lock_step(rules, players, seed, oracle_rules=None):
    Pair(Game(players, seed, rules=rules), oracle_rules).play_out(random.Random(seed))


@st.composite
def small_tables(draw):
    """A double-6 set with every switch thrown at random, where rare positions are common."""
    players = draw(st.integers(2, 8))
    switches = {key: draw(st.sampled_from(values)) for key, values in CHOICES.items()}
    switches |= {f"count.{word}": draw(st.sampled_from([0, 1, 2, 8])) for word in WORD_NAMES}
    switches["partners"] &= players in (4, 6, 8)
    switches["draws"] = draw(st.sampled_from([1, 2, "until_able"]))
    switches |= draw(st.just({}) | _words())
    most = (27 + sum(switches[f"count.{word}"] for word in WORD_NAMES)) // players
    hand_size = draw(
        st.sampled_from([1, 2, 3, most // 2, most, "by_players", (most, 1, 2, 3, 1, 2, 3)])
    )
    return Rules(switches | {"max_pip": 6, "rounds": 4, "hand_size": hand_size}), players


@pytest.mark.parametrize(
    ("preset", "players"),
    [("deluxe", 4), ("classic", 3), ("partners", 6), ("short", 2), ("word_play", 5)],
)
def test_a_whole_game_of_each_preset(preset, players):
    lock_step(preset, players, seed=players)


@settings(SEEDED, max_examples=30)
@given(st.data(), st.integers(2, 8), SEEDS)
def test_any_rules(data, players, seed):
    lock_step(data.draw(rule_sets(players, max_rounds=2)), players, seed)


@settings(SEEDED, max_examples=120)
@given(small_tables(), SEEDS)
def test_small_tables(table, seed):
    lock_step(*table, seed)


SMALL = Rules({"max_pip": 6, "hand_size": 3})
CHANGES = [
    *((key, value) for key, values in CHOICES.items() for value in values if value != SMALL[key]),
    ("minutes", 7.5),
    ("double_blank", 50),
    ("points.twist", 7),
    ("draws", 2),
    ("draws", "until_able"),
    ("blank_half", 25),
    ("target_score", 50),
    ("engines", (3, 5)),
    ("words.wild.aim", "own_train"),
    ("words.twist.aim", "train"),
]


@pytest.mark.parametrize(("key", "value"), CHANGES)
def test_each_switch_on_a_game_that_it_changes(key, value):
    """An oracle left at the default must fall out of step, so the comparison has teeth."""
    rules = SMALL.changed({key: value})

    def matters(seed):
        try:
            lock_step(rules, 4, seed, oracle_rules=SMALL)
        except AssertionError:
            return True
        return False

    seed = next(filter(matters, range(20)), None)
    assert seed is not None
    lock_step(rules, 4, seed)


def test_the_oracles_greedy_game_adds_up():
    game = oracle.play_greedy(Rules().to_dict(), 4, random.Random(1))
    assert [result["engine"] for result in game.results] == list(range(12, -1, -1))
    assert game.totals == [sum(each["scores"][seat] for each in game.results) for seat in range(4)]
    assert all(row["choices"] == 1 for row in game.log if row["action"] in ("draw", "mark"))

"""`rl.observe`, `describe` and `action_of`: what each number is, and that none ever changes."""

import hashlib
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtsim
from mtsim import MEXICAN, NONE, Game, IllegalMove, InputError, Kind, Move, Rules, Word, rl, tile
from mtsim.engine.hands import draw_tile, remove_tile
from mtsim.rules.switches import SWITCHES
from mtsim.strategy.encoding.features import note_plan, write_description, write_observation
from mtsim.testing import position, positions, rule_sets

seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)
#: From the turn's phase and the clock, which a View has no name for.
NOT_IN_A_VIEW = ("usable", "my_turn", "has_drawn", "laid_double", "may_stop", "turns_left")


@st.composite
def version_1_positions(draw):
    players = draw(st.integers(2, 8))
    later = ("partners", "target_score", "draws", "after_double", "others_cover", "blank_half")
    rules = draw(rule_sets(players, words=False)).changed({key: Rules()[key] for key in later})
    opens = rules.mexican_opens.replace("after_lap", "at_once")
    return draw(positions(rules.changed({"mexican_opens": opens}), players))


def named(names, values):
    return dict(zip(names, values.tolist(), strict=True))


def seen(view):
    return named(rl.OBSERVATION_NAMES, rl.observe(view))


def plain_train(view, train):
    return {
        "end": view.ends[train],
        "inner_end": view.inner_ends[train] if view.lengths[train] else -1,
        "length": view.lengths[train],
        "open_double": view.open_double == train,
        "held_fitting": view.held_fitting(view.ends[train]),
    }


def plain_observation(view):
    """From the view's public names. Whatever is left out should be 0."""
    rules, chain = view.rules, view.best_chain(view.ends[0])
    found = {name: getattr(view, name) for name in ("players", "round", "boneyard", "engine")}
    found |= {"direction": view.direction, "next_player": view.next_player}
    found |= {"rounds_left": rules.rounds - view.round, "chain_tiles": len(chain)}
    found["hand_points"] = sum(map(view.points, view.hand))
    found["chain_points"] = sum(map(view.points, chain))
    for each in (tile(high, low) for high in range(19) for low in range(high + 1)):
        found[f"tile.{each}"] = 1 if each in view.hand else 0 if each in view.unseen else -1
    for word in Word:
        found[f"held.{word}"] = view.hand.count(word)
        found[f"unseen.{word}"] = view.unseen.count(word)
        found[f"points.{word}"] = rules.points[word]
    for pip in range(rules.max_pip + 1):
        found[f"held_fitting.{pip}"] = view.held_fitting(pip)
        found[f"unseen_fitting.{pip}"] = view.unseen_fitting(pip)
        found |= {f"seat{n}.lacks.{pip}": view.lacks(n, pip) for n in range(1, view.players)}
    for seat in range(view.players):
        facts = {"present": 1, "hand_size": view.hand_sizes[seat], "total": view.scores[seat]}
        facts |= {"marker": view.markers[seat], "skips": view.skips[seat]}
        found |= {f"seat{seat}.{k}": v for k, v in (facts | plain_train(view, seat)).items()}
    found |= {f"mexican.{name}": value for name, value in plain_train(view, MEXICAN).items()}
    for key in (name[6:] for name in rl.OBSERVATION_NAMES if name.startswith("rules.")):
        options = SWITCHES[key].options
        found[f"rules.{key}"] = options.index(rules[key]) if options else rules[key]
    return {name: min(value, 32767) for name, value in found.items()}


@seeded
@given(version_1_positions())
def test_each_element_is_what_its_name_says(game):
    for seat in range(game.players):
        expected = plain_observation(game.view(seat))
        for name, value in seen(game.view(seat)).items():
            assert name.endswith(NOT_IN_A_VIEW) or value == expected.get(name, 0), name


def plain_description(view, move, end):
    placed = move.kind in (Kind.PLACE, Kind.WILD)
    seat = move.train if placed else move.target
    chain = view.chain_without(end, [move.tile, move.gave])
    found = {f"kind.{move.kind.name.lower()}": 1, "points": move.points, "far": -1}
    found["chain_tiles_after"] = len(chain)
    found["chain_points_after"] = sum(map(view.points, chain))
    if move.gave != NONE:
        found["gave_points"] = view.points(move.gave)
    if move.direction != NONE:
        found["direction"] = move.direction
    if 0 < seat < view.players:
        found |= {"opponent": seat, "opponent_hand_size": view.hand_sizes[seat]}
        found["opponent_marker"] = view.markers[seat]
    if placed:
        others = sum(mtsim.fits(each, move.far) for each in view.hand if each != move.tile)
        found |= {"on_my_train": seat == 0, "on_mexican": seat == MEXICAN, "far": move.far}
        found |= {"held_fitting_far": others, "unseen_fitting_far": view.unseen_fitting(move.far)}
        found |= {"is_double": move.is_double, "can_cover": move.is_double and others > 0}
    return dict.fromkeys(rl.MOVE_NAMES, 0) | found


def assert_described(game, moves):
    for move in moves:
        after = game.copy()
        after.play(move)
        if len(after.rounds) == len(game.rounds):
            expected = plain_description(game.view(), move, after.view(game.seat).ends[0])
            assert named(rl.MOVE_NAMES, rl.describe(game.view(), move)) == expected, move


@seeded
@given(version_1_positions())
def test_a_description_is_what_its_names_say(game):
    assert_described(game, random.Random(0).sample(game.moves, min(len(game.moves), 12)))


def test_a_description_follows_my_train_through_every_word():
    hands = ["derail twist trade wild 4-3 3-1 9-8 7-2 6-5", "0-0", "1-0", "2-0"]
    trains = {0: "12-9 9-4", 2: "12-7", 3: "12-6"}
    game = position(hands, trains, set={"self_target": True})
    assert_described(game, game.moves)


def test_the_turn_and_the_clock():
    clock = {"minutes": 1, "seconds_per_turn": 10, "own_double": "draw"}
    game = position(["9-9 5-4", "6-0", "1-0"], {0: "12-9"}, boneyard="9-1", markers=[2], set=clock)

    def flags(seat=0):
        found = seen(game.view(seat))
        return {name for name in found if name.endswith(NOT_IN_A_VIEW[:-1]) and found[name]}

    assert flags() == {"my_turn", "seat0.usable", "seat1.usable", "seat2.usable"}
    assert flags(1) == set()
    assert seen(game.view())["turns_left"] == 5
    game.play(Move(Kind.PLACE))
    assert flags() == {"my_turn", "seat0.usable", "laid_double"}
    game.play("pass")
    assert flags() == {"my_turn", "seat0.usable", "laid_double", "has_drawn"}
    opening = seen(Game(seed=1).view())
    assert (opening["may_stop"], opening["turns_left"]) == (1, -1)


def with_hidden_tiles_dealt_again(game, viewer):
    twin = game.copy()
    state, others = twin._state, [seat for seat in range(game.players) if seat != viewer]
    state.shuffle.upcoming = state.shuffle.key = 12345
    for seat in others:
        for held in game.hands[seat]:
            remove_tile(state, state.hands[seat], held)
            state.pile[state.boneyard] = held
            state.boneyard += 1
    for seat in others:
        for _ in game.hands[seat]:
            draw_tile(state, seat)
    return twin


@seeded
@given(version_1_positions())
def test_nothing_depends_on_a_hidden_tile(game):
    for seat in range(game.players):
        view, other = game.view(seat), with_hidden_tiles_dealt_again(game, seat).view(seat)
        assert seen(view) == seen(other)
        for move in game.moves[:5] if seat == game.seat else ():
            assert (rl.describe(view, move) == rl.describe(other, move)).all()


@seeded
@given(version_1_positions())
def test_the_engines_own_table_gives_away_no_hidden_tile(game):
    """Compiled strategies, the environments and `decisions` encode it with nothing blanked."""

    state = with_hidden_tiles_dealt_again(game, game.seat)._state
    out = [0] * len(rl.OBSERVATION_NAMES)
    write_observation(state, state, out)
    assert out == rl.observe(game.view()).tolist()
    for index, move in enumerate(game.moves[:5]):
        out = [0] * len(rl.MOVE_NAMES)
        write_description(state, state, state.moves[index], note_plan(state, state), out, 0)
        assert out == rl.describe(game.view(), move).tolist()


def test_dealing_again_does_change_what_the_others_see():
    game = Game(seed=1)
    assert seen(with_hidden_tiles_dealt_again(game, 0).view(1)) != seen(game.view(1))


def every_move():
    tiles = [tile(high, low) for high in range(19) for low in range(high + 1)]
    trains, seats = [*range(8), MEXICAN], range(8)
    yield from (Move(Kind.PLACE, each, train, 0, 1) for train in trains for each in tiles)
    yield from (Move(Kind.WILD, Word.WILD, train, far=far) for train in trains for far in range(19))
    yield from (Move(kind, target=seat) for kind in (Kind.SKIP, Kind.DRAW) for seat in seats)
    yield from (Move(Kind.REVERSE), Move(Kind.TRADE))
    for seat in seats[1:]:
        yield from (Move(Kind.TRADE, target=seat, gave=each) for each in (*tiles, *list(Word)[:7]))
    yield from (Move(Kind.TWIST, target=seat) for seat in seats)
    yield from (Move(Kind.DERAIL, direction=-1), Move(Kind.DERAIL, direction=1), Move(Kind.PASS))


def test_the_actions_number_every_move_in_the_documented_order():
    assert list(map(rl.action_of, every_move())) == list(range(3289))


@seeded
@given(version_1_positions())
def test_an_action_leads_back_to_its_move(game):
    moves = game.moves
    assert [rl.move_of(np.int32(rl.action_of(move)), moves) for move in moves[:40]] == moves[:40]
    assert len(set(map(rl.action_of, moves))) == len(moves)


@pytest.mark.parametrize("action", [0, -1, 3289, 10**30, 3287.0, [0]])
def test_an_action_that_is_not_among_the_moves_is_refused(action):
    with pytest.raises(IllegalMove, match=r"not legal here.*3288 \(pass\)"):
        rl.move_of(action, [Move(Kind.PASS)])


@pytest.mark.parametrize("move", [Move(Kind.PLACE, tile(9, 4)), Move(Kind.SKIP), "pass", 3, None])
def test_only_a_whole_move_has_an_action_or_a_description(move):
    with pytest.raises(InputError, match="not a whole move"):
        rl.action_of(move)
    with pytest.raises(InputError, match="not a whole move"):
        rl.describe(Game(seed=1).view(), move)


def test_only_a_view_is_observed():
    with pytest.raises(InputError, match=r"game\.view\(\)"):
        rl.observe(Game(seed=1))


def test_version_1_never_changes():
    """Models are fitted to these numbers. If this fails, mend the code, and not the digest."""
    house = {"max_pip": 18, "mexican_opens": "never", "self_target": True, "minutes": 30}
    house |= {"first_turn": "own", "own_double": "mark", "skip_blocks_train": True, "count.all": 4}
    digest = hashlib.sha256(repr((rl.OBSERVATION_NAMES, rl.MOVE_NAMES)).encode())
    for game in (Game(4, 1), Game(2, 2, rules="classic"), Game(8, 3, set=house)):
        for step in range(300):
            if game.over:
                break
            moves = sorted(game.moves, key=rl.action_of)
            move = moves[step % len(moves)]
            arrays = [rl.observe(game.view()), rl.observe(game.view(0))]
            arrays += [rl.describe(game.view(), move), np.float32(rl.action_of(move))]
            digest.update(np.hstack(arrays).astype("<f4").tobytes())
            game.play(move)
    assert (rl.ENCODING_VERSION, digest.hexdigest()[:16]) == (1, "5f81722cbe7ac68d")


def scrambled(view, move):
    """It changes with every element."""
    total = rl.action_of(move)
    for values in (rl.observe(view), rl.describe(view, move)):
        for value in values:
            total = (total * 31 + int(value)) % 1_000_003
    return total


class Compiled(mtsim.CompiledStrategy):
    def score(self, view, move):
        return scrambled(view, move)


class Interpreted(mtsim.Strategy):
    score = Compiled.score


def test_compiled_code_gets_the_same_numbers(here):
    def turns(cls):
        return mtsim.run(cls, 2, 3, 1, set={"rounds": 2}, jobs=1).turns.collect()

    assert turns(Compiled).equals(turns(Interpreted))


def test_only_the_environments_need_the_extra():
    script = """if True:
        import sys
        sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
        from mtsim import Game, InputError, rl
        print(len(rl.observe(Game(seed=1).view())))
        for make in (rl.env, lambda: rl.solo_env(["greedy"])):
            try:
                make()
            except InputError as error:
                print(error)
    """
    size, *errors = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert int(size) == len(rl.OBSERVATION_NAMES)
    assert ["mtsim[rl]" in line and "pip install" in line for line in errors] == [True, True]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(positions())
def test_every_legal_action_has_a_name_that_tells_its_move(game):
    for move in game.moves[:: 1 + len(game.moves) // 20]:
        name, text = rl.v2.action_name(rl.v2.action_of(move), game.rules), str(move)
        if move.train != mtsim.NONE:
            assert str(move.far) in name
            assert game.rules.partners or name.partition(" on ")[2] == text.partition(" on ")[2]
        else:
            assert game.rules.partners or text.startswith(name)


def test_an_action_is_named_without_a_position():
    names = [rl.action_name(action) for action in (46, 1712, 1900, 3288)]
    assert names == [
        *("9-1 on my train", "Wild leaving 2 on my train"),
        *("Trade with opponent 1, giving 1-0", "pass"),
    ]
    with pytest.raises(mtsim.InputError, match="No move has the number 3289"):
        rl.action_name(3289)

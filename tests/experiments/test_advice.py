import itertools
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mtsim
import mtsim.testing
from hosting import compiled, write
from mtsim import MEXICAN, NONE
from mtsim.bots.planner import Planner
from mtsim.experiments.advise.advise import rank_moves
from mtsim.experiments.advise.rollouts import MARKER_TELLS_PERCENT, chances_of_winning
from mtsim.game.reasons import merits_of
from mtsim.rules.tiles import numbered_tiles

EXAMPLE = Path(__file__).parents[2] / "docs" / "position.toml"
SMALLEST = """hand = "12-5 5-3 9-1"
boneyard = 70
[me]
end = 5
[opponent1]
hand_size = 4
end = 9
marker = true
"""


def advise(text, rollouts=200, **options):
    Path("position.toml").write_text(text, encoding="utf-8")
    return mtsim.advise("position.toml", 1, rollouts=rollouts, **{"judge": "planner"} | options)


def typed(game):
    """All that the player to move can see, as a position."""
    view = game.view()
    turn = ("ordinary", "drawn", "covering", "drawn", "opening")[game._state.phase]
    unplayed = [*view.hand, *view.unseen]
    played = [*numbered_tiles(view.rules.max_pip)]
    played += [word for word in mtsim.Word for _ in range(view.rules.count[str(word)])]
    for tile in unplayed:
        played.remove(tile)
    position = {"hand": view.hand, "played": played, "boneyard": view.boneyard}
    position |= {"engine": view.engine, "direction": view.direction}
    position["turn"] = "opening" if game._state.chaining and turn == "covering" else turn
    for seat in (*range(view.players), MEXICAN):
        train = {"end": "empty", "length": view.lengths[seat]}
        if view.lengths[seat]:
            wild = "wild " * (view.trains[seat][-1] == mtsim.Word.WILD)
            train["end"] = view.ends[seat]
            train["last"] = f"{wild}{view.inner_ends[seat]}-{view.ends[seat]}"
        train["open_double"] = view.open_double == seat
        if seat != MEXICAN:
            train |= {"marker": view.markers[seat], "skips": view.skips[seat]}
        if 0 < seat < MEXICAN:
            lacks = [pip for pip in range(view.rules.max_pip + 1) if view.lacks(seat, pip)]
            train |= {"hand_size": view.hand_sizes[seat], "lacks": lacks}
        position[{0: "me", MEXICAN: "mexican"}.get(seat, f"opponent{seat}")] = train
    return position


def choices(seed, every, players=4, player=None, **options):
    """Every so often, a choice from a game of random moves, or of `player`'s."""
    game, rng = mtsim.Game(players, seed, **options), np.random.default_rng(seed)
    while not game.over:
        if len(game.moves) > 1 and not rng.integers(every):
            yield game
        moves = game.moves
        if player and len(moves) > 1:
            moves = [player.choose(game.view(), moves)]
        game.play(moves[rng.integers(len(moves))])


@pytest.mark.parametrize(("players", "rules"), [(4, "deluxe"), (2, "deluxe"), (8, "classic")])
@pytest.mark.slow
def test_real_positions_are_accepted_with_the_right_moves(players, rules):
    count = 0
    for count, game in enumerate(choices(3, 20, players, rules=rules, set={"rounds": 8}), 1):
        ranking = mtsim.advise(typed(game), count, rollouts=1, rules=rules, judge="planner")
        assert sorted(ranking.move) == sorted(map(str, game.moves))
        assert ranking.attrs["assumed"] == []
    assert count > 10


def test_values_agree_with_a_strategys_own_rollouts():
    game = next(
        each
        for each in choices(4, 1, set={"count.trade": 0})
        if len(each.moves) < 5 and each.view().boneyard < 50 and each.view().open_double == NONE
    )
    view = game.view()
    guesses = [view.sample() for _ in range(3000)]
    ranking = mtsim.advise(typed(game), 1, rollouts=30_000, set={"count.trade": 0}, judge="planner")
    for move in game.moves:
        margins = np.array([guess.rollout(move) for guess in guesses])
        row = ranking.set_index("move").loc[str(move)]
        error = np.hypot(margins.std() / len(margins) ** 0.5, (row.high - row.value) / 1.96)
        assert abs(row.value - margins.mean()) < 4 * error


def test_an_ending_with_nothing_hidden_is_exact():
    # Ann holds 6-6, and the round is blocked after my move.
    hand, hidden = ["5-3", "3-2"], ["6-6"]
    ranking = mtsim.advise(
        {
            "rules": "classic",
            "set": {"max_pip": 6, "hand_size": 5, "dead_double": "blocks"},
            "hand": hand,
            "engine": 0,
            "played": [each for each in numbered_tiles(6) if str(each) not in hand + hidden],
            "me": {"end": 3},
            "opponent1": {"name": "Ann", "hand_size": 1, "end": 1},
            "mexican": {"end": 4},
        },
        rollouts=400,
    )
    # 3-5 strands 3-2 (5 points) and 3-2 strands 5-3 (8 points); Ann is left with 12.
    assert list(ranking.move) == ["3-5 on my train", "3-2 on my train"]
    assert list(ranking.verdict) == ["best", "worse"]
    assert ranking[["low", "value", "high"]].to_numpy().tolist() == [[7, 7, 7], [4, 4, 4]]
    assert list(ranking.score) == [5, 8]
    assert list(ranking.behind) == [0, 3]


def test_an_unknown_boneyard_is_of_a_realistic_size():
    errors, naive_errors = [], []
    for game in itertools.islice(choices(8, 25, player=Planner()), 15):
        position, view = typed(game), game.view()
        del position["played"], position["boneyard"]
        for train in (each for each in position.values() if isinstance(each, dict)):
            del train["length"]
        assumed = mtsim.advise(position, 1, rollouts=1, judge="planner").attrs["assumed"]
        size = int(re.search(r"boneyard has (?:about )?(\d+) tile", assumed[-1])[1])
        errors.append(size - view.boneyard)
        naive_errors.append(105 - sum(view.hand_sizes) - view.boneyard)
    assert abs(np.mean(errors)) < 0.5 * np.mean(naive_errors)


def test_the_boneyard_is_as_given():
    # Stuck with one tile: with nothing to draw I keep exactly that tile, and no other.
    stuck = {"hand": "6-6", "engine": 0, "me": {"end": 1}, "opponent1": {"hand_size": 1, "end": 2}}
    empty, full = (
        mtsim.advise(stuck | {"boneyard": size}, 1, rollouts=2000, rules="classic")
        for size in (0, 60)
    )
    assert list(empty.move) == ["pass"]
    assert empty.score[0] <= 12 < full.score_low[0]


def test_intervals_cover_and_the_best_move_is_rarely_ruled_out():
    rng = np.random.default_rng(0)
    truth = np.array([0, 0, 0, 0, 0, 0, -1, -2, -4, -15.0])
    names = list(map(str, range(len(truth))))

    def play_out(counts):
        shared = rng.normal(0, 30, counts.max())
        margins = [
            shared[:n] + rng.normal(mean, 8, n) for mean, n in zip(truth, counts, strict=True)
        ]
        return [np.column_stack([each, each, each > 0]) for each in margins]

    rows = pd.concat(rank_moves(names, play_out, 4000) for _ in range(400))
    rows["truth"] = truth[rows.move.astype(int)]
    by_move = rows.groupby("move")
    assert 0.93 < ((rows.low < rows.truth) & (rows.truth < rows.high)).mean() < 0.97
    assert abs((rows.value - rows.truth).mean()) < 0.25
    assert (rows.verdict[rows.truth == 0] == "worse").mean() < 0.04
    assert (rows.verdict[rows.truth == -4] == "worse").mean() > 0.1
    assert by_move.rollouts.mean()["0"] > 5 * by_move.rollouts.mean()["9"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"12-5 5-3 9-1"', '["5|12", "3/5", "1 - 9"]'),
        ('"12-5 5-3 9-1"', "[9-1, 5/12, 5|3]"),
        ('"12-5 5-3 9-1"', "9–1; 12-5,5-3  # mine"),
        ('"12-5 5-3 9-1"', '[\n  "12-5",\n  "5-3 9-1",\n]'),
        ('"12-5 5-3 9-1"', '"12x5,5X3, 9 × 1"'),
        ('"12-5 5-3 9-1"', '"(12,5),(5, 3) (1,9)"'),
        ('"12-5 5-3 9-1"', '"[(12, 5), (5, 3), (1, 9)]"'),
        ('"12-5 5-3 9-1"', "[(12, 5), (5, 3), (1, 9)]"),
        ('"12-5 5-3 9-1"', '[[12,5], [5,3], "9-1"]'),
        ('"12-5 5-3 9-1"', '"[12|5] [5|3] [9|1]"'),
        ('"12-5 5-3 9-1"', '"１２－５ 5-3\u200b 9-1"'),
        ("[opponent1]", "[Opponent 1]"),
        ("[opponent1]", "[opponent.1]"),
        ("hand_size = 4", 'Hand Size = "4"'),
        ("true", "Yes"),
    ],
)
def test_ways_of_typing_give_the_same_advice(here, old, new):
    expected = advise(SMALLEST)
    assert len(expected) == 4
    pd.testing.assert_frame_equal(advise(SMALLEST.replace(old, new)), expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("9-1", "5-12", r"line 1: 12-5 is used 2 times \(in your hand\), but the set has 1"),
        ("9-1", "13-1", "line 1: '13-1' is not in a double-12 set"),
        ("9-1", "wild WILD Wild", "line 1: wild is used 3 times"),
        ("9-1", "wilde", "line 1: .* Did you mean 'wild'"),
        ('"12-5 5-3 9-1"', "[]", "line 1: your hand is empty"),
        ("boneyard = 70", 'played = "3-5"', r"line 2: 5-3 .* \(in your hand and in played\)"),
        ("70", "96", "line 2: that is 1 tile too many"),
        ("boneyard = 70", "engine = 9-1", "line 2: the engine is a double"),
        ("boneyard", "bonyard", "line 2: Unknown key 'bonyard'. Did you mean 'boneyard'"),
        ("boneyard = 70", "turn = covering", "line 2: .* none is open"),
        ("boneyard = 70", "turn = opening", 'line 2: "opening" is for'),
        ("boneyard = 70", "direction = up", "line 2: direction cannot be 'up'"),
        ("boneyard = 70", "direction = right\nset.count.reverse = 0", "line 2: reverse .* none"),
        ("boneyard = 70", "rules = clasic", "line 2: .* no preset and no file"),
        ("boneyard = 70", "set.max_pip = 9", "line 1: '12-5' is not in a double-9 set"),
        ("end = 5", "end = 13", "line 4: end, .* from 0 to 12"),
        ("end = 5", "", r"\[me\]: end is missing"),
        ("end = 5", "end = 5\nskips = 1", "line 5: with a Skip on your train you lose this turn"),
        ("end = 5", "end = 5\nlast = 4-3", "line 5: the last tile is 4-3, but the train ends in 5"),
        ("end = 5", "end = 5\nlast = 5-3", "line 5: 5-3 .* at the end of your train"),
        ("end = 5", "end = 5\nlength = 0", "line 5: your train ends in 5, so its length"),
        ("end = 5", "end = 5\nlast = 4-5\nopen_double = yes", "line 6: .* not end in a double"),
        ("end = 5", "end = 5\nlast = 5-5\nopen_double = no", "line 6: .* still open"),
        ("end = 5", "end = 5\nlast = 5-5\n[mexican]\nend = 2\nlast = 2-2", "line 8: only one"),
        ("end = 5", "end = empty\n[mexican]\nend = 2", "line 6: .* while your train is empty"),
        ("end = 5", "end = 5\nplayed = 4-4", "line 5: .* Move it above"),
        ("opponent1", "opponent2", r"there is no \[opponent1\]"),
        ("opponent1", "Ann", r"line 6: 'ann' is not read as a section"),
        ("hand_size = 4", "hand_size = 0", "line 6: hand_size must be"),
        ("hand_size = 4", "hand_size = 200", "tiles too many"),
        ("marker = true", "skips = 3", "line 8: skip is used 3 times"),
        ("hand_size = 4", f"hand_size = 20\nlacks = {[*range(13)]}", "Check each lacks"),
        ("marker = true", "name = A\n[opponent2]\nname = a\nend = 1\nhand_size = 1", "two players"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(here, old, new, message):
    with pytest.raises(mtsim.InputError, match=message):
        advise(SMALLEST.replace(old, new))


def test_an_end_that_no_tile_could_make_is_refused(here):
    nines = " ".join(f"9-{pip}" for pip in range(13))
    with pytest.raises(mtsim.InputError, match="line 7: no tile is left that could end"):
        advise(SMALLEST.replace("9-1", f"{nines} wild wild"))


def test_rules_without_a_mexican_train_neither_take_nor_mention_one(here):
    never = {"mexican_opens": "never"}
    assert "Mexican" not in " ".join(advise(SMALLEST, set=never).attrs["assumed"])
    with pytest.raises(mtsim.InputError, match=r"line 10: .* Remove \[mexican\]"):
        advise(f"{SMALLEST}[mexican]\nend = 3", set=never)


def test_what_is_left_out_is_stated(here):
    assumed = " ".join(advise(SMALLEST.replace("boneyard = 70", "")).attrs["assumed"])
    for topic in (
        "deluxe",
        "Mexican",
        "12-12",
        "No double",
        "marker",
        "Skip",
        "boneyard has about",
    ):
        assert topic in assumed


def test_the_judge_plays_my_seat_and_against_the_others(here):
    def value(**players):
        return advise(SMALLEST, 2000, **players).iloc[0]

    strong = value(judge="planner", against="random")
    assert value(judge="random", against="planner").high < strong.low
    assert advise(SMALLEST, against="greedy").attrs["players"] == ["planner", "greedy"]


@pytest.mark.parametrize(
    ("players", "message"),
    [({"judge": "search"}, "search cannot play"), ({"against": ["greedy"] * 2}, "has 1 opponent")],
)
def test_players_that_cannot_play_it_out_are_refused(here, players, message):
    with pytest.raises(mtsim.InputError, match=message):
        advise(SMALLEST, **players)


def test_totals_turn_a_draw_on_the_leader(here):
    def best(*totals):
        seats = {
            f"opponent{seat}": {"hand_size": 4, "end": seat, "total": total}
            for seat, total in enumerate(totals, 1)
        }
        position = {"hand": "draw 5-4", "me": {"end": 9}, "round": 13, "boneyard": 50} | seats
        return mtsim.advise(position, 1, rollouts=8000, judge="planner").iloc[0]

    assert best(90, 300).move == "Draw on opponent 1"
    assert best(300, 90).why == "aims at opponent 2 (who leads your opponents)"
    with pytest.raises(mtsim.InputError, match="total is missing"):
        advise(SMALLEST + "total = 5\n[opponent2]\nend = 1\nhand_size = 2")


def test_my_own_total_is_assumed_to_be_in_the_middle(here):
    assert "Your total is 200" in " ".join(advise(SMALLEST + "total = 200").attrs["assumed"])


def test_a_player_that_fails_is_named(here):
    plugin = write("broken.py", compiled("return view.hand[99]"))
    with pytest.raises(mtsim.StrategyError, match=r"(?s)'broken' failed in a rollout.*IndexError"):
        advise(SMALLEST, against=plugin)


@pytest.mark.parametrize(
    ("hand", "table", "untrue"),
    [
        ("reverse 1-1", {"skips": [1]}, "turns play away"),
        ("9-9 1-1", {}, "cover"),
        ("draw 1-1", {"boneyard": ""}, "aims at"),
    ],
)
def test_no_merit_is_claimed_that_a_move_lacks(hand, table, untrue):
    game = mtsim.testing.position([hand, "0-0", "2-2"], {0: "12-9"}, **table)
    assert all(untrue not in each for move in game.moves for each in merits_of(game.view(), move))


def test_the_reason_and_the_whole_chain_are_given(here):
    ranking = advise(SMALLEST.replace("5-3 9-1", "5-3 3-8 8-12 9-1")).set_index("move")
    assert ranking.chain["5-3 on my train"] == "3-8 8-12 12-5"
    spare = ranking.loc["9-1 on opponent 1's train"]
    assert len(spare.chain.split()) == 4
    assert "a tile that your chain does not need" in spare.why


def test_shedding_less_than_its_rival_is_not_given_as_a_moves_reason(here):
    text = SMALLEST.replace("12-5 5-3 9-1", "9-1 9-11 5-3") + "open_double = true"
    why = advise(text).set_index("move").why
    assert why["9-11 on opponent 1's train"] == "sheds your dearest tile, worth 20"
    assert why["9-1 on opponent 1's train"].startswith("covers the double")


def test_a_marker_is_a_sign_of_a_lack():
    """I must pass, and my opponent goes out at once if their one tile has a 6."""

    def ranked(**told):
        position = {"hand": "5-4 4-3 5-3", "engine": 0, "boneyard": 12, "me": {"end": 1}}
        position["opponent1"] = {"hand_size": 1, "end": 6, "marker": True} | told
        position |= {"mexican": {"end": 6}, "turn": "drawn", "set": {"max_pip": 6, "hand_size": 5}}
        return mtsim.advise(position, 1, rollouts=40_000, rules="classic", judge="planner")

    marked = ranked()
    assert "a sign that they hold no 6" in " ".join(marked.attrs["assumed"])
    assert ranked(lacks=[]).high[0] < marked.low[0] < marked.value[0] < ranked(lacks=[6]).value[0]


def test_a_marker_tells_as_often_as_in_real_play():
    shown = [
        view.lacks(seat, view.ends[seat])
        for seed in range(3)
        for view in map(mtsim.Game.view, choices(seed, 1, player=Planner()))
        for seat in range(1, 4)
        if view.markers[seat]
    ]
    assert 100 * np.mean(shown) == pytest.approx(MARKER_TELLS_PERCENT, abs=10)


def test_an_open_double_leaves_only_its_covers(here):
    assert list(advise(SMALLEST + "open_double = true").move) == ["9-1 on opponent 1's train"]


def test_options_go_on_top_of_the_files_rules(here):
    text = "rules = classic\n" + SMALLEST
    assert "12-5 on the Mexican train" in set(advise(text).move)
    text = text.replace("9-1", "9-1 skip")
    with pytest.raises(mtsim.InputError, match="the set has none"):
        advise(text)
    for options in ({"rules": "deluxe"}, {"set": {"count.skip": 1}}):
        assert "Skip on opponent 1" in set(advise(text, **options).move)


def test_the_example_from_the_command_line(cli):
    arguments = ["advise", EXAMPLE, "--seed", 1, "--rollouts", "2k"]
    text = cli(*arguments).stdout
    assert all(each in text for each in ("Skip on Bo", "9-11 on Bo's train", "Best", "Assumed"))
    assert "Behind the best" not in text
    assert "Behind the best" in cli(*arguments, "--details").stdout
    done = cli(*arguments, "--format", "json")
    rows = json.loads(done.stdout)
    assert "Assumed" in done.stderr
    assert [row["value"] for row in rows] == sorted((row["value"] for row in rows), reverse=True)
    assert rows == mtsim.advise(EXAMPLE, 1, rollouts=2000).to_dict("records")
    assert "Cannot read" in cli("advise", "nowhere.toml", status=2).stderr


@pytest.mark.parametrize("marker", ["true", "yes"], ids=["valid", "another line is repaired"])
@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("'O’Brien'", "O’Brien"),
        ('"Ann “Ace”"', "Ann “Ace”"),
        ('"№ 57"  # ½', "№ 57"),
        ("“O’Brien №1”", "O’Brien №1"),
        ("O'Brien² # bare", "O'Brien²"),
        ('"""\nAnn"""', "Ann"),
        ("1.50", "1.50"),
    ],
)
def test_a_name_is_kept_as_typed(here, marker, written, name):
    moves = advise(SMALLEST.replace("true", marker) + f"name = {written}\n").move
    assert f"9-1 on {name}'s train" in list(moves)


def test_a_path_is_kept_as_typed(here):
    Path("Ann’s №1.toml").write_text("max_pip = 9")
    with pytest.raises(mtsim.InputError, match="not in a double-9 set"):
        advise('rules = "Ann’s №1.toml"\n' + SMALLEST)


def test_a_chance_is_exact_once_the_game_is_over():
    totals = np.array([[10.0, 20, 30, 40], [10, 10, 30, 40], [11, 10, 30, 40], [10, 30, 40, 20]])
    assert chances_of_winning(totals, np.zeros(4), 30, False).tolist() == [1, 0.5, 0, 1]
    assert chances_of_winning(totals, np.zeros(4), 30, True).tolist() == [1, 1, 1, 0.5]
    assert chances_of_winning(np.zeros((1, 4)), np.array([5]), 30, False) == pytest.approx(0.25)


def test_with_totals_the_chance_of_winning_ranks_the_moves():
    """Going out gains most points, and loses the game for certain."""
    opponent = {"hand_size": 1, "end": 7, "total": 100, "holds": "2-1"}
    seen = {"hand": "9-9 9-1", "round": 13, "me": {"end": 9, "total": 110}, "opponent1": opponent}
    ranking = mtsim.advise(seen | {"boneyard": 40}, 1, rollouts=2000, judge="planner")
    assert ranking.move.tolist() == ["9-1 on my train", "9-9 on my train"]
    assert ranking.win_low[0] > ranking.win_high[1] > ranking.win[1] == 0
    assert ranking.verdict.tolist() == ["best", "worse"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "switches", [{}, {"target_score": 200}, {"minutes": 60}, {"partners": True}]
)
def test_the_chances_that_it_gives_come_true(here, switches):
    """Of the positions that it favours, and of the others, over the same games."""
    run = mtsim.run("planner", 120, 4, seed=1, jobs=1, set=switches)
    firsts = run.turns.filter(pl.col("choices") > 1, round=3).unique("game", maintain_order=True)
    rows = firsts.join(run.games, on=["game", "seat"]).collect().to_dicts()
    advice = (mtsim.advise(run.position(row), 1, rollouts=1, judge="planner") for row in rows)
    said, won = (
        np.array([each.win.mean() for each in advice]),
        np.array([row["win"] for row in rows]),
    )
    for half in (said > np.median(said), said <= np.median(said)):
        error = np.sqrt((said * (1 - said))[half].sum())
        assert abs((won - said)[half].sum()) < 3 * error

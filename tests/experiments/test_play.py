"""A person's seat, from a pipe and at a terminal."""

import io
import itertools
import json
import os
import random
import re
import select
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from rich.cells import cell_len

import mtsim
import mtsim.testing
from harness import PATIENCE, files_in, posix_only, table
from hosting import python, write
from mtsim import InputError, Kind, StrategyError, tile
from mtsim.experiments.play.interactive import InteractiveGame, seat_person
from mtsim.experiments.play.menus import Dialogue
from mtsim.experiments.play.narration import names_for
from mtsim.experiments.play.screen import Screen, table_lines
from mtsim.experiments.play.typed_moves import moves_meant
from mtsim.experiments.review.kinds import kind_of
from mtsim.experiments.review.review import review
from mtsim.game.config import read_config
from mtsim.game.match import seating
from mtsim.strategy.wording import move_text

pytestmark = pytest.mark.usefixtures("here")

ONES = "1\n" * 5000
WORDY = {"count.all": 6, "self_target": True, "must_play_words": False}


@pytest.fixture
def play(monkeypatch, capsys):
    """Play with this input, and return the run and what was shown."""

    def call(typed, strategies="greedy", seed=1, out="game", **options):
        if isinstance(typed, str):
            monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        else:
            monkeypatch.setattr("builtins.input", typed)
        return mtsim.play(strategies, seed=seed, out=out, **options), capsys.readouterr().out

    return call


@pytest.fixture
def sessions(monkeypatch):
    """Each game that begins, so that an answer can depend on the position."""
    begun, deal = [], InteractiveGame.deal
    monkeypatch.setattr(InteractiveGame, "deal", lambda self: (begun.append(self), deal(self)))
    return begun


def positions(strategies, players, switches, seed=1):
    """Each of the person's turns in a game that they play at random."""
    session, luck = (
        InteractiveGame(seat_person(strategies, players, seed, "deluxe", switches)),
        random.Random(1),
    )
    while not session.state.over:
        session.deal()
        while not session.state.is_round_over:
            if session.state.seat:
                session.let_opponent_move()
            else:
                yield session
                session.play(luck.choice(session.state.legal_moves))


def test_the_game_is_the_one_that_a_run_would_have_stored(play, sessions):
    last = write("last.py", python("return moves[-1]"))
    grudge = str(Path(__file__).parents[2] / "strategies" / "grudge.py")  # which has hooks
    lineup, switches = [f"person={last}", "random", grudge], {"rounds": 3}
    configs = (read_config(lineup, 3, seed, "deluxe", switches) for seed in itertools.count())
    seed = next(config.seed for config in configs if seating(config, 0) == [0, 1, 2])
    mtsim.run(lineup, 1, seed=seed, set=switches, jobs=1, out="run")
    run, _ = play(lambda: str(sessions[0].state.legal_moves[-1]), lineup[1:], seed, set=switches)
    for name in ("games", "rounds", "turns"):
        assert table(run.path, name).equals(table("run", name))


@pytest.mark.parametrize(
    ("players", "rules", "switches"),
    [
        (2, "classic", {"mexican_opens": "never", "minutes": 5}),
        (8, "classic", {"engine": "first_drawn"}),
        (3, "deluxe", {"hand_size": 1, "out_on_double": False, "engine": "highest"}),
        (8, "deluxe", WORDY | {"max_pip": 18, "hand_size": 20, "points.all": 1000}),
    ],
)
def test_any_table_fits_in_80_plain_columns(play, players, rules, switches):
    opponents = ["一个很长很长很长的名字 [red]=random", "greedy"][: players - 1]
    typed = "trains\nhelp\n" + "x" * 500 + "\n" + ONES
    run, shown = play(typed, opponents, players=players, rules=rules, set=switches | {"rounds": 2})
    lines = shown.splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert "\x1b" not in shown
    totals = run.games.collect()["score"].to_list()
    assert re.findall(r"^you +\d+ +\d+ +(\d+)$", shown, re.MULTILINE)[-1] == str(totals[0])
    assert run.replay(0)
    # No row of the table has wrapped.
    for start in (number for number, line in enumerate(lines) if line.endswith("Needs")):
        assert lines[start + players + (players > 2) + 1].startswith("* is open")


def test_the_table_shows_the_position():
    notes = set()
    for session in positions("random", 4, {"count.skip": 8, "count.reverse": 8, "rounds": 4}):
        view, narrator = session.view, names_for(session.config.labels)
        _, *rows, footer = map(str, table_lines(session, narrator))
        for seat, row in enumerate(rows[:-1]):
            figures = re.match(r"(?:you|random \d) +(\d+) +(\d+) .*  (\d+) ([* ]) (.*)", row)
            size, total, end, star, rest = figures.groups()
            expected = view.hand_sizes[seat], view.scores[seat], view.ends[seat]
            assert (int(size), int(total), int(end)) == expected
            assert star == "*" or all(move.train != seat for move in session.state.legal_moves)
            flags = (view.open_double == seat, view.markers[seat], view.skips[seat] > 0)
            assert ("DOUBLE" in rest, "marker" in rest, "Skip" in rest) == flags
            notes |= set(rest.split())
        assert ("goes down" in footer) == (view.direction == 1)
    assert {"DOUBLE", "marker", "Skip"} <= notes


def test_no_hidden_tile_is_shown(play):
    switches = {"count.trade": 8, "count.draw": 8, "count.wild": 0, "rounds": 13}
    run, shown = play(
        "trains\nhint\n1\n1\n1\n1\n" * 1000, "random", 987654, players=4, set=switches
    )
    told, _, ending = shown.partition("expert agrees")
    assert "987654" not in told
    assert "987654" in ending
    assert not re.search(r"random \d[^.;]* draws\s+(?!a\s)", told.replace("and you draw", ""))
    sections, kept = re.split(r"-- Round (\d+)", told)[1:], set()
    for number in range(1, 14):
        text = "".join(
            sections[i + 1] for i in range(0, len(sections), 2) if sections[i] == str(number)
        )
        text = text.partition("Left with")[0]  # hands are shown once the round is over
        named = {str(tile(int(a), int(b))) for a, b in re.findall(r"(\d+)-(\d+)", text)}
        turns = (
            run.turns.filter(round=number).collect().cast({"tile": str, "gave": str, "got": str})
        )
        is_mine, is_trade = pl.col("seat") == 0, pl.col("tile") == "trade"
        seen = {*run.rounds.filter(round=number, seat=0).collect()["dealt"][0]}
        seen |= {*turns.filter(is_mine | pl.col("action").is_in(["place", "open"]))["tile"]}
        exchanges = turns.filter((pl.col("target") == 0) | (is_mine & is_trade))
        seen |= {*exchanges["gave"], *exchanges["got"]}
        assert named <= seen
        for way, column in (("draw", "tile"), ("trade", "gave"), ("trade", "got"), ("word", "got")):
            rows = turns.filter(is_trade) if way == "trade" else turns.filter(~is_trade, action=way)
            if any("-" in each for each in {*rows[column].drop_nulls()} - seen):
                kept.add((way, column))
    assert len(kept) == 4  # each way to get a tile in secret came up


def test_every_move_can_be_typed_as_it_is_shown():
    kinds = set()
    for session in itertools.islice(positions(["random", "greedy"], 4, WORDY), 60):
        narrator, moves = names_for(session.config.labels), session.state.legal_moves
        for move in moves:
            for text in (str(move), move_text(move, narrator)):
                assert moves_meant(text.lower(), moves, session, narrator) == [move]
            kinds.add(move.kind)
    assert kinds == set(Kind) - {Kind.WORD, Kind.GIVE}


@pytest.fixture(scope="module")
def position():
    """A choice with a numbered tile, four words and at least two trains."""
    for session in positions(["random", "greedy"], 4, {"count.all": 8, "hand_size": 14}):
        kinds = {move.kind for move in session.state.legal_moves}
        has_trains = {move.train for move in session.state.legal_moves} >= {0, mtsim.MEXICAN}
        if has_trains and {Kind.WILD, Kind.TRADE, Kind.SKIP, Kind.DERAIL, Kind.PLACE} <= kinds:
            return session
    raise AssertionError


@pytest.fixture
def answer(position, monkeypatch, capsys):
    def call(*entries):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{each}\n" for each in entries)))
        move = Dialogue(position, Screen(), names_for(position.config.labels)).ask()
        assert not sys.stdin.read()
        return move, capsys.readouterr().out

    return call


def test_a_tile_is_read_as_people_write_it(position, answer):
    move = position.state.legal_moves[0]
    a, b, train = move.near, move.far, "mexican" if move.train == mtsim.MEXICAN else move.train
    spellings = [f"{a}-{b}", f"{b}|{a}", f"[{a} / {b}]", f"{a} {b}", f"{a},{b}", f"Play {a}X{b}"]
    for text in [*spellings, f"\ufeff {b}\u2013{a}\u00a0"]:
        assert answer(f"{text} on {train}\r")[0] == move
    assert answer("1.")[0] == answer("\uff11")[0] == move


def test_a_label_does_not_take_over_a_word_of_a_move(position):
    narrator = names_for(["person", "mine", "7", "up"])
    for text, details in {
        "wild 7 mine": {"train": 0, "far": 7},
        "derail up": {"direction": -1},
        "skip mine 1": {"target": 1},
    }.items():
        [move] = moves_meant(text, position.state.legal_moves, position, narrator)
        assert details.items() <= move._asdict().items()


def test_no_word_that_is_typed_is_ignored():
    """Whatever is accepted agrees with every word typed, each of which rules some move out."""
    luck, accepted = random.Random(1), 0
    for session in itertools.islice(positions(["random", "greedy"], 4, WORDY), 40):
        narrator, moves = names_for(session.config.labels), session.state.legal_moves
        seats = {"mine": {0}, "mexican": {mtsim.MEXICAN}, "random": {1, 3}, "greedy": {2}}
        seats |= {"on 1": {1}, "on seat 3": {3}, "an opponent": set(), "opponent": {1, 2, 3}}
        tests = {
            word: lambda move, meant=meant: bool({move.train, move.target} & meant)
            for word, meant in seats.items()
        }
        tests |= {"left": lambda move: move.direction == 1, "leaving 5": lambda move: move.far == 5}
        tests |= dict.fromkeys(("not", "+", "twice", "13-13"), lambda move: False)
        for _ in range(60):
            move, words = luck.choice(moves), luck.sample(sorted(tests), luck.randint(1, 2))
            head = "pass" if move.kind == Kind.PASS else str(move.tile)
            try:
                found = moves_meant(" ".join([head, *words]), moves, session, narrator)
            except InputError:
                continue
            accepted += 1
            assert all(tests[word](each) for word in words for each in found), (head, words)
    assert accepted > 100


def test_a_name_that_several_share_is_asked_about_or_refused(play):
    _, shown = play("7-3 on greedy\nquit\n", "greedy", seed=7, players=4)
    assert "You play 7-3 on your" not in shown


def test_a_kind_of_choice_is_said_to_the_person():
    game = mtsim.testing.position(["wild 1-0", "6-0"], set={"must_play_words": False})
    kind = kind_of(game.view(), game.moves[-1], game.moves[0], names_for(["person", "greedy"]))
    assert kind == "passed when you could play"


def test_a_wild_and_a_trade_are_chosen_in_steps(position, answer):
    wild, shown = answer("WILD", "1", "13", "0")
    assert (wild.kind, wild.train, wild.far) == (Kind.WILD, 0, 0)
    assert "Type a number from 0 to 12" in shown
    assert shown.count("Wild") == 1 and shown.count("Trade") == 1
    assert answer("wild 7", "mexican")[0] == answer("wild", "m", "7")[0]
    assert answer("wild", "mine", "back", "wild 0 mine")[0] == wild
    gift = position.view.hand[0]
    trade = answer("trade", "2", "1")[0]
    assert (trade.kind, trade.target, trade.gave) == (Kind.TRADE, 2, gift)
    assert answer(f"trade {gift}", "greedy")[0] == answer("skip", f"trade 2 {gift}")[0] == trade
    assert answer("trade 2", str(gift).replace("-", " "))[0] == trade
    assert answer("skip random", "2")[0] == answer("skip random 3")[0]
    assert answer("derail", "2")[0] == answer("derail up")[0] == answer("derail right")[0]


def test_a_move_is_read_as_people_say_it(position, answer):
    end, gift = position.view.ends[0], position.view.hand[0]
    far = (end + 1) % 13
    wild = answer(f"wild {far} mine")[0]
    for text in (
        f"as {far}-{end} leaving {far} mine",
        f"{end} {far} -> mine",
        f"on my train {far}",
    ):
        assert answer(f"wild {text}")[0] == wild
    assert answer(f"trade my {gift} with greedy")[0] == answer(f"trade 2 {gift}")[0]
    assert answer("derail to my left")[0] == answer("derail - down")[0]


def test_a_wrong_entry_says_why_and_asks_again(position, answer):
    view = position.view
    lacking = next(each for each in view.unseen if not mtsim.is_word(each))
    closed = next(seat for seat in (1, 2, 3) if seat not in position.open_trains)
    for entry, reason in {
        "0": "There is no 0 in the list",
        "9" * 5000: "in the list",
        "wlid": "Did you mean 'wild'?",
        "hnit": "Did you mean 'hint'?",
        "": "Type a number from the list",
        "back": "type undo",
        "???": "Type a number from the list",
        "\x1b[2Jx": "is not a move",
        "19-3": "not in a double-12 set",
        str(lacking): f"you do not hold {lacking}",
        "pass": "you must make one",
        f"wild 3 on {closed}": f" {closed}'s train has no marker",
        "skip 4": "There is no seat 4",
        "skip me": "a seat from 1 to 3",
        "skip sideways": "'sideways' does not belong",
        "skip 1 2": "names two targets",
        "skip random 2": "names two targets",
        "skip -1": "'-' does not belong",
        "wild 5 mine 7": "names two numbers",
        "wild 5 mine mexican": "names two trains",
        "wild 5 on": "missing after 'on'",
        "derail up down": "names two directions",
        "pass 12-5": "'12-5' does not belong",
        "draw a card": "'card' does not belong",
    }.items():
        move, shown = answer(entry, "1")
        assert reason in " ".join(shown.split()), entry
        assert move == position.state.legal_moves[0]
        assert "\x1b" not in shown


def test_hints_cost_nothing_and_change_nothing(play, monkeypatch):
    hints, hint = [], InteractiveGame.hint
    monkeypatch.setattr(InteractiveGame, "hint", lambda self: hints.append(hint(self)) or hints[-1])
    plain, _ = play(ONES, set={"rounds": 1}, out="plain")
    asked, _ = play("hint\n1\n" * 500, set={"rounds": 1}, out="asked")
    assert plain.turns.collect().equals(asked.turns.collect())
    hints.clear()
    run, shown = play(lambda: str(hints.pop()[0]) if hints else "hint", set={"rounds": 2})
    choices = len(review(run, 0, seat=0))
    assert shown.count("Hint: expert would play") == choices > 5
    assert len(re.findall(r"is then \d+(\.\d+)?% \(", " ".join(shown.split()))) == choices
    assert f"agrees with {choices} of your {choices} choices." in shown


def test_it_ends_with_the_three_costliest_choices(play):
    run, shown = play(ONES, players=3, set={"rounds": 3})
    costliest = review(run, 0, seat=0).nlargest(3, "cost")
    expected = [
        (str(row.round), str(row.step), f"{row.cost:.1f}") for row in costliest.itertuples()
    ]
    assert re.findall(r"Round (\d+), step (\d+): ([\d.]+) points", shown) == expected


@pytest.mark.parametrize("stop", ["Quit", KeyboardInterrupt])
def test_leaving_keeps_all_that_was_played_and_names_no_winner(play, sessions, stop):
    def typed():
        if sessions[-1].state.round < 3 or sessions[-1].state.turn < 8:
            return "1"
        if isinstance(stop, str):
            return stop
        raise stop

    if stop is KeyboardInterrupt:
        with pytest.raises(KeyboardInterrupt):
            play(typed)
    else:
        assert "Stopped in round 3: the game is unfinished" in play(typed)[1]
    steps = sessions[-1].state.event_count
    run, _ = mtsim.load("game"), play(lambda: "1", set={"rounds": 3}, out="whole")
    assert (run.partial, run.rules.rounds, len(table("game", "games"))) == (True, 13, 0)
    assert table("game", "rounds").equals(table("whole", "rounds").filter(pl.col("round") < 3))
    is_played = (pl.col("round") < 3) | (pl.col("step") < steps)
    assert table("game", "turns").equals(table("whole", "turns").filter(is_played))
    assert run.replay(0, seat=0, html="game.html").endswith("unfinished, so nobody wins.")
    assert review(run, 0, seat=0)["round"].max() == 3
    assert run.position(0, 3, steps - 1).round == 3
    for count in (run.win_rates, run.word_values, run.report, lambda: review(run)):
        with pytest.raises(mtsim.RunError, match="unfinished, so it counts for nobody"):
            count()
    before = files_in("game")
    with pytest.raises(InputError, match="A person played"):
        mtsim.resume(run, 5)
    with pytest.raises(InputError, match=r"Choose another --out\.$"):
        play(ONES)
    assert files_in("game") == before
    assert run._stored.manifest.command == "mtsim play greedy --seed 1"


def test_leaving_at_once_stores_nothing(play):
    run, shown = play("quit\n")
    assert (run, Path("game").exists()) == (None, False)
    assert "nothing is stored" in shown


def test_an_opponent_that_fails_loses_no_move(play):
    path = write("mine.py", python("return moves[0] if view.round == 1 else 1 / 0"))
    with pytest.raises(StrategyError, match=r"'mine' failed in round 2.\n  ZeroDivisionError"):
        play(ONES, path)
    assert [table("game", name)["round"].max() for name in ("rounds", "turns")] == [1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": ["greedy"] * 8}, "at most 7 strategies"),
        ({"strategies": ["greedy"] * 3, "players": 3}, "at most 2 strategies"),
        ({"strategies": "person=greedy"}, "'person' is yours"),
        ({"out": "."}, "already holds files"),
    ],
)
def test_a_bad_table_is_refused_before_the_deal(play, options, message):
    Path("notes.txt").touch()
    with pytest.raises(InputError, match=message):
        play(ONES, **options)
    assert list(Path().iterdir()) == [Path("notes.txt")]


def test_piped_bytes_and_json():
    command = "play greedy --players 3 --seed 1 --set rounds=1 --out game --format json"
    done = subprocess.run(
        [sys.executable, "-m", "mtsim", *command.split()],
        input=b"\xef\xbb\xbf1\r\n\xff\xfe\r\n" + b"1\r\n" * 500,
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == mtsim.load("game").games.collect().to_dicts()


@posix_only
@pytest.mark.parametrize(("no_color", "key", "status"), [("", b"\x03", 130), ("1", b"\x04", 0)])
def test_at_a_real_terminal(no_color, key, status):
    import fcntl
    import pty
    import termios

    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "mtsim",
            "play",
            "greedy",
            "random",
            "--seed=1",
            "--out=game",
        ],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": no_color},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )

    def until(ending):
        shown = b""
        while not re.search(ending, shown):
            assert select.select([ours], [], [], PATIENCE)[0], shown
            shown += os.read(ours, 65536)
        return shown.decode()

    try:
        screens = [until(rb" > (\x1b\[0m)?$")]
        while "Round 2 of" not in screens[-1]:
            os.write(ours, b"\n" if "Press Enter" in screens[-1] else b"1\n")
            screens.append(until(rb" > (\x1b\[0m)?$"))
        os.write(ours, key)
        screens.append(until(rb"mtsim replay game 0"))
        assert process.wait(PATIENCE) == status
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    shown = "".join(screens)
    assert ("\x1b[" in shown) == (not no_color)
    assert "Press Enter for round 2" in shown and "Press Enter >" in shown
    assert table("game", "rounds")["round"].max() == 1


SHORT = {"strategies": ["random", "planner"], "set": {"rounds": 2}}


def assert_same_game(folder, other):
    for name in ("games", "rounds", "turns"):
        assert table(folder, name).equals(table(other, name))


def test_a_game_played_in_many_sittings_is_the_same_game(play, monkeypatch):
    play(ONES, out="whole", name="Ann", **SHORT)
    run, shown = play("1\n" * 6, name="Ann", **SHORT)
    assert "mtsim resume game" in shown
    sittings = 1
    while run.partial:
        monkeypatch.setattr(sys, "stdin", io.StringIO("1\n" * 6))
        run, sittings = mtsim.resume("game"), sittings + 1
    assert sittings > 2
    assert_same_game("game", "whole")
    assert table("game", "games")["strategy"][0] == "Ann"
    with pytest.raises(InputError, match="which is over"):
        mtsim.resume("game")


def test_a_killed_game_has_every_move(play):
    asked = itertools.count()

    def killed_at_the_fifth_question():
        if next(asked) == 4:
            raise SystemExit
        return "1"

    play("1\n" * 4, out="quit", **SHORT)
    with pytest.raises(SystemExit):
        play(killed_at_the_fifth_question, **SHORT)
    mine = [table(each, "turns").filter(pl.col("choices") > 1, seat=0) for each in ("game", "quit")]
    assert len(mine[0]) and mine[0].equals(mine[1])


def test_undo_takes_back_the_last_choice(play):
    _, whole = play(ONES, out="whole", **SHORT)
    _, shown = play("undo\n1\n1\n1\nundo\nundo\n" + ONES, **SHORT)
    assert "no choice to take back" in shown and shown.count("is taken back") == 2
    assert shown.count("Your hand") >= whole.count("Your hand") + 2
    assert_same_game("game", "whole")


def test_a_round_ends_with_what_everyone_was_left_with(play):
    _, shown = play(ONES, **SHORT)
    assert shown.count("Left with") == table("game", "rounds").filter(~pl.col("went_out")).height

import json
import re
import time

import pytest

import mtsim
from hosting import compiled, marked_line, python, write
from mtsim.experiments.check import check
from mtsim.experiments.check.check import SCENARIOS, seated
from mtsim.plugins.entrants import resolve_all
from mtsim.rules.switches import SWITCHES

pytestmark = pytest.mark.usefixtures("here")


def checked(strategy, games=1):
    return mtsim.check(strategy, games, seed=1).set_index("check")


def failures(found):
    return found[found["status"] == "failed"]["detail"].to_dict()


def test_the_tables_have_every_player_count_and_option():
    configs = [seated(table, resolve_all(["greedy"] * 2), 1, False) for table in SCENARIOS]
    assert {config.players for config in configs} == set(range(2, 9))
    for key, switch in SWITCHES.items():
        wanted = switch.options or (() if switch.bounds else (True, False))
        assert set(wanted) <= {config.rules[key] for config in configs}


@pytest.mark.slow
def test_a_sound_strategy_passes(cli):
    write("mine.py", "print('loading')\n" + compiled("return move.points * view.rng.random()"))
    rows = json.loads(cli("check", "mine.py", "--format", "json").stdout)
    assert [row["check"] for row in rows] == ["loads", "plays", "repeats", "uncompiled", "speed"]
    assert {row["status"] for row in rows} == {"passed"}
    assert rows[1]["games"] >= len(SCENARIOS)
    assert rows[-1]["games_per_second"] > 0


def test_a_fault_under_other_rules_fails_the_command(cli):
    write("mine.py", python("([0] * 13)[view.ends[0]]  # here\nreturn moves[0]"))
    printed = cli("check", "mine.py", "--games", 1, status=1).stdout
    assert marked_line("mine.py") in printed
    assert "--set max_pip=18" in printed


def test_an_illegal_move_at_one_player_count():
    class Mine(mtsim.Strategy):
        def choose(self, view, moves):
            return None if view.players == 7 else moves[0]

    assert "not one of moves" in failures(checked(Mine))["plays"]


def test_a_compile_error():
    found = checked(write("mine.py", compiled("return move.pionts  # here")))
    assert marked_line("mine.py") in failures(found)["loads"]
    assert list(found["status"]) == ["failed", *["skipped"] * 4]


@pytest.mark.parametrize(
    "text",
    [
        python("return random.choice(moves)"),
        "random.seed(1)\n" + python("return random.choice(moves)"),
        compiled("return np.random.random()"),
    ],
    ids=["unseeded", "seeded once", "compiled"],
)
@pytest.mark.slow
def test_results_that_differ_between_runs(text):
    [(name, detail)] = failures(checked(write("mine.py", text))).items()
    assert name == "repeats"
    assert "view.rng" in detail
    assert "mtsim debug mine.py" in detail


@pytest.mark.slow
def test_results_that_differ_uncompiled():
    found = checked(write("mine.py", compiled("return (move.points + 7) * 2**62 % 11")))
    assert list(failures(found)) == ["uncompiled"]


@pytest.mark.slow
def test_being_too_slow_uncompiled_is_no_failure(monkeypatch):
    monkeypatch.setattr(check, "_UNCOMPILED_TIMEOUT", 0.2)
    # The compiler sees that the loop does nothing.
    found = checked(write("mine.py", compiled("for _ in range(10**12): pass\nreturn 0")))
    assert list(found["status"]) == ["passed", "passed", "passed", "skipped", "passed"]


@pytest.mark.slow
def test_a_slow_strategy_plays_few_rounds():
    rounds = []

    class Slow(mtsim.Strategy):
        def on_round_start(self, view):
            rounds.append(view.round)
            time.sleep(0.06)

        def choose(self, view, moves):
            return moves[0]

    assert not failures(checked(Slow, games=None))
    assert max(rounds) == 13
    assert len(rounds) <= 2 * (13 + len(SCENARIOS) - 1)


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (
            "return moves[len(view.hand) % len(moves)]",
            r"would compile as it.*[\d,.]+ times as fast",
        ),
        (
            "return max(moves, key=lambda m: m.points)",
            r"would not work: max\(key=\).*mine.py, line",
        ),
    ],
)
@pytest.mark.slow
def test_it_says_whether_a_python_strategy_would_compile(here, body, advice):
    found = mtsim.check(write("mine.py", python(body)), games=14, seed=1).set_index("check")
    assert re.search(advice, found["detail"]["speed"])

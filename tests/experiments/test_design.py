import html
import json
from pathlib import Path

import pandas as pd
import pytest

import mtsim
from mtsim import InputError, Rules
from mtsim.experiments.design import design as module
from mtsim.experiments.design.goals import read_condition, verdict

PAIR = ["greedy", "random"]
SPACE = {"rounds": [1, 2, 3, 9]}


def design(games=600, **options):
    given = {"vary": SPACE, "want": "minutes<=45", "most": "minutes", "jobs": 1} | options
    return mtsim.design(PAIR, games, 4, 1, **given)


def test_a_design_finds_the_best_rules_that_meet_the_conditions_and_a_page_makes_the_case(cli):
    found = design(out="short", set={"name": "<i>Quick</i>"})
    assert found.rounds.tolist()[:2] == [3, 2]
    assert found.meets[0] and found.minutes_low[0] < found.minutes[0] < found.minutes_high[0] < 45
    assert mtsim.run(PAIR, 1, rules="short/rules.toml", jobs=1).rules.rounds == 3
    assert mtsim.load(Path("short", found.run[0])).seed != 1
    assert set(mtsim.balance("short").setting) >= {"<i>Quick</i>", "Printed game"}
    cli("report", "short", "--out", "page")
    page = Path("page/index.html").read_text(encoding="utf-8")
    assert "<i>Quick" not in page
    for text in ("<i>Quick</i>", "Printed game", "What differs", "Comebacks", "rounds = 3"):
        assert text in html.unescape(page)


def test_a_design_that_cannot_be_met_names_the_condition_in_the_way(here):
    best = design(want=["minutes<=45", "blocked>=90%"]).iloc[0]
    assert not best.meets
    assert verdict(best).startswith("None of 4 rule sets tried meets blocked>=0.9.")


def test_a_stopped_design_resumes_to_the_same_table(here, monkeypatch):
    whole = design(out="whole")

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module._Designer, "final_run", stop)
        design(out="stopped")
    pd.testing.assert_frame_equal(mtsim.resume("stopped", jobs=1), whole)


@pytest.mark.slow
def test_a_design_matches_a_sweep_in_a_fifth_of_its_games(here):
    vary = ["rounds=2:7:1", "hand_size=7,10,12,15"]
    swept = mtsim.sweep(vary[0], PAIR, 2000, 4, 2, and_=vary[1], jobs=1)
    swept = swept[swept.minutes <= 45].drop_duplicates("setting").set_index(["rounds", "hand_size"])
    best = design(24 * 2000 // 5, vary=vary, most="skill").iloc[0]
    assert swept.skill_high[best.rounds, best.hand_size] >= swept.skill.max()


@pytest.mark.parametrize("text", ["skill>=0.2", " Skill ≥ 20 % ", "skill=>.2"])
def test_a_condition_is_read_as_people_type_it(text):
    assert read_condition(text) == ("skill", ">=", 0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"want": "minute<=45"}, "Did you mean 'minutes'"),
        ({"want": "minutes"}, "put it in quotes"),
        ({"want": "skill>=20"}, "did you mean 20%"),
        ({"least": "skill"}, "not both"),
        ({"vary": ["rounds=1,2", "rounds=3"]}, "twice"),
        ({"games": 50}, "at the very least"),
    ],
)
def test_a_bad_design_is_refused_before_anything_is_stored(here, options, message):
    with pytest.raises(InputError, match=message):
        design(out="bad", **options)
    assert not Path("bad").exists()


def test_a_crossed_sweep_plays_every_combination_and_draws_heat_maps(cli):
    found = mtsim.sweep("rounds=1,2", PAIR, 40, 4, 1, and_="count.wild=0,3", jobs=1, out="grid")
    cells = found.drop_duplicates("setting")
    played = [mtsim.load(Path("grid", run)).rules for run in cells.run]
    pairs = list(zip(cells.rounds, cells["count.wild"], strict=True))
    assert pairs == [(1, 0), (1, 3), (2, 0), (2, 3)]
    assert played == [Rules({"rounds": rounds, "count.wild": wilds}) for rounds, wilds in pairs]
    assert (
        cells.minutes.tolist() == mtsim.balance("grid").query("measure == 'minutes'").value.tolist()
    )
    seats = json.loads(cli("winrates", "grid", "--by", "seat", "--format", "json").stdout)
    assert len(seats) == 4 * 2 * 4
    assert mtsim.figures.sweep_map_minutes(found).get_xlabel() in ("rounds", "count.wild")

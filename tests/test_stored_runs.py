"""A run stored by the first release. Every later version must open it, so never make it again."""

from pathlib import Path

import pytest

import mtsim
from harness import assert_same_rows
from mtsim.rules.ruleset import RULES_VERSION

FORMAT_1 = Path(__file__).parent / "stored" / "format-1"


def test_a_run_in_format_1_opens():
    run = mtsim.load(FORMAT_1)
    assert (run.seed, run.players, run.rules.rounds, run.partial) == (1, 3, 2, False)
    assert run.games.collect()["score"].to_list() == [53, 89, 73, 146, 200, 110, 51, 33, 106]
    assert (run.rounds.collect().height, run.turns.collect().height) == (18, 856)
    assert run.win_rates().set_index("strategy")["win_rate"].to_dict() == {"greedy": 0.5, "last": 0}
    assert "wild" in set(run.word_values()["word"])
    assert "last (seat 1) puts the engine, 12-12, on the hub" in run.replay(0)


@pytest.mark.skipif(RULES_VERSION != 1, reason="the fixture was played under rules version 1")
def test_a_seed_gives_the_same_games_until_the_rules_version_rises(tmp_path):
    again = mtsim.run(["greedy", "last=random"], 3, 3, 1, set={"rounds": 2}, jobs=1, out=tmp_path)
    assert_same_rows(again.path, FORMAT_1)

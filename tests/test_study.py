"""The published study's script still runs, on the public API alone."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

REPORTS = Path(__file__).parents[1] / "reports"


@pytest.mark.slow
def test_the_quick_mode_makes_every_published_file(here):
    command = [sys.executable, REPORTS / "study.py", "--quick", "--out", "page"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    made, published = (sorted((each / "study").iterdir()) for each in (here / "page", REPORTS))
    assert [path.name for path in made] == [path.name for path in published]
    assert re.search(r"\| Wild \| 50 \| -?\d", (here / "page/README.md").read_text("utf-8"))


def test_it_imports_nothing_private():
    text = "".join(path.read_text("utf-8") for path in REPORTS.glob("*.py"))
    assert set(re.findall(r"(?:from|import) (mtsim[\w.]*)", text)) == {"mtsim"}


def test_the_worth_of_an_extra_tile_is_found_where_it_is_known(monkeypatch):
    monkeypatch.syspath_prepend(REPORTS)
    from extra_tile import extra_tile

    luck, count, tile_cost = np.random.default_rng(1), 39_000, 3
    game, round_, hunted = (
        np.arange(count) // 13,
        np.arange(count) % 13,
        luck.integers(1, 40, count),
    )
    rows = []
    for seat in range(4):
        lap, finder = (seat - round_) % 4, (hunted - 1) % 4
        tiles = (hunted - 1) // 4 + (lap < finder)
        score = tile_cost * tiles + 5 * ((lap - finder) % 4) + luck.normal(0, 5, count)
        rows.append(pl.DataFrame({"game": game, "round": round_ + 1, "seat": seat, "score": score}))
    hunts = pl.LazyFrame({"game": game, "round": round_ + 1, "hunted": hunted})
    found = extra_tile(pl.concat(rows).lazy(), hunts, 0.7)
    assert -tile_cost - 0.2 < found["low"] < -tile_cost < found["high"] < -tile_cost + 0.2


def test_a_break_even_lies_on_the_line_between_two_penalties(monkeypatch):
    monkeypatch.syspath_prepend(REPORTS)
    from estimates import first_zero

    places = np.array([0, 100, 400])
    assert [first_zero(places, values) for values in ([3, 1, -2], [-1, 2, 2])] == [200, 0]
    assert np.isnan(first_zero(places, [3, 2, 1]))

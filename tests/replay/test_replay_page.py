"""The replay's page, in a real browser, at the sizes of a phone and of a desk."""

import itertools
import re

import polars as pl
import pytest

import mtsim
from browser import page  # noqa: F401

PHONE, DESK = {"width": 390, "height": 720}, {"width": 1280, "height": 720}
LONG = ["keep_words_until_stuck_v2", "keep_words_until_stuck_v3"]
LONGER = [f"{'x' * 30}{middle}{'y' * 30}" for middle in "ab"]

#: The parts that are off the screen, under the controls, or cut short.
HIDDEN = """(selector) => {
  const controls = document.querySelector("footer");
  return [...document.querySelectorAll(selector)].filter((part) => {
    const box = part.getBoundingClientRect();
    const floor = controls.contains(part) ? innerHeight : controls.getBoundingClientRect().top;
    const frame = part.parentElement.closest(".train, .tiles, body").getBoundingClientRect();
    return box.top < -1 || box.bottom > floor + 1 || box.left < frame.left - 1
      || box.right > frame.right + 1 || part.scrollWidth > part.clientWidth + 1
      || part.matches(".caption") && part.scrollHeight > part.clientHeight + 1;
  }).map((part) => `${location.hash} ${part.textContent}`);
}"""
STEP_THROUGH = f"""(selector) => Array.from({{ length: 25 }}).flatMap(() => {{
  document.getElementById("next").click();
  return ({HIDDEN})(selector);
}})"""


def play(folder, players, games=1, **rules):
    strategies = [f"{label}=random" for label in (*LONG, *LONGER, *"abcd")[:players]]
    return mtsim.run(strategies, games, seed=3, jobs=1, out=folder, set={"rounds": 2} | rules)


def show(tab, run, address="", size=PHONE, **options):
    path = run.path.resolve().with_suffix(".html")
    run.replay(**{"game": 0} | options, html=path)
    tab.set_viewport_size(size)
    tab.goto("about:blank")
    tab.goto(path.as_uri() + address)


@pytest.mark.parametrize(
    ("players", "seat", "size"), [(2, 0, PHONE), (4, None, PHONE), (8, None, PHONE), (8, 5, DESK)]
)
@pytest.mark.slow
def test_what_changed_is_in_view_and_the_end_is_whole(here, page, players, seat, size):  # noqa: F811
    run = play("run", players)
    show(page, run, "#round=1&move=20", size, seat=seat)
    assert page.evaluate(STEP_THROUGH, "main .fresh, #direction, #boneyard, .caption") == []

    page.keyboard.press("PageDown")
    assert page.locator(".winner").count() == 0
    page.keyboard.press("End")
    assert page.evaluate(HIDDEN, ".caption, #lines, .winner") == []
    winner = run.games.collect().sort("score").row(0, named=True)
    for part in ("#lines", ".outcome"):
        assert page.inner_text(part).endswith(f"with {winner['score']} points.")
    assert page.locator("section").nth(winner["seat"]).locator(".winner").count() == 1
    assert page.locator(".winner").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


def test_labels_are_told_apart_and_hidden_hands_are_counted(here, page):  # noqa: F811
    run = play("run", 4)
    for size in (PHONE, DESK):
        show(page, run, "#round=2&move=9999", size, seat=0)
        names = page.locator("h2").all_inner_texts()
        assert len(set(names)) == 5
        assert set(LONG) <= set(names)
        assert page.evaluate("all('h2').every(name => name.scrollWidth <= name.clientWidth)")
    assert all(label in page.inner_text("header") for label in LONGER)
    left = run.rounds.filter(round=2).collect().sort("seat")["left"].list.len()
    assert [int(text.split()[0]) for text in page.locator(".count").all_inner_texts()] == list(left)


def test_rules_without_a_mexican_train_show_none(here, page):  # noqa: F811
    run = play("run", 2, mexican_opens="never")
    show(page, run, "#round=2&move=9999")
    assert page.locator("section").count() == 2 and page.locator(".winner").count()
    assert not re.search("Mexican (train|empty)", run.replay(0) + page.inner_text("main"))


def test_a_move_has_an_address(here, page):  # noqa: F811
    show(page, run := play("run", 2), round=2)
    for _ in range(3):
        page.click("#next")
    caption = page.inner_text("#lines")
    step = page.inner_text("#when").removeprefix("Step ")
    assert page.url.endswith(f"#round=2&step={step}")
    [row] = run.turns.filter(round=2, step=int(step)).collect().to_dicts()
    assert f"(seat {row['seat']})" in caption.split(" plays")[0]
    page.check("#numerals")
    page.reload()
    assert page.inner_text("#lines") == caption and page.is_checked("#numerals")
    page.evaluate("location.hash = '#round=2&step=0'")
    page.wait_for_function("byId('when').textContent === 'Deal'")


def test_going_out_on_a_double_leaves_no_demand(here, page):  # noqa: F811
    run = play("run", 2, games=40, max_pip=6)
    last = run.turns.group_by("game", "round").last().collect().sort("game", "round")
    is_double = pl.col("tile") == pl.format("{}-{}", "far", "far")
    game, number = last.filter(is_double, action="place").select("game", "round").row(0)
    show(page, run, f"#round={number}&move=9999", game=game)
    assert "goes out" in page.inner_text("#lines")
    assert not re.search("cover|needs", page.inner_text("body"))
    last_turn = run.replay(game, number).rpartition("\nTurn ")[2]
    assert "double" not in last_turn


def test_a_derail_and_a_reverse_name_the_seats(here, page):  # noqa: F811
    show(page, play("run", 4, **{"count.derail": 8, "count.reverse": 8}))
    derails = reverses = 0
    for steps in page.evaluate("rounds"):
        for before, step in itertools.pairwise(steps):
            line = step["lines"][0]
            assert not re.search("left|right|clockwise", line + step["direction"])
            for giver, taker in re.findall(r"(\d) to (\d)", line):
                derails += 1
                assert step[f"train{taker}"][-1] == before[f"train{giver}"][-1]
            if order := re.search(r"order of play is now seats (\d)", line):
                reverses += 1
                way = {"↓": 1, "↑": -1}[step["direction"][0]]
                assert int(order[1]) == (step["actor"] + way) % 4
    assert derails > 5
    assert reverses > 2


@pytest.mark.parametrize("size", [DESK, {"width": 844, "height": 390}])
@pytest.mark.slow
def test_a_large_hand_is_shown_whole_and_the_controls_leave_room(here, page, size):  # noqa: F811
    show(page, play("run", 4, hand_size=24), "#round=1&step=40", size)
    assert page.evaluate("all('.tiles').every(hand => hand.scrollWidth <= hand.clientWidth)")
    controls = page.locator("footer").bounding_box()
    assert controls["width"] * controls["height"] < 0.4 * size["width"] * size["height"]

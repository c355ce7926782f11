"""A replay tells what the log holds, and no more than its viewer may know."""

import io
import json
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl
import pytest

import mtsim
from browser import page  # noqa: F401
from mtsim.store.own_files import write_own

LABELS = ["</script><b>$x$", "=1+1", "列车 {{7*7}}"]
RULE_SETS = {
    "deluxe": {"set": {"rounds": 3}},
    "classic": {"rules": "classic", "set": {"rounds": 3}},
    "wordy": {
        "set": {f"count.{word}": 6 for word in map(str, mtsim.Word)}
        | {"max_pip": 6, "self_target": True, "must_play_words": False, "engine": "first_drawn"}
    },
    "timed": {"set": {"minutes": 30, "max_pip": 18, "out_on_double": False, "own_double": "mark"}},
}
PLUGIN = """
import pathlib
from mtsim import Strategy

pathlib.Path("was-run").touch()

class Mine(Strategy):
    def choose(self, view, moves):
        return moves[0]
"""


def play(folder, strategies=("random", "greedy", "random"), **options):
    return mtsim.run(list(strategies), games=3, seed=5, jobs=1, out=folder, **options)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replays")
    named = [f"{label}=random" for label in LABELS]
    return {name: play(folder / name, named, **rules) for name, rules in RULE_SETS.items()}


def rows(table, game=0):
    return table.filter(pl.col("game") == game).collect().to_dicts()


def deeds(text):
    """The seat and the rest of each sentence about an action."""
    verbs = "draws|puts|plays|passes|adds|leaves|loses"
    return [
        (int(seat), deed)
        for seat, deed in re.findall(rf"^.*?\(seat (\d)\) ((?:{verbs}).*)$", text, re.MULTILINE)
    ]


def tiles_in(text):
    return [name.lower() for name in re.findall(r"\d+-\d+|\b[A-Z][a-z]+", text)]


def steps_of(path):
    """Each round's steps, as the page's source holds them."""
    source = re.search(r'id="rounds">(.*?)</script>', Path(path).read_text("utf-8"), re.DOTALL)
    return json.loads(source[1])


@pytest.mark.parametrize("name", RULE_SETS)
def test_each_logged_action_is_told_in_order(runs, name):
    run = runs[name]
    for (seat, deed), row in zip(deeds(run.replay(1)), rows(run.turns, 1), strict=True):
        assert seat == row["seat"]
        named = tiles_in(re.sub(r" as \d+-\d+|Mexican|a Skip", "", deed))
        assert named == [row[column] for column in ("tile", "gave", "got") if row[column]]
        assert deed.endswith(f"[{row['choices']} choices] (step {row['step']})") == (
            (row["choices"] or 0) > 1
        )
        if row["target"] is not None and not re.search("own train|themselves", deed):
            assert f"(seat {row['target']})" in deed
        if row["action"] == "place":
            places = {-1: "the Mexican train", seat: "their own train"}
            assert places.get(row["train"], f"(seat {row['train']})") in deed
            assert f"leaving {row['far']}." in deed or f"{row['far']}-{row['far']}" in deed


@pytest.mark.parametrize("name", RULE_SETS)
def test_deals_hands_and_scores_are_those_stored(runs, name):
    run = runs[name]
    for row in rows(run.rounds):
        lines = run.replay(0, row["round"]).splitlines()
        who = re.escape(f"{row['strategy']} (seat {row['seat']})")
        [dealt] = [match[1] for line in lines if (match := re.search(f"^.{{10}}{who}: (.*)", line))]
        [end] = [at for at, line in enumerate(lines) if re.search(f"{who} scores", line)]
        assert tiles_in(dealt) == row["dealt"]
        assert f"scores {row['score']}," in lines[end]
        assert sorted(tiles_in(lines[end + 1].split(":")[1])) == sorted(row["left"])
    winner = max(rows(run.games), key=lambda row: row["win"])
    assert f"(seat {winner['seat']}) wins the game with {winner['score']} points" in lines[-1]


def test_a_skip_lies_on_the_train_until_it_costs_a_turn(runs):
    text = runs["wordy"].replay(0)
    laid = re.findall(r"plays Skip on .*?\(seat (\d)\).*\n.*Hand.*\n(.*)", text)
    assert len(laid) > 5
    for seat, ends in laid:
        assert re.search(rf"seat {seat} (on \d+|empty) \([^)]*Skip", ends)


@pytest.mark.parametrize("seat", [0, 2])
def test_a_seat_is_told_only_the_tiles_that_it_saw(runs, seat):
    run = runs["wordy"]
    text = run.replay(0, seat=seat)
    assert "seed" not in text
    for (actor, deed), row in zip(deeds(text), rows(run.turns), strict=True):
        seen = [row["tile"]] * (actor == seat or row["action"] not in ("hunt", "draw"))
        if row["target"] == seat or (actor == seat and row["tile"] == "trade"):
            seen += [row["gave"], row["got"]]
        assert tiles_in(re.sub(r" as \d+-\d+|Mexican|a Skip", "", deed)) == list(filter(None, seen))
        assert actor == seat or "choices" not in deed


def test_tiles_that_a_seat_never_saw_are_not_in_the_text_or_the_source(runs, tmp_path):
    run, secrets = runs["deluxe"], 0
    for round in (1, 2, 3):
        told = run.replay(0, round, seat=1, html=tmp_path / "seat.html")
        source = (tmp_path / "seat.html").read_text("utf-8").split("<script>")[0]
        seen = {
            row[column]
            for row in rows(run.turns)
            if row["round"] == round
            and row["tile"] == "trade"
            and 1 in (row["seat"], row["target"])
            for column in ("gave", "got")
        }
        for row in rows(run.rounds):
            if row["round"] == round and row["seat"] != 1:
                for tile in {tile for tile in row["left"] if "-" in tile} - seen:
                    secrets += 1
                    assert not re.search(rf"(?<![\d:])(?<!as ){tile}\b", told + source)
        for step in steps_of(tmp_path / "seat.html")[0]:
            assert set(step.get("hand0", []) + step.get("hand2", [])) <= {"?"}
    assert secrets >= 5


@pytest.mark.parametrize("log", ["games", "rounds"])
def test_with_no_turn_log_built_ins_are_played_again(runs, tmp_path, log):
    named = [f"{label}=random" for label in LABELS]
    text = play(tmp_path / "run", named, log=log, **RULE_SETS["deluxe"]).replay(2)
    assert "the scores match" in text
    assert deeds(text) == deeds(runs["deluxe"].replay(2))


def test_a_plugin_runs_only_with_rerun_and_a_change_is_reported(here, cli):
    plugin, trace = here / "mine.py", here / "was-run"
    plugin.write_text(PLUGIN)
    for log in ("games", "turns"):
        play(log, ["mine.py", "greedy"], log=log, set={"rounds": 2})
    trace.unlink()
    assert "--rerun" in cli("replay", "games", 0, status=2).stderr
    logged = cli("replay", "turns", 0).stdout
    assert not trace.exists()

    again = mtsim.load("games").replay(0, rerun=True)
    assert deeds(again) == deeds(logged)
    assert "changed" not in again
    plugin.write_text(PLUGIN.replace("moves[0]", "list(moves)[0]"))
    assert "'mine' has changed" in mtsim.load("games").replay(0, rerun=True)
    plugin.write_text(PLUGIN.replace("moves[0]", "moves[-1]"))
    with pytest.raises(mtsim.RunError, match=r"does not match.*'mine' has changed"):
        mtsim.load("games").replay(0, rerun=True)


@pytest.mark.parametrize(
    "edit",
    [
        {"target": "mine.py:Mine"},
        {"target": "mine:Mine"},
        {"target": "builtin:greedy=mine.py"},
        {"target": "", "spec": "mine.py"},
        {"module": "mine", "name": "Mine"},
    ],
)
def test_a_record_that_only_claims_to_be_built_in_is_not_run(runs, here, edit):
    (here / "mine.py").write_text(PLUGIN)
    shutil.copytree(runs["deluxe"].path, "run", ignore=shutil.ignore_patterns("turns"))
    manifest = json.loads(Path("run/run.json").read_text())
    del manifest["checksum"]
    manifest["log"] = "rounds"
    manifest["entrants"][0] |= edit
    Path("run/run.json").write_text(json.dumps(manifest))
    with pytest.raises(mtsim.InputError, match="--rerun"):
        mtsim.load("run").replay(0)
    assert not (here / "was-run").exists()


def test_a_log_that_the_engine_cannot_follow_is_an_error(runs, here):
    shutil.copytree(runs["deluxe"].path, "run")
    manifest = json.loads(Path("run/run.json").read_text())
    del manifest["checksum"]
    Path("run/run.json").write_text(json.dumps(manifest | {"seed": 6}))
    with pytest.raises(mtsim.RunError, match="disagree at round 1"):
        mtsim.load("run").replay(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": 3}, "no game 3"),
        ({"game": -1}, "game"),
        ({"game": 0, "round": 4}, "round"),
        ({"game": 0, "seat": 3}, "seat"),
        ({"game": 0, "html": "notes.txt"}, "did not write it"),
        ({"game": 0, "html": "notes.txt/game.html"}, "Cannot write"),
    ],
)
def test_bad_input_is_refused(runs, here, arguments, message):
    (here / "notes.txt").write_text("mine")
    with pytest.raises(mtsim.InputError, match=message):
        runs["deluxe"].replay(**arguments)
    assert [file.read_text() for file in here.iterdir()] == ["mine"]


def test_the_page_steps_through_the_game_by_keyboard(runs, tmp_path, page):  # noqa: F811
    run = runs["deluxe"]
    told = deeds(run.replay(0, html=tmp_path / "game.html"))
    page.goto((tmp_path / "game.html").as_uri())
    assert page.locator("h2").all_inner_texts()[:3] == [row["strategy"] for row in rows(run.games)]
    assert page.inner_text("#when") == "Deal"
    for _, deed in [each for each in told if "the engine" not in each[1]][:8]:
        page.keyboard.press("ArrowRight")
        assert deed.partition(" (step")[0] in page.inner_text("#lines")
    shown = page.inner_text("#lines")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#lines") == shown

    page.keyboard.press("PageDown")
    page.keyboard.press("End")
    for row in rows(run.rounds)[3:6]:
        hand = page.locator(".hand").nth(row["seat"]).locator("title").all_text_contents()
        assert sorted(hand) == sorted(row["left"])
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#lines").startswith("Round 3")
    page.keyboard.press("End")
    assert "wins the game" in page.inner_text("#lines")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("option", ["--html", "--figure"])
@pytest.mark.parametrize("name", ["page.html", "picture.png", "picture.svg"])
def test_only_an_unedited_file_of_mtsims_is_replaced(tmp_path, name, option):
    path = tmp_path / name
    plt.figure().savefig(picture := io.BytesIO(), format="png")
    content = picture.getvalue() if name.endswith("png") else b"<p>one</p>\n"
    for _ in range(2):
        write_own(path, content, option)
    if name.endswith("png"):
        assert plt.imread(path).size
    else:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))  # as Git may
        write_own(path, content, option)
    for theirs in (content, b"", path.read_bytes()[:20] + b"x" + path.read_bytes()[20:]):
        path.write_bytes(theirs)
        with pytest.raises(mtsim.InputError, match=f"did not write it.*another {option}"):
            write_own(path, content, option)
        assert path.read_bytes() == theirs

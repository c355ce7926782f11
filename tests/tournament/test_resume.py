"""Resuming and extending runs, and runs whose files are damaged, foreign or from other versions."""

import json
import os
import shutil
from pathlib import Path

import polars as pl
import pytest

import mtsim
from harness import TABLES, assert_same_rows, files_in, table
from mtsim import InputError, RunError
from mtsim.store.layout import claim_folder

FIRST = "000000000000-000000000099.parquet"
PLUGIN = """
from mtsim import Strategy

class Picky(Strategy):
    place: int = 0

    def choose(self, view, moves):
        return moves[self.place]
"""


def play(out, games=120, seed=1, strategies=("greedy", "random"), **options):
    return mtsim.run(strategies, games, seed=seed, jobs=1, set={"rounds": 2}, out=out, **options)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return play(tmp_path_factory.mktemp("reference")).path


@pytest.fixture
def run(here, reference):
    return shutil.copytree(reference, Path("r"))


def edit_manifest(run, **changes):
    path = run / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_unchecked(run, **changes):
    content = json.loads((run / "run.json").read_text())
    del content["checksum"]
    (run / "run.json").write_text(json.dumps(content | changes))


def assert_refused(run, error, message, **options):
    before = files_in(run)
    with pytest.raises(error, match=message):
        mtsim.resume(run, **options)
    assert files_in(run) == before


def test_games_extends_a_finished_run(cli, reference):
    play("r", 17)
    done = cli("resume", "r", "--games", 120, "--jobs", 2, "--format", "json")
    assert [row["games"] for row in json.loads(done.stdout)] == [120, 120]
    assert_same_rows("r", reference)


def test_a_finished_run_is_left_as_it_is(run, capsys):
    before = files_in(run)
    assert not mtsim.resume(mtsim.load(run)).partial
    assert "already has its 120 games" in capsys.readouterr().err
    assert files_in(run) == before


def test_games_can_cut_a_run_short_but_never_removes_any(run, reference):
    edit_unchecked(run, games=1_000_000)
    assert_refused(run, InputError, "already reaches 120 games", games=119)
    assert not mtsim.resume(run, 120).partial
    assert_same_rows(run, reference)


def test_an_extension_that_would_not_fit_is_refused(run):
    assert_refused(run, InputError, "is free for r", games="100B")


def test_another_rules_version_can_be_read_but_not_resumed(run):
    edit_manifest(run, versions={"rules": 0, "mtsim": "0.0.1"})
    assert_refused(run, InputError, "rules version 0.*Use mtsim 0.0.1", games=130)
    assert len(mtsim.load(run).win_rates()) == 2


def test_a_changed_built_in_is_refused(run):
    entrants = json.loads((run / "run.json").read_text())["entrants"]
    edit_manifest(run, entrants=[entrants[0], entrants[1] | {"code": "older"}])
    assert_refused(run, InputError, "code of strategy 'random' has changed", games=130)


def test_a_plugin_resumes_from_any_folder_until_it_changes(here, monkeypatch):
    plugin = here / "été, [v2] *" / "my bot, =final?.py"
    plugin.parent.mkdir()
    plugin.write_text(PLUGIN)
    named = [f"last={plugin.relative_to(here)},place=-1", "greedy"]
    whole, run = play(here / "whole", 6, strategies=named), play(here / "r", 2, strategies=named)
    monkeypatch.chdir(whole.path)
    assert_same_rows(mtsim.resume(run, 6, jobs=1).path, whole.path)
    plugin.write_text(PLUGIN.replace("self.place", "0"))
    assert_refused(run.path, InputError, "code of strategy 'last' has changed", games=7)
    plugin.unlink()
    assert_refused(run.path, InputError, "no file .*my bot", games=7)
    assert len(mtsim.load(run.path).win_rates()) == 2


def test_a_moved_plugins_path_can_be_edited(here, capsys):
    (here / "old.py").write_text(PLUGIN)
    run = play("r", 2, strategies=["mine=old.py", "greedy"]).path
    (here / "moved").mkdir()
    (here / "old.py").rename("moved/old.py")
    (run / "run.json").write_text((run / "run.json").read_text().replace("old.py", "moved/old.py"))
    assert mtsim.resume(run, 3, jobs=1).games.collect().height == 6
    assert "run.json has been changed" in capsys.readouterr().err


def truncate(path):
    path.write_bytes(path.read_bytes()[:-20])


def from_another_run(path):
    shutil.copy(play("other", seed=2).path / path.parent.name / FIRST, path)


def from_another_table(path):
    other = "games" if path.parent.name != "games" else "rounds"
    shutil.copy(path.parents[1] / other / FIRST, path)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    ("harm", "fault"),
    [
        (truncate, "is truncated"),
        (lambda path: path.write_bytes(b""), "is truncated"),
        (Path.unlink, "is missing"),
        (from_another_run, "is not part of this run"),
        (from_another_table, "is not part of this run"),
        (lambda path: pl.read_parquet(path).head().write_parquet(path), "is not part of this run"),
    ],
)
def test_a_damaged_file_is_named_and_its_games_are_played_again(
    run, reference, capsys, name, harm, fault
):
    path = run / name / FIRST
    harm(path)
    content = [path.read_bytes()] if path.exists() else []
    with pytest.raises(RunError) as raised:
        mtsim.load(run)
    assert f"{path} {fault}" in str(raised.value)
    assert str(raised.value).endswith("mtsim resume r")
    mtsim.resume(run, jobs=1)
    assert f"{path} {fault}" in capsys.readouterr().err
    assert_same_rows(run, reference)
    assert list(files_in(run / "set-aside").values()) == content


@pytest.mark.parametrize(
    "name", ["mine.parquet", "000000000120-000000000199.parquet", FIRST.replace("99", "49")]
)
def test_an_extra_file_is_named_and_set_aside(run, reference, name):
    shutil.copy(run / "games" / FIRST, run / "games" / name)
    with pytest.raises(RunError, match=f"{name} is not part of this run"):
        mtsim.load(run)
    assert_same_rows(mtsim.resume(run).path, reference)


def test_files_from_a_twin_never_count_a_game_twice(run, reference):
    twin = play("twin", 30).path
    for name in TABLES:
        shutil.copytree(twin / name, run / name, dirs_exist_ok=True)
    with pytest.raises(RunError, match=r"029\.parquet repeats games"):
        mtsim.load(run)
    assert_same_rows(mtsim.resume(run).path, reference)


def test_a_lost_table_is_made_again(run, reference):
    shutil.rmtree(run / "turns")
    with pytest.raises(RunError, match="is missing"):
        mtsim.load(run)
    assert_same_rows(mtsim.resume(run, jobs=1).path, reference)


def test_a_file_of_another_kind_is_named_and_left(run, capsys):
    (run / "games" / "notes.txt").write_text("mine")
    assert not mtsim.resume(run).partial
    assert "notes.txt is not part of this run" in capsys.readouterr().err
    assert (run / "games" / "notes.txt").read_text() == "mine"


def test_games_that_a_crash_left_uncommitted_do_not_count(run, reference, cli):
    (run / "games" / FIRST).unlink()
    edit_unchecked(run, chunks=[])
    done = cli("winrates", run, "--format", "json")
    assert "partial: it has 20 of 120 games" in done.stderr
    assert f"{run / 'turns' / FIRST} has no games file" in done.stderr
    assert [row["games"] for row in json.loads(done.stdout)] == [20, 20]
    assert mtsim.load(run).turns.select(pl.min("game")).collect().item() == 100
    assert_same_rows(mtsim.resume(run, jobs=1).path, reference)


def test_a_run_killed_before_its_first_game(run, reference):
    for name in TABLES:
        shutil.rmtree(run / name)
    edit_unchecked(run, chunks=[])
    with pytest.raises(RunError, match="no finished games yet"):
        mtsim.load(run).win_rates()
    assert_same_rows(mtsim.resume(run, jobs=1).path, reference)


def test_a_folder_whose_run_was_killed_before_it_began_is_free(here, reference):
    (here / ".lock").touch()
    (here / ".run.json.draft").write_text("{")
    assert_same_rows(play(here).path, reference)


def test_commands_that_start_together_get_their_own_folders(here):
    assert len({claim_folder(None) for _ in range(5)}) == 5


def test_a_newer_format_gets_a_clear_message(run):
    edit_manifest(run, format=4)
    with pytest.raises(InputError, match=r"format 4, from a newer mtsim.*Upgrade"):
        mtsim.load(run)
    assert_refused(run, InputError, "from a newer mtsim")


@pytest.mark.parametrize("text", ["", "{", "[]", "{}", '{"format": 1}', '{"format": "x"}', "\0"])
def test_an_unreadable_manifest_is_named(run, text):
    (run / "run.json").write_text(text)
    assert_refused(run, RunError, r"run\.json is damaged")


@pytest.mark.parametrize("key", ["seed", "players", "games", "log", "entrants", "rules", "chunks"])
@pytest.mark.parametrize("value", [None, -1, 1.5, [7], {"x": 1}])
def test_a_manifest_with_a_senseless_value_is_named(run, key, value):
    edit_unchecked(run, **{key: value})
    with pytest.raises(RunError, match=r"run\.json is damaged"):
        mtsim.load(run)


def test_a_folder_that_is_no_run_is_left_alone(here):
    assert_refused(here, InputError, "has no run.json")
    assert_refused(here / "absent", InputError, "no such folder")


@pytest.mark.parametrize(
    "name",
    ["two words", "a,b", "été 列車", "[ab]", "game=3", "100%25", "-x", "{a,b}'$"]
    + ["*?", 'a"b\\c', "s3:x", "line\nbreak"] * (os.name == "posix"),
)
def test_odd_paths(here, reference, name):
    play("a", 5, seed=2)  # which a path read as a pattern would match
    play(name, 20)
    run = mtsim.resume(name, 120, jobs=1)
    for each in TABLES:
        expected = table(reference, each)
        assert getattr(run, each).select(expected.columns).collect().equals(expected)


def test_a_tilde_that_names_no_user_is_part_of_the_path(here):
    mtsim.run("greedy", 1, jobs=1, out="~no such user")
    assert mtsim.resume("~no such user").path == Path("~no such user")

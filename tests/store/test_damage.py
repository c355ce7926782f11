"""A flipped bit anywhere gives the right figures or an error that names the file."""

import dataclasses
import errno
import json
import multiprocessing
import os
import shutil
import sys
from pathlib import Path

import pytest

import mtsim
from harness import TABLES, assert_same_rows
from mtsim import MtsimError, RunError
from mtsim.experiments.timing import command as timing_command
from mtsim.store.manifest import read_manifest
from mtsim.store.studies import load_study
from mtsim.store.writer import locked

STORED = Path(__file__).parents[1] / "stored" / "format-2"
SMALL = {"seed": 1, "jobs": 1, "set": {"rounds": 2}}


@pytest.fixture
def run(here):
    return shutil.copytree(STORED, Path("r"))


def flips(path, stride):
    """Leaves the file with each of many bits flipped in turn, some in every last byte."""
    sound = path.read_bytes()
    bits = 8 * len(sound)
    for bit in {*range(0, bits, stride), *range(bits - 8 * 200, bits, 7)}:
        harmed = bytearray(sound)
        harmed[bit // 8] ^= 1 << bit % 8
        path.write_bytes(harmed)
        yield


@pytest.mark.parametrize("name", TABLES)
def test_any_flip_in_a_table_names_the_file(run, name):
    [path] = (run / name).iterdir()
    for _ in flips(path, stride=401):
        with pytest.raises(RunError, match=f"{name}.{path.name}"):
            getattr(mtsim.load(run), name)


def test_any_flip_in_the_manifest_is_named_or_harmless(run):
    def figures(manifest):
        entrants = [(each.label, each.parameters) for each in manifest.entrants]
        return dataclasses.replace(manifest, entrants=entrants, versions={}, edited=False)

    sound = read_manifest(run)
    for _ in flips(run / "run.json", stride=3):
        try:
            read = read_manifest(run)
        except MtsimError as error:
            assert "run.json" in str(error)
        else:
            assert figures(read) == figures(sound)
            assert read.edited or read == sound


@pytest.mark.parametrize("name", ["study.json", "results.parquet"])
@pytest.mark.slow
def test_any_flip_in_a_study_is_named(here, name):
    mtsim.sweep("count.wild=0,2", "greedy", 5, out="s", **SMALL)
    assert len(load_study(Path("s")).results) == 2
    for _ in flips(Path("s", name), stride=101):
        with pytest.raises(MtsimError, match=name):
            load_study(Path("s"))


def test_only_what_is_read_is_checked_but_resume_checks_all(here):
    run = mtsim.run("greedy", 3, out="r", **SMALL).path
    shutil.copytree(run, "sound")
    [path] = (run / "turns").iterdir()
    harmed = bytearray(path.read_bytes())
    harmed[len(harmed) // 2] ^= 1
    path.write_bytes(harmed)
    assert len(mtsim.load(run).win_rates()) == 1
    with pytest.raises(RunError, match=f"{path.name} does not match its checksum"):
        mtsim.load(run).word_values()
    assert_same_rows(mtsim.resume(run, jobs=1).path, "sound")
    assert [each.read_bytes() for each in (run / "set-aside").iterdir()] == [harmed]


def test_a_file_managers_litter_is_passed_over(run, capsys):
    [path] = (run / "games").iterdir()
    Path("new").mkdir()
    for name in (f"._{path.name}", ".DS_Store", "Thumbs.db"):
        path.with_name(name).write_bytes(b"\0\5\26\7")
        Path("new", name).touch()
    assert mtsim.load(run).games.collect().height == 9
    assert capsys.readouterr().err == ""
    assert not mtsim.run("greedy", 1, out="new", **SMALL).partial


def test_the_files_that_an_entrant_read_are_stored_and_in_the_run_id(run):
    manifest = read_manifest(run)
    assert read_manifest(STORED.with_name("format-1")).entrants[0].files == {}
    entrants = [dataclasses.replace(each, files={"w.txt": "ab"}) for each in manifest.entrants]
    dataclasses.replace(manifest, entrants=entrants, run_id="").write(run)
    assert read_manifest(run).entrants == entrants
    assert read_manifest(run).run_id != dataclasses.replace(manifest, run_id="").run_id


def test_timing_on_a_full_disk_keeps_its_result(here, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    stored = mtsim.timing("greedy", 5, **SMALL)
    monkeypatch.setattr("mtsim._util.files.os.fsync", full)
    result = mtsim.timing("greedy", 5, out="t", **SMALL)
    assert result.equals(stored)
    assert result.attrs["path"] is None
    assert f"{Path('t', 'results.parquet')}: No space" in capsys.readouterr().err
    with pytest.raises(RunError, match="could not be stored"):
        timing_command(["greedy"], "5", seed=1, jobs=1)
    assert "If you play like greedy" in capsys.readouterr().out


def test_any_command_that_may_write_leaves_no_rows_that_do_not_count(here, capsys):
    run = mtsim.run("greedy", 4, seed=1, jobs=1, out="run", set={"rounds": 1})
    manifest = dataclasses.replace(run._stored.manifest, chunks=[])
    manifest.write(run.path)
    last = max(Path("run/games").iterdir())
    last.unlink()
    with locked(run.path):  # a writer may be about to commit them
        mtsim.load("run")
        assert (run.path / "turns" / last.name).exists()
    mtsim.load("run")
    for table in ("rounds", "turns"):
        assert not (run.path / table / last.name).exists()
    assert len(list(Path("run/set-aside").iterdir())) == 2


def test_a_table_too_long_for_polars_is_refused_with_the_way_round(here, monkeypatch):
    run = mtsim.run("greedy", 2, seed=1, jobs=1)
    monkeypatch.setattr("mtsim.store.frames._MOST_ROWS", 1000)
    assert run.games.collect().height == 8
    with pytest.raises(mtsim.RunError, match=r"rows, and this build of polars.*DuckDB"):
        run.turns.head()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_polars_after_a_fork_is_refused_and_does_not_hang(here):
    run = mtsim.run("greedy", 2, seed=1, jobs=1)
    run.games.collect()
    forking = multiprocessing.get_context("fork")
    with forking.Pool(1) as pool, pytest.raises(mtsim.RunError, match="spawn"):
        pool.apply_async(getattr, (run, "games")).get(60)
    assert run.games.collect().height == 8


@pytest.mark.parametrize(
    ("edit", "cause"), [({"code": 1}, "in 'entrants'.*code"), ({"files": []}, "files")]
)
def test_a_wrong_edit_of_the_manifest_names_its_key(run, edit, cause):
    content = json.loads((run / "run.json").read_text())
    content["entrants"][0] |= edit
    content.pop("checksum", None)
    (run / "run.json").write_text(json.dumps(content))
    with pytest.raises(RunError, match=cause):
        mtsim.load(run)

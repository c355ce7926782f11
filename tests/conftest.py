import os
import subprocess
import sys

import pytest

from harness import MTSIM, Started


@pytest.fixture(scope="session", autouse=True)
def own_list_of_plugins(tmp_path_factory):
    """The tests' plugins stay off the list of those that the developer has used."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(here):
    """Run `mtsim` as a user would, in the working folder, and check its exit status."""

    def call(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "mtsim", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return call


@pytest.fixture
def start(here, tmp_path_factory):
    """Start `mtsim` in the background. Whatever is left of it is killed after the test."""
    started = []

    def call(*arguments, program=MTSIM, **environment):
        scratch = tmp_path_factory.mktemp("started")
        environment = {"TMPDIR": str(scratch)} | environment
        started.append(Started(scratch / "stderr", (*program, *arguments), environment))
        return started[-1]

    yield call
    for each in started:
        each.kill()

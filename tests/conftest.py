import os
import subprocess
import sys

import pytest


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

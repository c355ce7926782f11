"""The code in the README and under docs/ runs: each page in order, in an empty folder."""

import contextlib
import io
import re
import shlex
from pathlib import Path
from unittest import mock

import pytest

import mtsim
from mtsim.cli.application import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "reports/README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: Each command that plays games is cut down to this many, unless its page quotes the results.
FEW_GAMES = {"run": 40, "resume": 60, "compare": 20, "rank": 60, "sweep": 10, "timing": 10}
FEW_GAMES |= {"tune": 400, "design": 600, "train": 2}
EXACT_PAGES = {"tutorial.md"}
MAKE_TARGETS = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = {"python": r"# (strategies/\w+\.py)\n", "toml": r"# ([\w-]+\.toml)\n"}


def shortened(arguments):
    is_a_game = arguments[:2] == ["resume", "mine"]
    if arguments[0] in FEW_GAMES and not is_a_game:
        return [*arguments, "--games", str(FEW_GAMES[arguments[0]])]
    return [*arguments, "--rollouts", "100"] if arguments[0] == "advise" else arguments


def run_commands(text, is_exact):
    """What starts a server, installs or measures is only checked to exist."""
    for line in text.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "make":
            assert arguments[0] in MAKE_TARGETS
        elif program == "python":
            assert (ROOT / arguments[0]).exists()
        elif program not in (".", "dask") and "--scheduler" not in arguments:
            assert program == "mtsim"
            out = Path(arguments.pop() if ">" in arguments else "printed")
            arguments = [each for each in arguments if each != ">"]
            typed = mock.patch("sys.stdin", io.StringIO("1\n1\n1\nhint\nquit\n"))
            with typed, out.open("w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
                status = app(arguments if is_exact else shortened(arguments), standalone_mode=False)
            assert not status, line


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_the_code_runs(page, here, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    text, scope = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    cells = tmp_path_factory.mktemp("cells")
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language in FILE_NAME and (named := re.match(FILE_NAME[language], code)):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            # As in a notebook, each cell has source text. Its lines keep their numbers on the page.
            cell = cells / f"{page.stem}_{block.start()}.py"
            cell.write_text("\n" * text.count("\n", 0, block.start(2)) + code, encoding="utf-8")
            exec(compile(cell.read_bytes(), cell, "exec"), scope)
        elif language == "sh":
            run_commands(code, page.name in EXACT_PAGES)


def anchors(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    classes = (mtsim.View, mtsim.Position, mtsim.Run, mtsim.Strategy)
    members = [name for cls in classes for name in vars(cls) if not name.startswith("_")]
    names = {*mtsim.__all__, *mtsim.Move._fields, *members}
    assert names - set(re.findall(r"`(?:mtsim\.)?(\w+)", text)) == set()

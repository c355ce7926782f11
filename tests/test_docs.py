"""The code in the README and under docs/ runs: each page in order, in an empty folder."""

import re
import shlex
from pathlib import Path

import pytest

import mtsim
from mtsim.cli.application import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "reports/README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: Other pages' commands install things or play for minutes.
PAGES_WITH_QUICK_COMMANDS = {"tutorial.md", "review.md", "words.md"}

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = {"python": r"# (strategies/\w+\.py)\n", "toml": r"# ([\w-]+\.toml)\n"}


def run_commands(text):
    for line in text.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "mtsim"
        assert not app(arguments, standalone_mode=False), line  # the exit status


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
        elif language == "sh" and page.name in PAGES_WITH_QUICK_COMMANDS:
            run_commands(code)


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

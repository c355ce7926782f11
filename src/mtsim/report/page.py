"""A report as one self-contained page."""

import base64
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from mtsim._util.messages import as_text
from mtsim._util.terminal import printable
from mtsim.report import palette
from mtsim.report.claims import NAME_END, NAME_START, Finding
from mtsim.rules.ruleset import Rules
from mtsim.rules.switches import switches_of


class GridRow(NamedTuple):
    #: Empty if the row is about the whole game.
    strategy: str
    colour: str
    cells: list[str]


class Grid(NamedTuple):
    headings: list[str]
    rows: list[GridRow]
    note: str = ""


def grid_row(labels: list[str], strategy: str, cells: list[str]) -> GridRow:
    return GridRow(strategy, palette.colour_of(labels.index(strategy)), cells)


_NAME = re.compile(f"{NAME_START}(.*?){NAME_END}")
_FLAG = re.compile(r"(?<!\S)--[a-z]{1,12}\b")
_INTERVAL = re.compile(r"\([-+\d.,%]+ (?:to [-+\d.,%]+|or more|or less)\)")


class Recipe(NamedTuple):
    """How to make a run or a study again."""

    #: Each entrant's STRATEGY string.
    entrants: list[str]
    rules: Rules
    seed: int
    versions: Mapping[str, Any]
    command: str
    #: Those that the entrants were measured against, if they did not play each other.
    opponents: Sequence[str] = ()
    rules_heading: str = "Rules"


class Edition(NamedTuple):
    """A rule set, as a page for a publisher holds it."""

    name: str
    file: str
    toml: str
    #: Paragraphs by heading; none for rules that the reader knows.
    in_words: Mapping[str, Sequence[str]]


class Overview(NamedTuple):
    """All of a page but its figures."""

    title: str
    scope: str
    findings: Sequence[Finding]
    recipe: Recipe
    #: What the reader must know first, and how to read the findings.
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    tables: Sequence[Grid] = ()
    #: What was played, for a reader who was not there.
    about: Sequence[str] = ()
    #: Over the findings, and what they all take as read.
    heading: str = "Findings"
    lead: str = ""
    #: A table above the findings, with a row for each measure.
    summary: Grid | None = None
    #: The tables that go beneath a figure, by its name.
    beneath: Mapping[str, Sequence[Grid]] = {}
    editions: Sequence[Edition] = ()


def _prose(sentence: str) -> Markup:
    """Names stand out and intervals stand back, so that a sentence can be read at a glance."""
    html = _FLAG.sub(r'<span style="white-space: nowrap">\g<0></span>', str(escape(sentence)))
    html = _INTERVAL.sub(r'<small style="white-space: nowrap">\g<0></small>', html)
    return Markup(_NAME.sub(r'<bdi style="font-weight: 600">\1</bdi>', html))


def _address(content: bytes, kind: str) -> str:
    """One that holds the file itself, so that the page can be sent alone."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _switches(rules: Rules) -> list[tuple[str, str, str]]:
    switches = switches_of(tuple(rules.words))
    return [(key, as_text(rules[key]), switch.meaning) for key, switch in switches.items()]


def filled(template: str, **values: object) -> str:
    """Fill a template, which is named by its path in the package."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mtsim", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(prose=_prose, address=_address, switches=_switches)
    return printable(templates.get_template(template).render(values))

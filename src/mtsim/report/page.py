"""A report as one self-contained page."""

import base64
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from mtsim.analysis.intervals import estimate_in
from mtsim.messages import as_text, interval
from mtsim.report import palette
from mtsim.report.claims import NAME_END, NAME_START
from mtsim.report.findings import Finding
from mtsim.report.subjects import RunTables
from mtsim.rules.ruleset import Rules
from mtsim.rules.switches import SWITCHES
from mtsim.terminal import printable

_NAME = re.compile(f"{NAME_START}(.*?){NAME_END}")
_INTERVAL = re.compile(r"\([-+\d.,%]+ to [-+\d.,%]+\)")


class Recipe(NamedTuple):
    """How to make a run or a study again."""

    #: Each entrant's STRATEGY string.
    entrants: list[str]
    rules: Rules
    seed: int
    versions: Mapping[str, Any]
    command: str


class Overview(NamedTuple):
    """All of a page but its figures."""

    title: str
    scope: str
    findings: Sequence[Finding]
    recipe: Recipe
    #: What the reader must know first, and how to read the findings.
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    standings: Sequence[Mapping[str, str]] = ()


def standings(run: RunTables) -> list[dict[str, str]]:
    return [
        {
            "label": str(label),
            "colour": palette.colour_of(run.labels.index(str(label))),
            "games": f"{int(row['games']):,}",
            "win_rate": interval(*estimate_in(row, "win_rate", ""), ".1%"),
            "score": interval(*estimate_in(row, "mean_score", "score_"), ",.1f"),
        }
        for label, row in run.ranking.iterrows()
    ]


def _prose(sentence: str) -> Markup:
    """Names stand out and intervals stand back, so that a sentence can be read at a glance."""
    html = _INTERVAL.sub(r'<small style="white-space: nowrap">\g<0></small>', str(escape(sentence)))
    return Markup(_NAME.sub(r'<bdi style="font-weight: 600">\1</bdi>', html))


def _svg_address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _switches(rules: Rules) -> list[tuple[str, str, str]]:
    return [(key, as_text(rules[key]), SWITCHES[key].meaning) for key in SWITCHES]


def filled(template: str, **values: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(prose=_prose, svg_address=_svg_address, switches=_switches)
    return printable(templates.get_template(template).render(values))

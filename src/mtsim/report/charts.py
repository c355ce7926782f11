"""A figure's description, and drawing it on an Axes or as image files."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mtsim.report.drawing import NARROW, WIDE, Canvas


class Subject(Protocol):
    labels: list[str]

    @property
    def shown(self) -> list[str]: ...

    def scope(self, log: str) -> str: ...


S = TypeVar("S", bound=Subject)


@dataclass(frozen=True)
class Chart(Generic[S]):
    #: Of its files, and of its function in `mtsim.figures`.
    name: str
    title: str
    #: How to read it.
    caption: str
    plot: Callable[[Canvas, S], None]
    table: Callable[[S], pd.DataFrame]
    #: Why there is nothing to draw; empty if there is something.
    obstacle: Callable[[S], str] = lambda subject: ""
    least_inches: Callable[[S], float] = lambda subject: 0
    log: str = "games"
    by_strategy: bool = True
    #: Why the page leaves it out, though it can be drawn; empty if it belongs there.
    says_nothing: Callable[[S], str] = lambda subject: ""

    def draw(self, subject: S, ax: Axes, is_alone: bool) -> None:
        canvas = Canvas(ax, subject.labels, is_alone)
        self.plot(canvas, subject)
        scope = [subject.scope(self.log), "95% intervals"]
        if self.by_strategy and len(subject.shown) < len(subject.labels):
            scope.append(f"{len(subject.shown)} of {len(subject.labels)} strategies")
        canvas.finish(self.title, " \N{MIDDLE DOT} ".join(scope))


_PNG_DPI = 200
#: For one image in the page. It keeps the page under 5 MB whatever the labels are.
_MOST_PAGE_BYTES = 200_000
# A user's own style is set aside, and the same data gives the same bytes.
_STYLE = ["default", {"svg.hashsalt": "mtsim"}]


class Images(NamedTuple):
    png: bytes
    svg: bytes
    #: For the page.
    wide_svg: bytes
    #: Laid out afresh for a phone, since shrinking would make its text too small.
    narrow_svg: bytes
    #: How many screens wide that is.
    screens: float


def render(chart: Chart[S], subject: S) -> Images:
    least = chart.least_inches(subject)
    with matplotlib.style.context(_STYLE):  # type: ignore[arg-type]
        wide, narrow = (_drawn(chart, subject, max(each, least)) for each in (WIDE, NARROW))
        png = _saved(wide, "png")
        wide.set_layout_engine("none")  # it has just been laid out, and that is the slow part
        svg, screens = _saved(wide, "svg"), max(1, least / NARROW)
        return Images(png, svg, _light(wide, svg), _light(narrow, _saved(narrow, "svg")), screens)


def _light(figure: Figure, svg: bytes) -> bytes:
    """Letters drawn as outlines look the same everywhere, but many different ones weigh a lot."""
    if len(svg) <= _MOST_PAGE_BYTES:
        return svg
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        return _saved(figure, "svg")


def _drawn(chart: Chart[S], subject: S, width: float) -> Figure:
    figure = Figure((width, width), layout="constrained")
    chart.draw(subject, figure.add_subplot(), is_alone=True)
    return figure


def _saved(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=_PNG_DPI, metadata={"Date": None})
    return file.getvalue()

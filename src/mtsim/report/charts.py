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

    def scope(self, log: str) -> str:
        """What a figure that is drawn from this table of the log rests on."""

    def lacks(self, log: str) -> str:
        """A sentence if this table of the log was not stored, and else nothing."""


#: A page leaves out a figure of this many dots, which its sentences and tables say better.
FEW_DOTS = 2
S = TypeVar("S", bound=Subject)


@dataclass(frozen=True)
class Chart(Generic[S]):
    #: Of its files, and of its function in `mtsim.figures`.
    name: str
    title: str
    #: How to read it.
    caption: str
    plot: Callable[[Canvas, S, pd.DataFrame], None]
    table: Callable[[S], pd.DataFrame]
    #: Why there is nothing to draw; empty if there is something.
    obstacle: Callable[[S], str]
    least_inches: Callable[[S], float]
    #: The table of the log that it needs.
    log: str
    by_strategy: bool
    #: Why the page leaves it out, though it can be drawn; empty if it belongs there.
    says_nothing: Callable[[S], str]

    def draw(self, subject: S, ax: Axes, is_alone: bool) -> None:
        canvas = Canvas(ax, subject.labels, is_alone)
        self.plot(canvas, subject, self.table(subject))
        scope = [subject.scope(self.log), "95% intervals"]
        if self.by_strategy and len(subject.shown) < len(subject.labels):
            scope.append(f"{len(subject.shown)} of {len(subject.labels)} strategies")
        canvas.finish(self.title, " \N{MIDDLE DOT} ".join(scope))


Obstacle = Callable[[S], str]
Plot = Callable[[Canvas, S, pd.DataFrame], None]


class Section(Generic[S]):
    """A heading on a page, and its figures. `obstacle` says why none can be drawn, if so."""

    def __init__(
        self,
        heading: str,
        by_strategy: bool = True,
        obstacle: Obstacle[S] = lambda subject: "",
        says_nothing: Obstacle[S] = lambda subject: "",
    ) -> None:
        self._says_nothing = says_nothing
        self.heading, self._by_strategy, self._obstacle = heading, by_strategy, obstacle
        self.charts: list[Chart[S]] = []

    def chart(
        self,
        table: Callable[[S], pd.DataFrame],
        title: str,
        caption: str,
        obstacle: Obstacle[S] = lambda subject: "",
        *,
        log: str = "games",
        least_inches: Callable[[S], float] = lambda subject: 0,
        says_nothing: Obstacle[S] = lambda subject: "",
    ) -> Callable[[Plot[S]], Chart[S]]:
        """Declare the figure NAME, by decorating `draw_NAME(canvas, subject, table)`.

        The page, its files and `mtsim.figures` all follow from this. See `Chart`.
        """

        def any_obstacle(subject: S) -> str:
            return self._obstacle(subject) or subject.lacks(log) or obstacle(subject)

        def is_empty(subject: S) -> str:
            return self._says_nothing(subject) or says_nothing(subject)

        def add(plot: Plot[S]) -> Chart[S]:
            name = plot.__name__.removeprefix("draw_")
            details = (any_obstacle, least_inches, log, self._by_strategy, is_empty)
            self.charts.append(Chart(name, title, caption, plot, table, *details))
            return self.charts[-1]

        return add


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
    """The SVG, with text in place of outlines if it is too heavy.

    Letters drawn as outlines look the same everywhere, but many different ones weigh a lot.
    """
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

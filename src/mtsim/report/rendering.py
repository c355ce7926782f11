"""A chart as image files. Nothing here needs a display, or disturbs pyplot."""

import io
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from mtsim.report.canvas import NARROW, WIDE
from mtsim.report.charts import Chart, S

_PNG_DPI = 200
# A user's own style is set aside, and the same data gives the same bytes.
_STYLE = ["default", {"svg.hashsalt": "mtsim"}]


class Images(NamedTuple):
    png: bytes
    svg: bytes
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
        return Images(png, _saved(wide, "svg"), _saved(narrow, "svg"), max(1, least / NARROW))


def _drawn(chart: Chart[S], subject: S, width: float) -> Figure:
    figure = Figure((width, width), layout="constrained")
    chart.draw(subject, figure.add_subplot(), is_alone=True)
    return figure


def _saved(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=_PNG_DPI, metadata={"Date": None})
    return file.getvalue()

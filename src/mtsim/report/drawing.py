"""Drawing in the report's style: labels, the canvas, and kinds of plot that figures share."""

import contextlib
import functools
import math
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import blended_transform_factory
from rich.cells import cell_len

from mtsim._util.limits import POOLED
from mtsim._util.terminal import printable
from mtsim.report import palette

#: Comes with matplotlib, so a figure looks the same on every machine.
MAIN_FONT = "DejaVu Sans"
_REGULAR_WEIGHT = 400


@functools.cache
def _characters(font_file: str) -> frozenset[int]:
    with contextlib.suppress(OSError, RuntimeError):  # matplotlib's list of fonts can be stale
        return frozenset(font_manager.get_font(font_file).get_charmap())
    return frozenset()


def _installed_fonts() -> list[font_manager.FontEntry]:
    """Plain sans-serif faces first. Last Resort has every character, but only as a box."""
    fonts = [
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and "lastresort" not in font.name.replace(" ", "").lower()
    ]
    return sorted(
        fonts, key=lambda font: (font.weight != _REGULAR_WEIGHT, "Sans" not in font.name, font.name)
    )


def fonts_for(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """The font families that these texts need, and the characters that no installed font has."""
    families = [MAIN_FONT]
    missing = set(map(ord, "".join(texts))) - _characters(font_manager.findfont(MAIN_FONT))
    for font in _installed_fonts() if missing else ():
        if found := missing & _characters(font.fname):
            families.append(font.name)
            missing -= found
        if not missing:
            break
    return families, set(map(chr, missing))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _start(text: str, width: int) -> str:
    while cell_len(text) > width:
        text = text[:-1]
    return text


def shortened(text: str, width: int) -> str:
    """Cut from the middle, because labels such as `planner,depth=2` differ at the end."""
    if cell_len(text) <= width:
        return text
    end = _start(text[::-1], (width - 1) // 2)[::-1]
    return f"{_start(text, width - 1 - cell_len(end)).rstrip()}…{end.lstrip()}"


def folded(text: str, width: int) -> str:
    """Fold a text onto two lines at most, after a space or comma if one is near the end."""
    if cell_len(text) <= width:
        return text
    first = _start(text, width)
    gap = max(first.rfind(" "), first.rfind(",")) + 1
    if gap > len(first) // 3:
        first = first[:gap]
    return f"{first.rstrip()}\n{shortened(text[len(first) :].lstrip(), width)}"


WIDE, NARROW = 7.6, 4.1  # inches: for a desk or paper, and for a phone
TEXT_SIZE, SMALL_SIZE, _TITLE_SIZE = 9.5, 8.5, 12

_LETTERS_AN_INCH, _TITLE_LETTERS_AN_INCH = 13, 9.6
#: The part of a figure's width that a strategy's name may take.
_NAME_SHARE = 0.3
_MARGIN_INCHES, _LINE_INCHES, _FRAME_INCHES = 0.06, 0.2, 0.95
_LEGEND_KEY_LETTERS, _FEWEST_LEGEND_COLUMNS = 6, 2
#: A plot taller than this repeats its scale at the top.
_TALL_INCHES = 6
_POINTS: dict[str, Any] = {
    "color": palette.NEUTRAL,
    "marker": "o",
    "markersize": 5.5,
    "ls": "",
    "elinewidth": 1.5,
    "zorder": 3,
}


class Canvas:
    """An Axes in the report's style. If `is_alone`, it also sizes the figure to fit."""

    def __init__(self, ax: Axes, labels: Sequence[str], is_alone: bool) -> None:
        self.ax, self._labels = ax, list(labels)
        self._figure = ax.figure if is_alone and isinstance(ax.figure, Figure) else None
        self.width = float((self._figure or ax).bbox.width / ax.figure.dpi)
        self.name_letters = round(self.width * _NAME_SHARE * _LETTERS_AN_INCH)
        self._fonts, self._undrawable = fonts_for(map(one_line, labels))
        #: Inches of height for the plot itself, and for the text around it.
        self.height, self._surround = 2.6, _FRAME_INCHES
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(palette.PALE_NEUTRAL)
        ax.tick_params(color=palette.PALE_NEUTRAL, labelcolor=palette.INK, labelsize=TEXT_SIZE)
        ax.set_axisbelow(True)

    @property
    def plain(self) -> dict[str, Any]:
        """Text properties under which a label is never read as a formula."""
        return {"parse_math": False, "usetex": False, "fontfamily": [*self._fonts, "sans-serif"]}

    def look(self, strategy: str) -> dict[str, Any]:
        if strategy == POOLED:
            return {"color": palette.INK, "marker": "o", "markerfacecolor": "white"}
        place = self._labels.index(strategy)
        return {"color": palette.colour_of(place), "marker": palette.marker_of(place)}

    def names(
        self, strategies: Sequence[str], fit: Callable[[str, int], str], letters: int = 0
    ) -> list[str]:
        """Labels made to fit. One that cannot be drawn, or told apart, goes by its number."""
        letters = letters or self.name_letters
        texts = {label: one_line(label) for label in self._labels}
        repeats = Counter(fit(text, letters) for text in texts.values())
        names = {POOLED: "all strategies"}
        for number, (label, text) in enumerate(texts.items(), start=1):
            if self._undrawable & set(text):
                text = f"strategy #{number}"
            elif repeats[fit(text, letters)] > 1:
                text = f"#{number} {text}"
            names[label] = fit(text, letters)
        return [names[strategy] for strategy in strategies]

    def drawable(self, text: str) -> str:
        return "".join("?" if char in self._undrawable else char for char in one_line(text))

    def rows(self, names: Sequence[str], inches_each: float) -> None:
        """Make the y axis a list, from the top down."""
        self.height = inches_each * len(names)
        self.ax.set_yticks(range(len(names)), names, **self.plain)
        self.ax.set_ylim(len(names) - 0.5, -0.5)
        self.ax.tick_params(axis="y", length=0)
        self.ax.spines["left"].set_visible(False)
        self.ax.tick_params(axis="x", labeltop=bool(self._figure) and self.height > _TALL_INCHES)
        self.grid("x")

    def remark(self, row: float, text: str, at: float, align: str) -> None:
        """Write small print in a row. `at` runs from 0 to 1 across the plot."""
        style: dict[str, Any] = {"fontsize": SMALL_SIZE, "color": palette.SOFT_INK, "va": "center"}
        self.ax.text(at, row, text, ha=align, transform=self.ax.get_yaxis_transform(), **style)

    def say_empty(self, reason: str) -> None:
        """Put this across the plot, in place of a scale that would mean nothing."""
        self.ax.tick_params(axis="x", bottom=False, labelbottom=False, labeltop=False)
        self.ax.grid(visible=False)
        self.height = min(self.height, _LINE_INCHES * 1.5 * len(self.ax.get_yticks()))
        style: dict[str, Any] = {"ha": "center", "va": "center", "color": palette.INK, "zorder": 4}
        self.ax.text(
            0.5, 0.5, reason, transform=self.ax.transAxes, backgroundcolor="white", **style
        )

    def grid(self, axis: Any) -> None:
        self.ax.grid(visible=True, axis=axis, color=palette.RULE, linewidth=0.7)

    def label_axes(self, x: str, y: str) -> None:
        inches = self.width - _FRAME_INCHES if self._figure else self.width
        room = round(inches * _LETTERS_AN_INCH)
        style: dict[str, Any] = {"fontsize": TEXT_SIZE, "color": palette.SOFT_INK, **self.plain}
        self.ax.set_xlabel(self._wrapped(x, room), **style)
        self.ax.set_ylabel(y, **style)

    def points(self, at: Any, estimates: pd.DataFrame, across: bool = False, **style: Any) -> None:
        """Draw dots and bars. `estimates` has the values, and the two ends of the intervals."""
        value, low, high = estimates.to_numpy(float).T
        reach = np.maximum(0, [value - low, high - value])
        style = _POINTS | style
        if across:
            self.ax.errorbar(value, at, xerr=reach, **style)
        else:
            self.ax.errorbar(at, value, yerr=reach, **style)

    def reference(self, value: float, across: bool = False) -> Line2D:
        """A dashed line at par, or at no effect."""
        line = self.ax.axvline if across else self.ax.axhline
        return line(value, color=palette.SOFT_INK, linewidth=1, linestyle=(0, (4, 3)))

    def strategy_keys(self, strategies: Sequence[str]) -> list[tuple[Artist, str]]:
        letters = int(self.width * _LETTERS_AN_INCH / _FEWEST_LEGEND_COLUMNS) - _LEGEND_KEY_LETTERS
        names = self.names(strategies, shortened, letters)
        keys = [Line2D([], [], markersize=5.5, **self.look(each)) for each in strategies]
        return list(zip(keys, names, strict=True))

    def legend(self, keys: Sequence[tuple[Artist, str]]) -> None:
        widest = max(cell_len(name) for _, name in keys) + _LEGEND_KEY_LETTERS
        across = max(1, int(self.width * _LETTERS_AN_INCH / widest))
        lines = math.ceil(len(keys) / across)
        # The names go in afterwards, as matplotlib drops one that starts with an underscore.
        entries = [key for key, _ in keys], ["?"] * len(keys)
        style: dict[str, Any] = {"fontsize": SMALL_SIZE, "columnspacing": 1.2, "handlelength": 1.6}
        if self._figure:
            style |= {"ncols": math.ceil(len(keys) / lines), "frameon": False}
            legend = self._figure.legend(*entries, loc="outside lower center", **style)
            self._surround += _LINE_INCHES * (lines + 0.5)
        else:
            legend = self.ax.legend(*entries, **style)
        for text, (_, name) in zip(legend.get_texts(), keys, strict=True):
            text.set(text=name, color=palette.INK, **self.plain)

    def finish(self, title: str, scope: str) -> None:
        """Add the title and the `scope`, so that a figure can be shared without its page."""
        title = self._wrapped(title, round(self.width * _TITLE_LETTERS_AN_INCH))
        style: dict[str, Any] = {"color": palette.INK, "fontsize": _TITLE_SIZE, **self.plain}
        heading = self.ax.set_title(title, x=0, ha="left", fontweight="bold", pad=10, **style)
        if figure := self._figure:
            left = _MARGIN_INCHES / self.width
            from_edge = blended_transform_factory(figure.transFigure, self.ax.transAxes)
            heading.set(x=left, transform=from_edge + self.ax.titleOffsetTrans)  # type: ignore[attr-defined]
            style |= {"color": palette.SOFT_INK, "fontsize": SMALL_SIZE}
            scope = self._wrapped(scope, round(self.width * _LETTERS_AN_INCH * 1.15))
            figure.suptitle(scope, x=left, ha="left", **style)
            figure.set_size_inches(self.width, self.height + self._surround)

    def _wrapped(self, text: str, letters: int) -> str:
        lines = textwrap.wrap(text, max(letters, _LETTERS_AN_INCH))
        self._surround += _LINE_INCHES * (len(lines) - 1)
        return "\n".join(lines)


#: How much of a row, or of the gap between two values, its strategies are spread over.
_ROW_SPREAD = 0.8
_DOT_INCHES, _ROW_PADDING_INCHES = 0.115, 0.17
_TICKS_AN_INCH, _LABEL_INCHES = 1.5, 1.4


def with_ends(name: str) -> list[str]:
    """The columns of an estimate and its interval."""
    return [name, f"{name}_low", f"{name}_high"]


def offsets(count: int, spread: float) -> list[float]:
    """Places around zero for `count` marks that would otherwise hide each other."""
    return [((place + 0.5) / count - 0.5) * spread for place in range(count)]


def as_percent(canvas: Canvas, axis: Literal["x", "y"]) -> None:
    scale = canvas.ax.xaxis if axis == "x" else canvas.ax.yaxis
    inches = canvas.width - _LABEL_INCHES if axis == "x" else 2 * canvas.height
    most = max(2, min(8, round(inches * _TICKS_AN_INCH)))
    scale.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    scale.set_major_formatter(lambda value, _: f"{round(100 * value, 6) + 0:g}%")


def dots_by_strategy(
    canvas: Canvas,
    table: pd.DataFrame,
    estimate: Sequence[str],
    rows: Mapping[Any, str],
    strategies: Sequence[str],
    band: int = 1,
) -> None:
    """A row for each of `rows`, which index `table`, with a dot and a bar for each strategy.

    Every other `band` rows are shaded.
    """
    measured = table.dropna(subset=estimate[0])
    measured = measured[measured["strategy"].isin(strategies) & measured.index.isin(list(rows))]
    strategies = [each for each in strategies if each in set(measured["strategy"])] or strategies
    canvas.rows(list(rows.values()), _ROW_PADDING_INCHES + _DOT_INCHES * len(strategies))
    for top in range(0, len(rows), 2 * band):
        canvas.ax.axhspan(top - 0.5, top + band - 0.5, color=palette.BAND, linewidth=0, zorder=0)
    for strategy, offset in zip(strategies, offsets(len(strategies), _ROW_SPREAD), strict=True):
        own = table[table["strategy"] == strategy].reindex(list(rows))
        places = np.arange(len(rows)) + offset
        canvas.points(places, own[list(estimate)], across=True, **canvas.look(strategy))
    if measured.empty:
        canvas.say_empty("Too few games to say")
        return
    for place, key in enumerate(rows):
        if key not in measured.index:
            canvas.remark(place, "no estimate", 0.99, "right")
    canvas.legend(canvas.strategy_keys(strategies))


def line_with_band(canvas: Canvas, x: Any, estimates: pd.DataFrame, **style: Any) -> None:
    value, low, high = estimates.to_numpy(float).T
    canvas.ax.fill_between(x, low, high, color=style["color"], alpha=0.16, linewidth=0)
    canvas.ax.plot(x, value, linewidth=1.5, markersize=4.5, **style)


def bin_edges(bins: pd.DataFrame, name: str) -> list[float]:
    """The bins hold whole numbers, so each edge lies halfway between two."""
    return [*(bins[f"{name}_from"] - 0.5), bins[f"{name}_to"].iloc[-1] + 0.5]

"""An Axes in the report's style, which knows how each strategy looks and is named."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import blended_transform_factory

from mtsim.base.limits import POOLED
from mtsim.report.drawing import lettering, palette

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
    """If `is_alone`, the Axes has its figure to itself, and the canvas sizes that to fit."""

    def __init__(self, ax: Axes, labels: Sequence[str], is_alone: bool) -> None:
        self.ax, self._labels = ax, list(labels)
        self._figure = ax.figure if is_alone and isinstance(ax.figure, Figure) else None
        self.width = float((self._figure or ax).bbox.width / ax.figure.dpi)
        self.name_letters = round(self.width * _NAME_SHARE * _LETTERS_AN_INCH)
        self._fonts, self._undrawable = lettering.fonts_for(map(lettering.one_line, labels))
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
        texts = {label: lettering.one_line(label) for label in self._labels}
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
        return "".join(
            "?" if char in self._undrawable else char for char in lettering.one_line(text)
        )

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
        """Small print in a row. `at` runs from 0 to 1 across the plot."""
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
        """`estimates` has three columns: the values, and the two ends of their intervals."""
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
        names = self.names(strategies, lettering.shortened, letters)
        keys = [Line2D([], [], markersize=5.5, **self.look(each)) for each in strategies]
        return list(zip(keys, names, strict=True))

    def legend(self, keys: Sequence[tuple[Artist, str]]) -> None:
        widest = max(lettering.columns(name) for _, name in keys) + _LEGEND_KEY_LETTERS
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
        """`scope` says what was measured, so that a figure can be shared without its page."""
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

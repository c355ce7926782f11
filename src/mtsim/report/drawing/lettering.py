"""Fitting users' labels into a figure: short enough, and in fonts that can draw them."""

import contextlib
import functools
import unicodedata
from collections.abc import Iterable

from matplotlib import font_manager

from mtsim.base.terminal import printable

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


def columns(text: str) -> int:
    """Its width in Latin letters."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def _start(text: str, width: int) -> str:
    while columns(text) > width:
        text = text[:-1]
    return text


def shortened(text: str, width: int) -> str:
    """Cut from the middle, because labels such as `planner,depth=2` differ at the end."""
    if columns(text) <= width:
        return text
    end = _start(text[::-1], (width - 1) // 2)[::-1]
    return f"{_start(text, width - 1 - columns(end)).rstrip()}…{end.lstrip()}"


def folded(text: str, width: int) -> str:
    """On at most two lines, broken after a space or comma if there is one near the end."""
    if columns(text) <= width:
        return text
    first = _start(text, width)
    gap = max(first.rfind(" "), first.rfind(",")) + 1
    if gap > len(first) // 3:
        first = first[:gap]
    return f"{first.rstrip()}\n{shortened(text[len(first) :].lstrip(), width)}"

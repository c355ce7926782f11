"""Putting numbers, lists and commands in words for a person."""

import math
import os
import re
import shlex
import subprocess
from collections.abc import Iterable

_SPARE_DECIMALS, _NOISE = 2, 1e-8


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def in_words(items: Iterable[str], joint: str = "and") -> str:
    """`a, b and c`."""
    *most, last = items
    return f"{', '.join(most)} {joint} {last}" if most else last


def interval(value: float | None, low: float | None, high: float | None, form: str) -> str:
    """`12.3 (11.9 to 12.7)`, in a format such as `.1f` or `+.2%`."""
    if value is None:
        return "-"
    form = re.sub(r"^(\+?)z?", r"\1z", form)  # so that nothing is "-0.0"
    if low is None or high is None or math.isnan(high - low):
        return f"{value:{form}} (too few games)"
    for _ in range(_SPARE_DECIMALS):  # until each end shows its sign, and the two differ
        ends = (end for end in (low, high) if abs(end) > _NOISE)
        is_rounded_to_zero = any(f"{end:{form}}" == f"{0:{form}}" for end in ends)
        if is_rounded_to_zero or (high - low > _NOISE and f"{low:{form}}" == f"{high:{form}}"):
            form = re.sub(r"(?<=\.)\d+", lambda places: str(int(places[0]) + 1), form)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def as_text(value: object) -> str:
    """The value as a person would type it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return f"[{','.join(map(as_text, value))}]"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def safe_repr(value: object) -> object:
    """The value, or words in place of one with more digits than Python will print."""
    try:
        repr(value)
    except ValueError:
        return "an enormous number"
    return value


def command_line(words: Iterable[object]) -> str:
    """A command, quoted for this system's shell."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)

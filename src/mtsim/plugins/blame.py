"""Finding the user's own line in a traceback."""

from collections.abc import Iterable
from types import FrameType

from mtsim.strategy.base import defines
from mtsim.strategy.compiled.diagnostics import source_line
from mtsim.strategy.fingerprint import is_own_module


def own_line(frames: Iterable[tuple[FrameType, int]], strategy: type = object) -> str:
    """The innermost line that is not in mtsim or a library; `frames` run from the outside in."""
    own = [
        source_line(frame.f_code.co_filename, line)
        for frame, line in frames
        if is_own_module(frame.f_globals.get("__name__", ""), strategy)
    ]
    return own[-1] if own else ""


def describe(error: BaseException) -> str:
    text = str(error)
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def method_line(strategy: type) -> str:
    """Where the strategy's `choose` or `score` begins, for a fault in what it returned."""
    name = "choose" if defines(strategy, "choose") else "score"
    code = getattr(getattr(strategy, name, None), "__code__", None)
    return source_line(code.co_filename, code.co_firstlineno) if code else ""

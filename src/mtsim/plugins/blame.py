"""Finding the user's own line in a traceback."""

import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from mtsim._util.errors import MtsimError
from mtsim.plugins.compiler.diagnostics import source_line
from mtsim.strategy.classes import defines
from mtsim.strategy.introspection import is_own_module

Frames = Iterable[tuple[FrameType, int]]
_PACKAGE = Path(__file__).parents[1]


def _module_of(frame: FrameType) -> str:
    """The name of a frame's module.

    Numba adds a frame for a `raise` in compiled code, with a file but no module.
    """
    is_ours = Path(frame.f_code.co_filename).is_relative_to(_PACKAGE)
    return str(frame.f_globals.get("__name__", "mtsim" if is_ours else ""))


def own_lines(frames: Frames, strategy: type = object) -> list[str]:
    """The lines that are not in mtsim or a library. They and `frames` run from the outside in."""
    return [
        source_line(frame.f_code.co_filename, line)
        for frame, line in frames
        if is_own_module(_module_of(frame), strategy)
    ]


def own_line(frames: Frames, strategy: type = object) -> str:
    """The innermost of them."""
    return "".join(own_lines(frames, strategy)[-1:])


def describe(error: BaseException) -> str:
    text = str(error)
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def what_and_where(error: BaseException, strategy: type) -> str:
    """What a strategy raised in a game, over the line to blame."""
    place = own_line(traceback.walk_tb(error.__traceback__), strategy) or _method_line(strategy)
    cause = str(error) if isinstance(error, MtsimError) else describe(error)
    return f"  {cause}\n  {place}".rstrip()


def _method_line(strategy: type) -> str:
    """Where the strategy's `choose` or `score` begins, for a fault in what it returned."""
    name = "choose" if defines(strategy, "choose") else "score"
    code = getattr(getattr(strategy, name, None), "__code__", None)
    return source_line(code.co_filename, code.co_firstlineno) if code else ""

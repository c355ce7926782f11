"""Catching mistakes while a strategy compiles, and saying what they are in a few words."""

import linecache
import operator
import re
import threading
from types import CodeType
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError
from numba.core.typed_passes import NopythonTypeInference

from mtsim.strategy.compiled.sequences import INTEGERS

_COMPARISONS = (operator.eq, operator.ne, operator.contains)
_TEXT_COMPARISON = "a tile or kind is compared with text; use tile(12, 5), Word.WILD or Kind.PLACE"
# Numba's words, and ours.
_REASONS = (
    (r"Unknown attribute 'history' of type View", "view.history is not in compiled strategies"),
    (r"Unknown attribute '(\w+)' of type Self_", r"self.\1 is no parameter, constant or method"),
    (r"Unknown attribute '(\w+)' of type (\w+)", r"\2 has no '\1'"),
    (r"(?i)cannot resolve setattr|setitem\((readonly|Tiles|Moves)", "this value is read-only"),
    (r"name 'super'|LOAD_SUPER_ATTR", "write Parent.method(self, ...) in place of super()"),
    (r"Untyped global name '(\w+)'", r"'\1' cannot be used in compiled code"),
    (r"NameError: (.*)", r"\1"),
    (r"yield in a closure", "generator expressions do not compile; write a loop"),
    (r"make_function|\bkey=", "key= and lambda do not compile here; write a loop"),
    (r">>> contains\(Tiles, (Literal\[str|unicode)", _TEXT_COMPARISON),
    (r">>> (\w+)\((.*)\)", r"\1 does not work on (\2)"),
)


def _is_text(value: Any) -> bool:
    if isinstance(value, types.BaseTuple):
        return any(map(_is_text, value))
    item = getattr(value, "dtype", value)
    return isinstance(item, types.UnicodeType | types.StringLiteral)


@register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseTextComparisons(AnalysisPass):
    """Numba would make `move.tile == "12-5"` false without a word."""

    _name = "mtsim_refuse_text_comparisons"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for comparison in block.find_exprs("binop"):
                sides = [state.typemap[side.name] for side in (comparison.lhs, comparison.rhs)]
                mixed = any(map(_is_text, sides)) and any(isinstance(s, INTEGERS) for s in sides)
                if mixed and comparison.fn in _COMPARISONS:
                    raise TypingError(_TEXT_COMPARISON, loc=comparison.loc)
        return False


class _Failures(threading.local):
    def __init__(self) -> None:
        self.seen: list[tuple[CodeType, Exception]] = []


#: Numba buries a callee's error in its callers'. The first one noted is the cause.
failures = _Failures()


class StrategyCompiler(Compiler):
    def define_pipelines(self) -> Any:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_RefuseTextComparisons, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except Exception as error:
            failures.seen.append((function.__code__, error))
            raise


def source_line(filename: str, line: int) -> str:
    """`file.py, line 7`, with the line's text under it."""
    text = linecache.getline(filename, line).strip()
    return f"{filename}, line {line}" + (f"\n    {text}" if text else "")


def explain(code: CodeType, error: Exception) -> str:
    """The reason that a function did not compile, and where."""
    message = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    place: ir.Loc | None = getattr(error, "loc", None)
    named = re.search(re.escape(code.co_filename) + r'(?:", line | \()(\d+)', message)
    line = int(named[1]) if named else code.co_firstlineno
    if place is not None and place.filename == code.co_filename and place.line:
        line = place.line
    return f"{_reason(message)}\n  {source_line(code.co_filename, line)}"


def _reason(message: str) -> str:
    for pattern, reason in _REASONS:
        if match := re.search(pattern, message):
            return match.expand(reason)
    lines = (line.strip() for line in message.splitlines())
    return next((line[:160] for line in lines if line and not line.startswith("Failed in")), "")

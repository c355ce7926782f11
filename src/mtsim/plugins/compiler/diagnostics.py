"""Refusing code that would change its meaning, and saying why a strategy does not compile."""

import difflib
import linecache
import operator
import re
import threading
import traceback
from types import CodeType
from typing import Any

from numba import types
from numba.core import inline_closurecall, ir
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError
from numba.core.ir_utils import get_definition, guard

from mtsim._jit.pipeline import EntryCompiler
from mtsim.plugins.compiler.handles import INTEGERS
from mtsim.strategy.move import Move
from mtsim.strategy.rng import Rng
from mtsim.strategy.view import Position, View

TEXT_COMPARISON = "a tile or kind is compared with text; use tile(12, 5), Word.WILD or Kind.PLACE"
UNSTABLE_SORT = "list.sort(key=) would order ties differently here; use sorted(..., key=)"
#: Marks a reason that is already in our words.
OUR_REASON = "mtsim says: "

_LONGEST_REASON = 160
_HOLD = "to call a strategy, make one in the class, as in `other = {}()`, and use self.other"
_OWNERS = {owner.__name__: owner for owner in (View, Move, Rng, Position)}
# Numba's words, and ours. The first that matches is used.
_REASONS = (
    (OUR_REASON + "(.*)", r"\1"),
    (r"module '([A-Z]\w*)' has no attribute '(__call__|score|choose)'", _HOLD.format(r"\1")),
    (r"args=\(View, .* signature '\(self, view", _HOLD.format("Planner")),
    (r"Unknown attribute '(\w+)' of type Self_\w+_held", r"the strategy that it holds has no '\1'"),
    (r"Unknown attribute 'history' of type View", "view.history is not in compiled strategies"),
    (r"(?i)lowering Self_|setattr.*Self_", "self is read-only, and keeps no state"),
    (r"Unknown attribute '(\w+)' of type Self_", r"self.\1 is no parameter, constant or method"),
    (
        r"Unknown attribute '(\w+)' of type int64",
        r"a tile or kind is a plain integer here, with no '\1'; see high_end() and Kind",
    ),
    (r"Unknown attribute '(\w+)' of type \w*Tuple", r"a constant is a tuple here, with no '\1'"),
    (r"Unknown attribute '(\w+)' of type (\w+)", r"\2 has no '\1'"),
    (r"(?i)resolve setattr|lowering \w+\.\w+ =|>>> (static_)?setitem", "this value is read-only"),
    (r"STORE_GLOBAL|STORE_DEREF", "globals are read-only"),
    (r"IMPORT_NAME", "import at the top of the file"),
    (r"name 'super'|LOAD_SUPER_ATTR", "write Parent.method(self, ...) in place of this super()"),
    (
        r"Cannot determine Numba type of <class '[\w.]*(dict|Counter)'>",
        "a dict made outside the function does not compile; use if, a tuple or a NumPy array",
    ),
    (r"Untyped global name 'constant'", "an attribute of this type does not compile"),
    (r"Untyped global name '(\w+)'", r"'\1' cannot be used in compiled code"),
    (r"NameError: (.*)", r"\1"),
    (r"yield in a closure", "generator expressions do not compile; put it in [square brackets]"),
    (r">>> (max|min)\(.*\bkey=", r"\1(key=) does not compile; write a loop, or define score"),
    (r"make_function", "this lambda or inner function does not compile; write a loop"),
    (r"compiler re-entrant", "a method cannot call itself; make it a plain function"),
    (r"exception_match", "only a bare `except:` compiles"),
    (r"'Sequence' object has no", "NumPy needs an array here, as in np.array(view.scores)"),
    (
        r"(?s)>>> _impl\(array|matmul.*only supported on float",
        "@ needs two float arrays of one dtype; convert with .astype(np.float64)",
    ),
    (r">>> contains\(\w+, (Literal\[str|unicode)", TEXT_COMPARISON),
    (r">>> getitem\(Tuple\(", "a tuple of mixed types needs a constant index; make all floats"),
    (r"No conversion from UniTuple.* to Tuple", "for .index on a constant, write list(...).index"),
    (r"Cannot unify (.+?) and (.+?) for '([A-Za-z_]\w*)", r"'\3' is both \1 and \2"),
    (r"Can't unify return type", "it returns values of different types"),
    (r">>> (\w+)\((.*)\)", r"\1 does not work on (\2)"),
)


def source_line(filename: str, line: int) -> str:
    """`file.py, line 7`, with the line's text under it."""
    text = linecache.getline(filename, line).strip()
    return f"{filename}, line {line}" + (f"\n    {text}" if text else "")


def explain(code: CodeType, error: Exception) -> str:
    """The reason that a function did not compile, and where."""
    message = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    message = re.sub(r"Literal\[(int|bool)\]\([-\w]+\)", r"\1", message)
    return f"{_reason(message)}\n  {source_line(code.co_filename, _line(code, error, message))}"


def _line(code: CodeType, error: Exception, message: str) -> int:
    # An error that Numba did not expect has no place, but what it was working on has.
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    working_on = [frame.f_locals.get(name) for frame in frames for name in ("constraint", "inst")]
    for subject in (error, *reversed(working_on)):
        place = getattr(subject, "loc", None)
        if place is not None and place.filename == code.co_filename and place.line:
            return int(place.line)
    named = re.search(re.escape(code.co_filename) + r'(?:", line | \()(\d+)', message)
    return int(named[1]) if named else code.co_firstlineno


def _reason(message: str) -> str:
    for pattern, reason in _REASONS:
        if match := re.search(pattern, message):
            return match.expand(reason)[:_LONGEST_REASON] + _nearest_name(message)
    lines = [line.strip() for line in message.splitlines() if not line.startswith("Failed in")]
    return next(filter(None, lines), "")[:_LONGEST_REASON]


def _nearest_name(message: str) -> str:
    match = re.search(r"Unknown attribute '(\w+)' of type (\w+)", message)
    if not match or match[2] not in _OWNERS:
        return ""
    names = [name for name in dir(_OWNERS[match[2]]) if not name.startswith("_")]
    nearest = difflib.get_close_matches(match[1], names, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest and nearest != [match[1]] else ""


_COMPARISONS = (operator.eq, operator.ne, operator.contains)


def _is_text(value: Any) -> bool:
    if isinstance(value, types.BaseTuple):
        return any(map(_is_text, value))
    item = getattr(value, "dtype", value)
    return isinstance(item, types.UnicodeType | types.StringLiteral)


def _is_number(state: Any, value: ir.Var) -> bool:
    """Whether the value is a number, or the text of one: compiled, a tile has no name."""
    made = guard(get_definition, state.func_ir, value)
    if getattr(made, "op", "") == "call" and len(made.args) == 1:
        called = getattr(state.typemap[made.func.name], "typing_key", None)
        value = made.args[0] if called is str else value
    return isinstance(state.typemap[value.name], INTEGERS)


def _compares_number_with_text(state: Any, comparison: ir.Expr) -> bool:
    sides = (comparison.lhs, comparison.rhs)
    has_text = any(_is_text(state.typemap[side.name]) for side in sides)
    return has_text and comparison.fn in _COMPARISONS and any(_is_number(state, s) for s in sides)


def _sorts_by_key(state: Any, call: ir.Expr) -> bool:
    called = guard(get_definition, state.func_ir, call.func)
    is_sort = getattr(called, "op", "") == "getattr" and called.attr == "sort"
    return is_sort and "key" in dict(call.kws)


@register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseQuietMistakes(AnalysisPass):
    _name = "mtsim_refuse_quiet_mistakes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for comparison in block.find_exprs("binop"):
                if _compares_number_with_text(state, comparison):
                    raise TypingError(TEXT_COMPARISON, loc=comparison.loc)
            for call in block.find_exprs("call"):
                if _sorts_by_key(state, call):
                    raise TypingError(UNSTABLE_SORT, loc=call.loc)
        return False


class _Failures(threading.local):
    def __init__(self) -> None:
        self.seen: list[tuple[CodeType, Exception]] = []


#: Numba buries a callee's error in its callers'. The first one noted is the cause.
failures = _Failures()


class StrategyCompiler(EntryCompiler):
    after_typing = (*EntryCompiler.after_typing, _RefuseQuietMistakes)

    def compile_extra(self, function: Any) -> Any:
        # Numba's shortcut for `np.array([... for move in moves])` knows only its own iterators.
        had_shortcut = inline_closurecall.enable_inline_arraycall
        inline_closurecall.enable_inline_arraycall = False
        try:
            return super().compile_extra(function)
        except Exception as error:
            failures.seen.append((function.__code__, error))
            raise
        finally:
            inline_closurecall.enable_inline_arraycall = had_shortcut

"""The compiler for users' code. It refuses what Numba would accept with another meaning."""

import operator
import threading
from types import CodeType
from typing import Any

from numba import types
from numba.core import inline_closurecall, ir
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError
from numba.core.ir_utils import get_definition, guard

from mtsim.native.pipeline import EntryCompiler
from mtsim.strategy.compiler.diagnostics import TEXT_COMPARISON, UNSTABLE_SORT
from mtsim.strategy.compiler.sequences import INTEGERS

_COMPARISONS = (operator.eq, operator.ne, operator.contains)


def _is_text(value: Any) -> bool:
    if isinstance(value, types.BaseTuple):
        return any(map(_is_text, value))
    item = getattr(value, "dtype", value)
    return isinstance(item, types.UnicodeType | types.StringLiteral)


def _is_number(state: Any, value: ir.Var) -> bool:
    """Also `str(number)`: compiled, a tile has no name."""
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

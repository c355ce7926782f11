"""Large constant arrays, which machine code finds by a name made from their contents.

Numba would build their address into the code, which could then not be kept on disk.
"""

import hashlib
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.lowering import Lower

_LARGE_BYTES = 50_000
_linked: dict[str, Any] = {}


def link_if_large(array: Any) -> str:
    """The symbol at which machine code finds a copy of the array; empty for a small one."""
    if array.nbytes < _LARGE_BYTES:
        return ""
    symbol = f"mtsim_array_{hashlib.sha256(array.tobytes()).hexdigest()}"
    if symbol not in _linked:
        _linked[symbol] = np.array(array, order="C")
        llvmlite.binding.add_symbol(symbol, _linked[symbol].ctypes.data)
    return symbol


@register_pass(mutates_CFG=False, analysis_only=True)
class LinkLargeArrays(AnalysisPass):
    _name = "mtsim_link_large_arrays"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        context = state.targetctx = state.targetctx.subtarget()

        def constant_array(builder: Any, kind: Any, array: Any) -> Any:
            symbol = "" if kind.layout == "F" else link_if_large(array)
            if not symbol:
                return type(context).make_constant_array(context, builder, kind, array)
            return _linked_array(context, builder, kind, np.ascontiguousarray(array), symbol)

        context.make_constant_array = constant_array
        return False


def _linked_array(context: Any, builder: Any, kind: Any, array: Any, symbol: str) -> Any:
    module = builder.module
    data = module.globals.get(symbol) or ir.GlobalVariable(module, ir.IntType(8), symbol)
    return array_at(context, builder, kind, array, data)


def array_at(context: Any, builder: Any, kind: Any, array: Any, data: Any) -> Any:
    """One with the shape and strides of `array`, whose memory nothing needs to keep alive."""
    word = ir.IntType(64)
    made = context.make_array(kind)(context, builder)
    context.populate_array(
        made,
        data=builder.bitcast(data, made.data.type),
        shape=list(map(word, array.shape)),
        strides=list(map(word, array.strides)),
        itemsize=word(array.itemsize),
        meminfo=None,
    )
    return made._getvalue()


class ConstantsStayConstant(Lower):
    """Tells LLVM that no store reaches a read-only array, which it would test before each loop.

    In compiled code such an array is weights or a constant. A read-only view of another array, as
    from `broadcast_to`, is never typed as contiguous.
    """

    def post_lower(self) -> None:
        super().post_lower()
        kinds, context = self.fndesc.argtypes, self.context
        flat = self.call_conv.get_arguments(self.function)
        by_argument = context.get_arg_packer(kinds)._unflattener.unflatten(flat)
        for kind, fields in zip(kinds, by_argument, strict=True):
            if type(kind) is types.Array and kind.layout == "C" and not kind.mutable:
                data = context.data_model_manager[kind].get_field_position("data")
                fields[data].add_attribute("noalias")

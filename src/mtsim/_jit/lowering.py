"""What LLVM is told about loops and memory, beyond what Numba tells it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.lowering import Lower

#: Unrolling a short loop would leave nothing to vectorise, unless another loop lies around it.
_VECTOR_HINTS = (["llvm.loop.unroll.disable"],)
_NESTED_VECTOR_HINTS = (["llvm.loop.unroll.runtime.disable"],)
_PLAIN_HINTS = (
    *_NESTED_VECTOR_HINTS,
    ["llvm.loop.vectorize.width", ir.IntType(32)(1)],
    ["llvm.loop.interleave.count", ir.IntType(32)(1)],
)


class PlainLoops(Lower):
    """For the engine. Its loops run a handful of times, so unrolling or vectorising one only adds
    branches that the processor cannot predict, and a sixth to the compiling."""

    def post_lower(self) -> None:
        super().post_lower()
        _hint_loops(self, _PLAIN_HINTS)


class ConstantsStayConstant(Lower):
    """Tells LLVM that no store reaches a read-only array, which it would test before each loop.

    In compiled code such an array is weights or a constant. A read-only view of another array, as
    from `broadcast_to`, is never typed as contiguous.
    """

    @staticmethod
    def is_apart(kind: Any) -> bool:
        return type(kind) is types.Array and kind.layout == "C" and not kind.mutable

    def post_lower(self) -> None:
        super().post_lower()
        kinds, context = self.fndesc.argtypes, self.context
        flat = self.call_conv.get_arguments(self.function)
        by_argument = context.get_arg_packer(kinds)._unflattener.unflatten(flat)
        for kind, fields in zip(kinds, by_argument, strict=True):
            if self.is_apart(kind):
                data = context.data_model_manager[kind].get_field_position("data")
                fields[data].add_attribute("noalias")


class TrustedArrays(ConstantsStayConstant):
    """Takes it that no index is negative, and that an array which a function is given overlaps
    nothing else that it uses. That makes `expert` half as fast again.

    Only the loops in a function with float32 values are vectorised.
    """

    @staticmethod
    def is_apart(kind: Any) -> bool:
        return isinstance(kind, types.Array)

    def lower_getitem(self, result: Any, step: Any, value: Any, index: Any, call: Any) -> Any:
        return super().lower_getitem(result, step, value, index, _with_unsigned_index(call))

    def lower_setitem(self, target: Any, index: Any, value: Any, call: Any) -> Any:
        return super().lower_setitem(target, index, value, _with_unsigned_index(call))

    def post_lower(self) -> None:
        super().post_lower()
        loops = compute_cfg_from_blocks(self.blocks).loops().values()
        is_nested = any(one.body < other.body for one in loops for other in loops)
        hints = _NESTED_VECTOR_HINTS if is_nested else _VECTOR_HINTS
        _hint_loops(self, hints if types.float32 in self.fndesc.typemap.values() else _PLAIN_HINTS)


def _with_unsigned_index(call: Any) -> Any:
    array, index, *rest = call.args
    parts = index if isinstance(index, types.BaseTuple) else [index]
    if not (isinstance(array, types.Array) and all(isinstance(p, types.Integer) for p in parts)):
        return call
    unsigned = types.UniTuple(types.uintp, len(index)) if parts is index else types.uintp
    return call.replace(args=(array, unsigned, *rest))


def _hint_loops(lowering: Lower, wanted: tuple[list[Any], ...]) -> None:
    add = lowering.module.add_metadata
    hints = add([add(hint) for hint in wanted])
    hints.operands = (hints, *hints.operands)  # LLVM wants a loop's hints to name themselves
    # It reads them from the branches that close a loop, and ignores them on the others.
    for block in lowering.function.blocks:
        if block.terminator and block.terminator.opname == "br":
            block.terminator.set_metadata("llvm.loop", hints)

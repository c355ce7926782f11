"""Lowering that leaves loops as they are written.

The engine's loops run a handful of times. Unrolled or vectorised, each gains a prologue and a
remainder whose branches the processor cannot predict, and those cost more than the loop did.
"""

from llvmlite import ir
from numba.core.lowering import Lower

_HINTS = (
    ["llvm.loop.unroll.runtime.disable"],
    ["llvm.loop.vectorize.width", ir.IntType(32)(1)],
    ["llvm.loop.interleave.count", ir.IntType(32)(1)],
)


class PlainLoops(Lower):
    def post_lower(self) -> None:
        super().post_lower()
        add = self.module.add_metadata
        hints = add([add(hint) for hint in _HINTS])
        hints.operands = (hints, *hints.operands)  # LLVM wants a loop's hints to name themselves
        # It reads them from the branches that close a loop, and ignores them on the others.
        for block in self.function.blocks:
            if block.terminator and block.terminator.opname == "br":
                block.terminator.set_metadata("llvm.loop", hints)

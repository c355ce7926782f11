"""The compilers for kernels and for users' code. Only an entry becomes machine code of its own."""

from typing import Any, ClassVar

from numba import types
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import (
    InlineOverloads,
    NativeLowering,
    NopythonRewrites,
    NopythonTypeInference,
)

from mtsim.native.arrays import ConstantsStayConstant, LinkLargeArrays
from mtsim.native.linking import LinkOnly
from mtsim.native.loops import PlainLoops


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "mtsim_lowering"
    lowering_class: Any = ConstantsStayConstant
    #: Numba links a recursive call to its callee's own machine code, which must then exist.
    has_met_recursion = False

    def run_pass(self, state: Any) -> Any:
        if any(isinstance(kind, types.RecursiveCall) for kind in state.typemap.values()):
            _Lowering.has_met_recursion = True
        if state.flags.no_cpython_wrapper and not self.has_met_recursion:
            state.library = LinkOnly(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().run_pass(state)


@register_pass(mutates_CFG=True, analysis_only=False)
class _KernelLowering(_Lowering):
    _name = "mtsim_kernel_lowering"
    lowering_class = PlainLoops


class EntryCompiler(Compiler):
    """For any function that an entry may call."""

    lowering: ClassVar[Any] = _Lowering
    after_typing: ClassVar[tuple[Any, ...]] = (LinkLargeArrays,)
    left_out: ClassVar[tuple[Any, ...]] = ()

    def define_pipelines(self) -> Any:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (self.lowering if step is NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in self.left_out
        ]
        for step in self.after_typing:
            pipeline.add_pass_after(step, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(EntryCompiler):
    lowering = _KernelLowering
    left_out = (InlineOverloads, NopythonRewrites)  # they serve array expressions

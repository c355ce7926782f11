"""mtsim's compilers: Numba's pipeline, with less work in it and with mtsim's own lowering."""

from typing import Any, ClassVar

from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.compiler import Compiler, DefaultPassBuilder, Flags
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NativeLowering, NopythonTypeInference

from mtsim._jit.linking import LinkLargeArrays, LinkOnly
from mtsim._jit.lowering import ConstantsStayConstant, PlainLoops, TrustedArrays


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


@register_pass(mutates_CFG=True, analysis_only=False)
class _TrustedLowering(_Lowering):
    _name = "mtsim_trusted_lowering"
    lowering_class = TrustedArrays


class _Passes(PassManager):
    def run(self, state: Any) -> None:
        """Show every callee the same options, as Numba compiles it anew for each set it sees."""
        options = Flags()
        options.nrt = True
        with ConfigStack().enter(options):
            super().run(state)

    def _runPass(self, index: int, step: Any, state: Any) -> None:  # noqa: N802 (Numba's name)
        """Run a pass without first writing out every type and option for Numba's log."""
        step.analysis = self._analysis
        step.run_pass(state)


#: These serve closures, `with`, whole-array arithmetic, inlining by Numba and tests of types.
#: They take an eighth of the time to compile.
_PASSES_FOR_RICHER_CODE = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NoPythonSupportedFeatureValidation,
    typed_passes.NopythonRewrites,
)


class EntryCompiler(Compiler):
    """The compiler for any function that an entry may call."""

    lowering: ClassVar[Any] = _Lowering
    after_typing: ClassVar[tuple[Any, ...]] = (LinkLargeArrays,)
    left_out: ClassVar[tuple[Any, ...]] = ()

    def define_pipelines(self) -> Any:
        # That pass marks where each reference is dropped, for code that counts them.
        left_out = self.left_out + (typed_passes.IRLegalization,) * (not self.state.flags.nrt)
        pipeline = _Passes("nopython")
        pipeline.passes = [
            (self.lowering if step is NativeLowering else step, description)
            for step, description in DefaultPassBuilder.define_nopython_pipeline(self.state).passes
            if step not in left_out
        ]
        for step in self.after_typing:
            pipeline.add_pass_after(step, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(EntryCompiler):
    """For mtsim's own code, which has no comprehension or inner function."""

    lowering, left_out = _KernelLowering, _PASSES_FOR_RICHER_CODE


class TrustedCompiler(KernelCompiler):
    lowering = _TrustedLowering

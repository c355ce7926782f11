"""The compiler for kernels. It makes machine code only for those that Python can call.

Numba would optimise and assemble every kernel alone, and again within each of its callers. Kernels
are always inlined, so that work is thrown away, and with small nested functions it is most of a
first run's wait.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering, NopythonTypeInference

from mtsim.native.arrays import LinkLargeArrays
from mtsim.native.loops import PlainLoops


class _LinkOnly(JITCodeLibrary):
    """Holds a kernel's IR for its callers to link in."""

    @property
    def codegen(self) -> Any:
        # An environment holds Python objects, which kernels never use.
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """The caller's is optimised instead."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "mtsim_kernel_lowering"
    lowering_class = PlainLoops

    def run_pass(self, state: Any) -> Any:
        if state.flags.no_cpython_wrapper:
            state.library = _LinkOnly(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().run_pass(state)


class KernelCompiler(Compiler):
    def define_pipelines(self) -> Any:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.add_pass_after(LinkLargeArrays, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]

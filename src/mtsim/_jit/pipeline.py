"""mtsim's changes to Numba's compiler pipeline.

LinkLargeArrays lets code that reads a large array be cached. Numba would build the array's address
into it.

LinkOnly saves a third of the compiling. Numba would optimise and assemble every function alone,
and again within each of its callers.

PlainLoops saves a sixth more, and a little time in play. The engine's loops run a handful of
times, so unrolling or vectorising one only adds branches that the processor cannot predict.

ConstantsStayConstant makes `expert` a tenth quicker. ForwardIndices is for trusted code alone.
"""

import hashlib
from types import SimpleNamespace
from typing import Any, ClassVar

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import (
    NativeLowering,
    NopythonTypeInference,
)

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


class ForwardIndices(ConstantsStayConstant):
    """Takes no index of an array to be negative, which Numba would allow for at each access."""

    def lower_getitem(self, result: Any, step: Any, value: Any, index: Any, call: Any) -> Any:
        return super().lower_getitem(result, step, value, index, _with_unsigned_index(call))

    def post_lower(self) -> None:
        super().post_lower()
        has_vectors = types.float32 in self.fndesc.typemap.values()
        _hint_loops(self, _VECTOR_HINTS if has_vectors else _PLAIN_HINTS)

    def lower_setitem(self, target: Any, index: Any, value: Any, call: Any) -> Any:
        return super().lower_setitem(target, index, value, _with_unsigned_index(call))


def _with_unsigned_index(call: Any) -> Any:
    array, index, *rest = call.args
    parts = index if isinstance(index, types.BaseTuple) else [index]
    if not (isinstance(array, types.Array) and all(isinstance(p, types.Integer) for p in parts)):
        return call
    unsigned = types.UniTuple(types.uintp, len(index)) if parts is index else types.uintp
    return call.replace(args=(array, unsigned, *rest))


class LinkOnly(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        # The entry sets the environments, once they have addresses.
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _get_module_for_linking(self) -> Any:
        """The module, with each callee linked once however deep it lies."""
        if not vars(self).get("_whole"):
            whole, callees = self._final_module.clone(), self._callees({})
            # Only what is already called is taken from Numba's own libraries, so those go last.
            for library in sorted(callees, key=lambda each: not isinstance(each, LinkOnly)):
                is_ours = isinstance(library, LinkOnly)
                part = library._final_module if is_ours else library._get_module_for_linking()
                whole.link_in(part, preserve=True)
            own = {each.name for each in self._final_module.functions if not each.is_declaration}
            for function in whole.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    # LLVM inlines an internal function that has only one caller.
                    function.linkage = "linkonce_odr" if function.name in own else "internal"
            self._whole = whole
        return self._whole

    def _callees(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found[library] = None
                if isinstance(library, LinkOnly):
                    library._callees(found)
        return found


#: Unrolling a short loop first would leave nothing to vectorise.
_VECTOR_HINTS = (["llvm.loop.unroll.disable"],)
_PLAIN_HINTS = (
    ["llvm.loop.unroll.runtime.disable"],
    ["llvm.loop.vectorize.width", ir.IntType(32)(1)],
    ["llvm.loop.interleave.count", ir.IntType(32)(1)],
)


def _hint_loops(lowering: Lower, wanted: tuple[list[Any], ...]) -> None:
    add = lowering.module.add_metadata
    hints = add([add(hint) for hint in wanted])
    hints.operands = (hints, *hints.operands)  # LLVM wants a loop's hints to name themselves
    # It reads them from the branches that close a loop, and ignores them on the others.
    for block in lowering.function.blocks:
        if block.terminator and block.terminator.opname == "br":
            block.terminator.set_metadata("llvm.loop", hints)


class PlainLoops(Lower):
    def post_lower(self) -> None:
        super().post_lower()
        _hint_loops(self, _PLAIN_HINTS)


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
    lowering_class = ForwardIndices


class EntryCompiler(Compiler):
    """The compiler for any function that an entry may call."""

    lowering: ClassVar[Any] = _Lowering
    after_typing: ClassVar[tuple[Any, ...]] = (LinkLargeArrays,)

    def define_pipelines(self) -> Any:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (self.lowering if step is NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        for step in self.after_typing:
            pipeline.add_pass_after(step, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(EntryCompiler):
    lowering = _KernelLowering


class TrustedCompiler(EntryCompiler):
    lowering = _TrustedLowering

"""How compiled functions, and the large arrays that they read, are joined into one piece of code.

LinkLargeArrays lets code that reads a large array be cached. Numba would build the array's address
into it.

LinkOnly saves a third of the compiling. Numba would optimise and assemble every function alone,
and again within each of its callers.
"""

import hashlib
from types import SimpleNamespace
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import AnalysisPass, register_pass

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
            callees = self._callees({})
            ours = [each for each in (self, *callees) if isinstance(each, LinkOnly)]
            whole = _joined([each._final_module for each in dict.fromkeys(ours)])
            # Only what is already called is taken from Numba's own libraries, so those go last.
            for library in callees:
                if not isinstance(library, LinkOnly):
                    whole.link_in(library._get_module_for_linking(), preserve=True)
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


def _joined(modules: list[Any]) -> Any:
    """One new module, linked half by half, as each link reads through all that is there."""
    if len(modules) == 1:
        return modules[0].clone()
    whole = _joined(modules[: len(modules) // 2])
    whole.link_in(_joined(modules[len(modules) // 2 :]))
    return whole

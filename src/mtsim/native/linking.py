"""A library that only holds a function's IR, for the entry that calls it to link in.

Numba would optimise and assemble every function alone, and again within each of its callers. That
work is thrown away, and with small nested functions it is most of a first run's wait.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary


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
        """With each callee linked once, however deep it lies."""
        if not vars(self).get("_whole"):
            whole, callees = self._final_module.clone(), self._callees({})
            # Only what is already called is taken from Numba's own libraries, so those go last.
            for library in sorted(callees, key=lambda each: not isinstance(each, LinkOnly)):
                is_ours = isinstance(library, LinkOnly)
                part = library._final_module if is_ours else library._get_module_for_linking()
                whole.link_in(part, preserve=True)
            for function in whole.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    function.linkage = "linkonce_odr"
            self._whole = whole
        return self._whole

    def _callees(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found[library] = None
                if isinstance(library, LinkOnly):
                    library._callees(found)
        return found

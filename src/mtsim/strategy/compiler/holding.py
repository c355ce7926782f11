"""Another strategy, as a constant in compiled code."""

from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr

from mtsim.strategy.compiler.diagnostics import OUR_REASON
from mtsim.strategy.compiler.handles import Handle, new_handle
from mtsim.strategy.compiler.stored import StoredParameters

_linked: dict[str, StoredParameters] = {}


class Held:
    """Its `self`. Code finds the parameters by a symbol, as an address could not be cached."""

    def __init__(self, handle: Any, symbol: str, parameters: StoredParameters | None) -> None:
        self._numba_type_, self.symbol = handle, symbol
        if parameters and symbol not in _linked:
            _linked[symbol] = parameters
            llvmlite.binding.add_symbol(symbol, parameters.address)


@lower_constant(Handle)
def _lower_held(context: Any, builder: Any, handle: Any, held: Held) -> Any:
    module, word = builder.module, ir.IntType(64)
    if held.symbol not in _linked:
        return context.get_constant_null(handle)
    place = module.globals.get(held.symbol) or ir.GlobalVariable(module, word, held.symbol)
    return cgutils.pack_array(builder, [builder.ptrtoint(place, word)])


def refuse(handle: Any, reason: str, attribute: str = "") -> None:
    """Make it a compile error to use that attribute or, given none, any."""

    def resolve(*_: object) -> None:
        raise TypingError(OUR_REASON + reason)

    resolver = f"resolve_{attribute}" if attribute else "generic_resolve"
    infer_getattr(type("Refusal", (AttributeTemplate,), {"key": type(handle), resolver: resolve}))


def unusable(name: str, reason: str) -> Held:
    """A strategy that does no harm until compiled code tries to call it."""
    handle = new_handle(name)
    refuse(handle, reason)
    return Held(handle, name, None)

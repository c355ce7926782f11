"""What a function's bytecode names."""

import dis
import functools
from collections.abc import Iterator
from types import CodeType

_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
#: Reading bytecode is slow, and a worker asks again for each strategy in each task.
_REMEMBERED_FUNCTIONS = 4_096


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def names_used(code: CodeType) -> list[str]:
    """The global and attribute names in a function and in the functions nested in it."""
    return sorted({name for each in nested_code(code) for name in each.co_names})


@functools.lru_cache(_REMEMBERED_FUNCTIONS)
def asked_of_a_view(code: CodeType) -> frozenset[str]:
    """The attributes that may be a view's: not `self.sample`, say, or `np.random.sample`."""
    return frozenset(_asked_of_a_view(code))


def _asked_of_a_view(code: CodeType) -> Iterator[str]:
    for each in nested_code(code):
        may_be_view = is_global = False
        for step in dis.get_instructions(each):
            if step.opname in _ATTRIBUTE_LOADS:
                if may_be_view:
                    yield step.argval
                may_be_view = not is_global
            elif step.opname != "EXTENDED_ARG":
                # Python 3.13 can load two variables in one step.
                loaded = step.argval[-1:] if isinstance(step.argval, tuple) else (step.argval,)
                is_global = step.opname == "LOAD_GLOBAL"
                may_be_view = not is_global and loaded != ("self",)

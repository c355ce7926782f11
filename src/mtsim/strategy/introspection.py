"""What a strategy's code names, and which modules are its own."""

import dis
import functools
import hashlib
import itertools
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType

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


def is_only_called(code: CodeType, name: str) -> bool:
    """Whether each use of a global is a call with no arguments."""
    steps = (step for each in nested_code(code) for step in dis.get_instructions(each))
    pairs = itertools.pairwise(step for step in steps if step.opname != "PUSH_NULL")
    uses = [then for step, then in pairs if (step.opname, step.argval) == ("LOAD_GLOBAL", name)]
    return bool(uses) and all(then.opname in ("PRECALL", "CALL") and not then.arg for then in uses)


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


BUILT_INS = "mtsim.bots."
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
#: Their versions are in the key of the machine code, and an upgrade must not strand a run.
_PLATFORM = {"mtsim", "numpy", "numba", *sys.stdlib_module_names} - {"__main__"}


def is_installed(path: str) -> bool:
    standard = Path(path).is_relative_to(sysconfig.get_path("stdlib"))
    return standard or any(folder in Path(path).parts for folder in _LIBRARY_FOLDERS)


def module_name(value: object) -> str:
    return value.__name__ if isinstance(value, ModuleType) else str(value.__module__)


def module_file(name: str) -> str:
    return getattr(sys.modules.get(name), "__file__", "") or ""


def file_digest(path: str) -> str:
    """A digest of the file; empty if there is none."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:20]
    except OSError:
        return ""


def module_digest(name: str) -> str:
    return file_digest(module_file(name))


def is_platform(name: str) -> bool:
    """Whether the module is part of what every strategy runs on."""
    return name.partition(".")[0] in _PLATFORM


def is_own(value: object, strategy: type) -> bool:
    """Whether a function, class or module belongs to the strategy and not to a library."""
    return is_own_module(module_name(value), strategy)


def is_own_module(name: str, strategy: type) -> bool:
    package = name.partition(".")[0]
    if package == "mtsim":
        return name.startswith(BUILT_INS)
    if package in sys.stdlib_module_names and package != "__main__":
        return False
    homes = {owner.__module__.partition(".")[0] for owner in strategy.__mro__}
    return package in homes or not is_installed(module_file(name))

"""Telling a strategy's own code from that of Python, mtsim and other libraries."""

import hashlib
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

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
    """Empty if there is no such file."""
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

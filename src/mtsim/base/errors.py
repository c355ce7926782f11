"""The errors that mtsim raises on purpose. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable


class MtsimError(Exception):
    """Base of every error that mtsim raises on purpose."""


class InputError(MtsimError, ValueError):
    """Bad usage or input. The command line exits with status 2."""


class IllegalMove(InputError):
    """A move that the rules do not allow in this position."""


class RunError(MtsimError):
    """A run could not go on, or its files are damaged. The command line exits with status 1."""


class StrategyError(RunError):
    """A strategy failed during play."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or else all of them."""
    names = list(known)
    fuller = [each for each in names if each.endswith((f".{name.lower()}", f"/{name}"))]
    if nearest := fuller or difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {' or '.join(map(repr, nearest))}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."

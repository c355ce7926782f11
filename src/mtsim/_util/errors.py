"""The errors that mtsim raises on purpose. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable

#: How alike two spellings must be, from 0 to 1.
_NEAR = 0.65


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
    longer = [each for each in names if each.startswith(f"{name}_") or name.startswith(f"{each}_")]
    if nearest := fuller or _misspelled(name.lower(), names) or longer:
        return f"Did you mean {' or '.join(map(repr, nearest))}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


def _misspelled(name: str, names: list[str]) -> list[str]:
    """The nearest, if any. Each part of a dotted name must be near, or it means something else."""

    def is_near(other: str) -> bool:
        parts = name.split("."), other.lower().split(".")
        pairs = zip(*parts, strict=True) if len(parts[0]) == len(parts[1]) else [(name, other)]
        return all(difflib.SequenceMatcher(None, *pair).ratio() >= _NEAR for pair in pairs)

    return difflib.get_close_matches(name, list(filter(is_near, names)), n=1, cutoff=0)

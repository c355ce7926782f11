"""The entries that the docstrings of the public functions share."""

import re
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_STRATEGY = "A class, an instance that carries parameters, or a STRATEGY string"
_PARAMETERS = {
    "strategy": ("strategy", f"{_STRATEGY}."),
    "strategies": ("strategy or list of strategies", f"{_STRATEGY}, or several."),
    "against": ("strategy or list of strategies", "The opponents. A short list repeats."),
    "games": ("int or str", 'How many games to play: 5000, "50k" or "1M".'),
    "players": ("int, optional", "Seats, from 2 to 8."),
    "seed": ("int, optional", "The same seed gives the same result. By default, a fresh one."),
    "jobs": ("int, optional", "Worker processes. By default, every core."),
    "rules": ("str, path, dict or Rules", "A preset's name, a rules file or the rules themselves."),
    "set": ("dict, optional", 'Switches to change, such as {"count.wild": 4}.'),
    "log": ('{"games", "rounds", "turns"}', "The finest table to store."),
    "out": ("path, optional", "The folder to store it in. By default, a new one in runs/."),
    "timeout": ("float", "The seconds that one game may take."),
    "scheduler": ("str, optional", "The address of a Dask cluster to play on."),
    "rerun": ("bool", "Allow the plugins that the folder names to run."),
    "judge": ("strategy", "The strategy whose play is taken as the standard."),
    "render_mode": ('{"ansi", "human"}, optional', "Whether `render` returns or prints its text."),
}
_PLACEHOLDER = re.compile(r"^( *)\{([\w, ]+)\}$", re.MULTILINE)


def shared_parameters(function: Function) -> Function:
    """Replace each line such as `{games, seed}` in the docstring with those entries."""

    def entries(line: re.Match[str]) -> str:
        found = ((name, *_PARAMETERS[name]) for name in line[2].split(", "))
        text = "\n".join(f"{name} : {kind}\n    {meaning}" for name, kind, meaning in found)
        return textwrap.indent(text, line[1])

    function.__doc__ = _PLACEHOLDER.sub(entries, function.__doc__ or "")
    return function

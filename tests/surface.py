"""The public names, arguments and flags of whichever mtsim is imported.

At a release, add those that the docs show to tests/stored/surface.txt.
"""

import enum
import importlib
import inspect
import pkgutil

import typer

import mtsim
import mtsim.bots
import mtsim.testing
from mtsim.cli.application import app


def _arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = place if each.kind == each.POSITIONAL_OR_KEYWORD else each.kind.description
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name}({each.name}{default}) {where}"


def _members(name, cls):
    for member in dir(cls):
        value = getattr(cls, member)
        is_inherited = hasattr(int, member) or hasattr(tuple, member) or hasattr(Exception, member)
        if member == "__init__" and inspect.isfunction(value) and not issubclass(cls, enum.Enum):
            yield from _arguments(name, value)
        elif not member.startswith("_") and not is_inherited:
            yield from _described(f"{name}.{member}", value)


def _described(name, value):
    if isinstance(value, int | float | str):
        yield f"{name} = {int(value) if isinstance(value, enum.Enum) else value!r}"
        return
    yield name
    if inspect.isclass(value):
        yield from _members(name, value)
    elif inspect.isfunction(value):
        yield from _arguments(name, value)


def _flags():
    group = typer.main.get_command(app)
    for name in group.list_commands(None):
        for place, each in enumerate(group.get_command(None, name).params):
            default = getattr(each.default, "value", each.default)
            if each.param_type_name == "argument":
                yield f"mtsim {name} argument {place} = {default!r}"
            else:
                yield from (f"mtsim {name} {flag} = {default!r}" for flag in each.opts)
                yield from (f"mtsim {name} {flag}" for flag in each.secondary_opts)


def surface():
    for module in (mtsim, mtsim.testing, mtsim.figures, mtsim.rl):
        for name in sorted(module.__all__):
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))
    for found in pkgutil.iter_modules(mtsim.bots.__path__):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"mtsim.bots.{found.name}")
            name = found.name.title()
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))
    yield from _flags()


if __name__ == "__main__":
    print("\n".join(surface()))

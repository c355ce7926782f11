"""All of the commands, as one application.

Commands import what they need when they run, so that `mtsim --help` is quick.
"""

import importlib
import itertools
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mtsim.base.version import __version__
from mtsim.cli.streams import results_kept_apart

_ONE_LINE = 100
#: By what a user wants to do. Each is the function of that name in cli/commands/NAME.py.
_COMMANDS = {
    "Run a tournament": ("run", "resume", "rules", "strategies"),
    "See what happened": ("winrates", "words", "report", "replay", "export"),
    "Write a strategy": ("new", "check", "debug", "review"),
    "Find the best strategy": ("compare", "rank", "tune", "train"),
    "Test the game's balance": ("sweep",),
    "Play better yourself": ("play", "advise", "timing"),
}


class _Grouped(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, self.commands))
        for heading, names in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(widest), self.commands[name].get_short_help_str(_ONE_LINE))
                        for name in names
                    ]
                )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mtsim {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def application(first_argument: str = "") -> typer.Typer:
    """With just that command, if it names one: setting up all of them slows each start."""
    app = typer.Typer(
        cls=_Grouped,
        callback=_root,
        help="Simulate and analyse strategies for Mexican Train Deluxe.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = list(itertools.chain(*_COMMANDS.values()))
    for name in [first_argument] if first_argument in names else names:
        command = getattr(importlib.import_module(f"mtsim.cli.commands.{name}"), name)
        app.command()(command if name == "debug" else results_kept_apart()(command))
    return app

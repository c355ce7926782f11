"""All of the commands, as one application.

Commands import what they need when they run, so that `mtsim --help` is quick.
"""

import importlib
from typing import Annotated

import typer

from mtsim.base.version import __version__
from mtsim.cli.streams import results_kept_apart

app = typer.Typer(
    help="Simulate and analyse strategies for Mexican Train Deluxe.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
#: In the order of `mtsim --help`. Each is the function of that name in cli/commands/NAME.py.
_COMMANDS = (
    *("run", "resume", "rules", "winrates", "words", "report", "replay", "review", "compare"),
    *("sweep", "timing", "advise", "tune", "train", "strategies", "new", "check", "debug"),
)
for _name in _COMMANDS:
    _command = getattr(importlib.import_module(f"mtsim.cli.commands.{_name}"), _name)
    app.command()(_command if _name == "debug" else results_kept_apart()(_command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mtsim {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass

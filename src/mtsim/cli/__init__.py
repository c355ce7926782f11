"""The command line. Each command parses, calls one function and prints.

Commands import what they need when they run, so that `mtsim --help` is quick.
"""

import atexit
import gc
import sys
from typing import Annotated

import typer

from mtsim import __version__
from mtsim.cli import coaching, experiments, playing, plugins, reading, replaying, reporting, tuning
from mtsim.cli.interrupts import INTERRUPTED, Interrupts
from mtsim.errors import InputError, MtsimError
from mtsim.terminal import notify

_FAILED, _BAD_INPUT = 1, 2

app = typer.Typer(
    help="Simulate and analyse strategies for Mexican Train Deluxe.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in (playing, reading, reporting, replaying, experiments, coaching, tuning, plugins):
    app.add_typer(_module.commands)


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    atexit.register(gc.freeze)  # collecting Numba's objects would take most of the time to exit
    interrupts = Interrupts()
    try:
        app(prog_name="mtsim")
    except BaseException as error:
        if interrupts.happened:  # a library may have turned it into an error of its own
            sys.exit(INTERRUPTED)
        if not isinstance(error, MtsimError | OSError):
            raise
        notify(f"Error: {error}")
        sys.exit(_BAD_INPUT if isinstance(error, InputError) else _FAILED)

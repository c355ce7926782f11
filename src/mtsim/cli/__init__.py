"""The command line. Each command parses, calls one function and prints.

Commands import what they need when they run, so that `mtsim --help` is quick.
"""

import signal
import sys
from typing import Annotated, NoReturn

import typer

from mtsim import __version__
from mtsim.cli import coaching, experiments, playing, plugins, reading, replaying, reporting
from mtsim.errors import InputError, MtsimError
from mtsim.messages import notify

_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Simulate and analyse strategies for Mexican Train Deluxe.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in (playing, reading, reporting, replaying, experiments, coaching, plugins):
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


def _interrupt(*signal_and_frame: object) -> NoReturn:
    # One signal is enough, and a second would break off the tidying up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="mtsim")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except (MtsimError, OSError) as error:
        notify(f"Error: {error}")
        sys.exit(_BAD_INPUT if isinstance(error, InputError) else _FAILED)

"""All of the commands, as one application.

Commands import what they need when they run, so that `mtsim --help` is quick.
"""

from typing import Annotated

import typer

from mtsim import __version__
from mtsim.cli import coaching, experiments, playing, plugins, reading, replaying, reporting, tuning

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

"""The command `mtsim new`."""

from typing import Annotated

import typer

from mtsim._util.messages import command_line
from mtsim._util.terminal import notify
from mtsim.cli.output import say


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Writes strategies/NAME.py.")],
    compiled: Annotated[
        bool,
        typer.Option(
            "--compiled/--python", help="A fast CompiledStrategy, or a Strategy in any Python."
        ),
    ] = True,
) -> None:
    """Write a working, commented strategy to start from."""

    from mtsim.experiments.new.new import write_plugin

    path = write_plugin(name, compiled)
    say(path)
    notify(f"Edit it, then try: {command_line(['mtsim', 'compare', path.stem, 'greedy'])}")

"""`mtsim rules`."""

from typing import Annotated

import typer

from mtsim.cli import options as opt
from mtsim.cli.output import say


def command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A preset or a TOML file.")
    ] = "deluxe",
    set_: opt.Set = None,
) -> None:
    """Print a rule set as commented TOML that --rules reads back."""
    from mtsim.rules.files import load_rules, to_toml

    say(to_toml(load_rules(name, opt.switches(set_))), end="")

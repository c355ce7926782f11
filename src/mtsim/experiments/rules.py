"""`mtsim rules`."""

from operator import itemgetter
from typing import Annotated

import typer

from mtsim._util.errors import InputError
from mtsim.cli import options as opt
from mtsim.cli.output import say

_PRESETS = {
    "deluxe": "The printed game, with seven words",
    "classic": "Ordinary Mexican Train, with no words",
    "partners": "Deluxe for teams of two, who sit opposite each other",
    "short": "Deluxe with only the even engines",
    "word_play": "Deluxe with the maker's other Draw, Derail and Twist",
}


def command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A preset or a TOML file.")
    ] = "deluxe",
    set_: opt.Set = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print sentences to play from, in place of TOML.")
    ] = False,
    list_: Annotated[bool, typer.Option("--list", help="List the presets.")] = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Print a rule set as commented TOML that --rules reads back, or in plain sentences."""
    from mtsim.cli.output import paragraph, print_data, print_table
    from mtsim.rules.files import load_rules, to_toml
    from mtsim.rules.ruleset import PRESETS
    from mtsim.rules.sentences import rules_in_words

    if list_:
        rows = [{"preset": preset, "about": _PRESETS[preset]} for preset in PRESETS]
        if not print_data(rows, output):
            print_table(
                rows, {"Preset": itemgetter("preset"), "About": itemgetter("about")}, (0, 1)
            )
        return
    if output != opt.Format.TABLE:
        raise InputError("--format goes only with --list. Without it, the rules are TOML.")
    rules = load_rules(name, opt.switches(set_))
    if not plain:
        say(to_toml(rules), end="")
        return
    parts = [rules.name] if rules.name else []
    for heading, paragraphs in rules_in_words(rules).items():
        parts.append("\n".join([heading, *(paragraph(each, "  ") for each in paragraphs)]))
    say("\n\n".join(parts))

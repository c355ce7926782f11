"""The command `mtsim play`."""

import contextlib
import io
import sys
from typing import Annotated

import typer

from mtsim.cli import options as opt
from mtsim.cli.output import print_data, results

_SEATS_HELP = (
    "Seats, 2 to 8, yours included. With fewer strategies the list repeats. By default, one for "
    "each strategy and one for you."
)


def command(
    strategies: opt.StrategyNames,
    players: Annotated[int | None, typer.Option(metavar="P", help=_SEATS_HELP)] = None,
    seed: opt.Seed = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    out: opt.OutFolder = None,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="Your label in the stored game.")
    ] = "person",
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Take a seat against these strategies, at the terminal.

    Type a move's number in the list, or the move; also hint, undo, help and quit.

    The game is stored as a run, and ends with your three costliest choices.
    """
    from mtsim.experiments.play.play import play

    with at_the_terminal(output):
        switches = opt.switches(set_)
        run = play(strategies, players, seed, rules=rules, set=switches, out=out, name=name)
    print_data(run.games.collect().to_dicts() if run else [], output)


def at_the_terminal(output: opt.Format) -> contextlib.AbstractContextManager[object]:
    """Show a game on standard output, unless JSON or CSV must have that to itself."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    return contextlib.redirect_stdout(results() if output == opt.Format.TABLE else sys.stderr)

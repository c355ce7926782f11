"""The command `mtsim advise`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim._util.limits import DEFAULT_JUDGE, DEFAULT_ROLLOUTS
from mtsim.cli import options as opt


def command(
    position: Annotated[
        Path, typer.Argument(metavar="POSITION", help="A TOML file of what you can see.")
    ],
    rollouts: Annotated[
        str, typer.Option(metavar="N", help="Rounds to play out, over all the moves.")
    ] = str(DEFAULT_ROLLOUTS),
    judge: Annotated[
        str, typer.Option(metavar="STRATEGY", help="Who plays your later moves.")
    ] = DEFAULT_JUDGE,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STRATEGY",
            help="An opponent, from your left; by default the judge. Repeatable.",
        ),
    ] = None,
    seed: opt.Seed = None,
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="In place of the position's own, or deluxe."),
    ] = None,
    set_: opt.Set = None,
    details: opt.Details = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Rank the legal moves in a position by points or the chance of winning.

    \b
    The shortest position file:
        hand = "12-5 5-3 9-1 wild"
        [me]
        end = 5
        [opponent1]
        hand_size = 4
        end = 9
    """
    from mtsim.experiments.advise.advise import advise, print_advice

    ranking = advise(
        position,
        seed,
        rollouts=rollouts,
        rules=rules,
        set=opt.switches(set_),
        judge=judge,
        against=against or (),
    )
    print_advice(ranking, output, details)

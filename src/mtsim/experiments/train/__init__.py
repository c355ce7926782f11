"""The command `mtsim train`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim._util.limits import DEFAULT_SELF_PLAY, DEFAULT_TRAINING_GAMES, DEFAULT_VARIETY
from mtsim._util.terminal import printable
from mtsim.cli import options as opt
from mtsim.cli.output import print_data, say


def command(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A new file for the model, as mine.npz.")
    ],
    from_: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="FILE", help="The model to start from; by default, expert's own."
        ),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start from nothing.")] = False,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="STRATEGY", help="An opponent; by default, only itself. Repeatable."),
    ] = None,
    self_play: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="With --against, the share of that table's games against itself."
        ),
    ] = DEFAULT_SELF_PLAY,
    variety: Annotated[
        float,
        typer.Option(metavar="SHARE", help="The share of games against itself under random rules."),
    ] = DEFAULT_VARIETY,
    games: opt.Games = str(DEFAULT_TRAINING_GAMES),
    players: opt.Seats = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Teach expert a rule set, a table size or a field."""
    from mtsim.experiments.train.train import train

    curve = train(
        out,
        against or (),
        games,
        players,
        seed,
        from_=from_,
        fresh=fresh,
        self_play=self_play,
        variety=variety,
        jobs=jobs,
        rules=rules,
        set=opt.switches(set_),
    )
    if not print_data(curve, output):
        say(printable(curve["strategy"][0]))

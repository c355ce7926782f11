"""The command `mtsim compare`."""

from typing import Annotated

import typer

from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT
from mtsim.cli import options as opt


def command(
    a: Annotated[str, typer.Argument(metavar="A", help="A strategy, named as for `mtsim run`.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with.")],
    against: opt.Against = None,
    games: Annotated[
        str, typer.Option(metavar="N", help="The most pairs of games to play: 5000, 50k or 1M.")
    ] = str(DEFAULT_GAMES),
    measure: Annotated[
        str,
        typer.Option(
            metavar="wins|margin", help="What decides the verdict. The margin needs fewer games."
        ),
    ] = "wins",
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="T",
            help="A difference this small counts as equal. By default, 0.01 in win rate or 0.25 "
            "points a round in margin.",
        ),
    ] = None,
    margin: Annotated[float | None, typer.Option(hidden=True)] = None,
    players: opt.Seats = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    out: opt.OutFolderIfLong = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Find whether A is better than B, and stop once it is known."""
    from mtsim.experiments.compare.compare import compare, print_compare

    table = (against or [], games, players, seed)
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    result = compare(
        a, b, *table, measure=measure, tolerance=tolerance, margin=margin, out=out, **shared
    )
    print_compare(result, output)

"""The command `mtsim design`."""

from typing import Annotated, Any

import typer

from mtsim._util.limits import DEFAULT_DESIGN_GAMES, DEFAULT_TIMEOUT
from mtsim.cli import options as opt


def command(
    strategies: opt.StrategyNames,
    vary: Annotated[
        list[str],
        typer.Option(metavar="KEY=VALUES", help="A rule and its values, as in sweep. Repeatable."),
    ],
    want: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="Such as 'minutes<=45', in quotes. Repeatable."),
    ] = None,
    most: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="Prefer rules with the most of this.")
    ] = None,
    least: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="Prefer rules with the least of this.")
    ] = None,
    games: Annotated[
        str, typer.Option(metavar="N", help="The whole budget: 5000, 50k, 1M or 1e6.")
    ] = str(DEFAULT_DESIGN_GAMES),
    out: opt.OutFolder = None,
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Search for rules that meet your conditions on the measures of `balance`."""
    from mtsim.experiments.design.design import design, print_design

    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    wishes: dict[str, Any] = {"vary": vary, "want": want or (), "most": most, "least": least}
    print_design(design(strategies, games, players, seed, out=out, **wishes, **shared), output)

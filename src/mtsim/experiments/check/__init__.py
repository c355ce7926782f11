"""The command `mtsim check`."""

from typing import Annotated

import typer

from mtsim._util.limits import CHECK_TIMEOUT
from mtsim._util.terminal import notify, printable
from mtsim.cli import options as opt
from mtsim.cli.output import print_data, print_table, say


def command(
    strategy: opt.StrategyName,
    games: Annotated[
        str | None,
        typer.Option(metavar="N", help="Games in all; by default, what fits in a few seconds."),
    ] = None,
    seed: opt.Seed = None,
    jobs: Annotated[int, typer.Option(metavar="J", help="Worker processes.")] = 1,
    timeout: opt.Timeout = CHECK_TIMEOUT,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Vet a strategy under many rule sets and player counts."""

    from mtsim.experiments.check.check import CHECK_FAILED, check

    found = check(strategy, games, seed, jobs=jobs, timeout=timeout)
    failures = found[found["status"] == CHECK_FAILED]
    if not print_data(found, output):
        columns = {
            "Check": lambda row: row["check"],
            "Result": lambda row: row["status"],
            "Games": lambda row: f"{row['games']:,}" if row["games"] else "",
            "": lambda row: "See below." if row["status"] == CHECK_FAILED else row["detail"],
        }
        print_table(found, columns, left=(0, 1, 3))
        for detail in failures["detail"]:
            say(f"\n{printable(detail)}")
    if len(failures):
        notify(f"Failed: {', '.join(failures['check'])}.")
        raise typer.Exit(1)

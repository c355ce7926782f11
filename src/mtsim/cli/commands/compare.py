"""`mtsim compare`."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_MARGIN, DEFAULT_TIMEOUT
from mtsim.base.messages import command_line, counted
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    Row,
    print_data,
    print_notes,
    print_table,
    rows_of,
    with_interval,
)

if TYPE_CHECKING:
    import pandas as pd

_RARE_WINS = 0.05  # well under par at any table


_COMPARISON: Columns = {
    "A": itemgetter("a"),
    "B": itemgetter("b"),
    "Pairs": lambda row: f"{row['games']:,}",
    "Win rate, A less B": with_interval("difference", "+.1%", ""),
    "Margin, A less B": with_interval("margin_difference", "+.2f", "margin_"),
    "Score, A less B": with_interval("score_difference", "+.1f"),
}


def compare(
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
    margin: Annotated[float, typer.Option(hidden=True)] = DEFAULT_MARGIN,
    players: opt.Seats = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    out: opt.OutFolderIfLong = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
    *,
    context: typer.Context,
) -> None:
    """Find whether A is better than B, and stop once it is known."""
    table = (against or [], games, players, seed)
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    if (source := context.get_parameter_source("margin")) and source.name != "DEFAULT":
        shared["margin"] = margin
    result = mtsim.compare(a, b, *table, measure=measure, tolerance=tolerance, out=out, **shared)
    print_compare(result, output)


def print_compare(result: pd.DataFrame, output: opt.Format) -> None:
    if not print_data(result, output):
        print_table(result, _COMPARISON, left=(0, 1))
        [row] = rows_of(result)
        verdict = _verdict(row, result.attrs["path"])
        print_notes([f"Verdict: {verdict}", *_outclassed(row), _details(row)])


def _verdict(row: Row, folder: str | None) -> str:
    if row["verdict"] == "undecided":
        return f"undecided after {counted(row['games'], 'pair')}. {_ways_on(row, folder)}"
    by_wins, tolerance = row["measure"] == "wins", row["tolerance"]
    if row["verdict"] == "equal":
        if by_wins:
            return f"equal. Their win rates differ by at most {100 * tolerance:g} in 100 games."
        return f"equal. Their margins differ by at most {tolerance:g} points a round."
    better, worse = (row[side] for side in ("ab" if row["verdict"] == "a" else "ba"))
    claim = "wins more often" if by_wins else "has a better margin"
    return f"{better} {claim} than {worse} against these opponents."


def _ways_on(row: Row, folder: str | None) -> str:
    quicker = "Try --measure margin, accept" if row["measure"] == "wins" else "Accept"
    if not folder:
        return f"{quicker} a wider --tolerance, or raise --games."
    more = command_line(["mtsim", "resume", folder, "--games", opt.MORE_GAMES * row["games"]])
    return f"{quicker} a wider --tolerance, or play on: {more}"


def _outclassed(row: Row) -> list[str]:
    """Two strategies that hardly ever win look alike, however much better one of them is."""
    is_settled = row["verdict"] in ("a", "b") or row["measure"] != "wins"
    if is_settled or max(row["a_win_rate"], row["b_win_rate"]) >= _RARE_WINS:
        return []
    return [
        "Both rarely won against these opponents, which can hide a real difference. Use "
        "--measure margin, or try weaker opponents, as in --against greedy."
    ]


def _pairing(row: Row) -> str:
    if row["games_saved"] is None:
        return "Every pair gave the same difference, so what pairing saved cannot be measured."
    saved = with_interval("games_saved", ",.0f")(row)
    if row["games_saved_low"] is None or row["games_saved_low"] <= 0:
        return f"Sharing deals made no clear saving in games: {saved}."
    return f"Sharing deals saved each of them {saved} games."


def _details(row: Row) -> str:
    rates = [with_interval(f"{side}_win_rate", ".1%")(row) for side in "ab"]
    return (
        f"A won {rates[0]} and B {rates[1]}. {_pairing(row)} The margin is in points a round, "
        "and more is better. A low score is good. Brackets hold 95% intervals, and those for wins, "
        "margins and scores allow for stopping early."
    )

"""`mtsim compare`."""

from __future__ import annotations

from operator import itemgetter
from typing import Annotated

import typer

import mtsim
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_MARGIN, DEFAULT_TIMEOUT
from mtsim.base.messages import counted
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

_RARE_WINS = 0.05  # well under par at any table


_COMPARISON: Columns = {
    "A": itemgetter("a"),
    "B": itemgetter("b"),
    "Pairs": lambda row: f"{row['games']:,}",
    "Win rate, A less B": with_interval("difference", "+.1%", ""),
    "Score, A less B": with_interval("score_difference", "+.1f"),
}


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="A strategy, named as for `mtsim run`.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with.")],
    against: opt.Against = None,
    games: Annotated[
        str, typer.Option(metavar="N", help="The most pairs of games to play: 5000, 50k or 1M.")
    ] = str(DEFAULT_GAMES),
    margin: Annotated[
        float, typer.Option(metavar="M", help="Win rates this close count as equal.")
    ] = DEFAULT_MARGIN,
    players: opt.Seats = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Find whether A is better than B, and stop once it is known."""
    table = (against or [], games, players, seed)
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    result = mtsim.compare(a, b, *table, margin=margin, **shared)
    if not print_data(result, output):
        print_table(result, _COMPARISON, left=(0, 1))
        [row] = rows_of(result)
        print_notes([f"Verdict: {_verdict(row, margin)}", *_outclassed(row), _details(row)])


def _verdict(row: Row, margin: float) -> str:
    a, b = row["a"], row["b"]
    return {
        "a": f"{a} wins more often than {b} against these opponents.",
        "b": f"{b} wins more often than {a} against these opponents.",
        "equal": f"equal. Their win rates differ by at most {100 * margin:g} in 100 games.",
        "undecided": f"undecided after {counted(row['games'], 'pair')}. Raise --games, or accept "
        "a wider --margin.",
    }[row["verdict"]]


def _outclassed(row: Row) -> list[str]:
    """Two strategies that hardly ever win look alike, however much better one of them is."""
    if row["verdict"] in ("a", "b") or max(row["a_win_rate"], row["b_win_rate"]) >= _RARE_WINS:
        return []
    return [
        "Both rarely won against these opponents, which can hide a real difference. Read the "
        "score, or try weaker opponents, as in --against greedy."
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
        f"A won {rates[0]} and B {rates[1]}. {_pairing(row)} A low score is good. Brackets hold "
        "95% intervals, and those for wins and scores allow for stopping early."
    )

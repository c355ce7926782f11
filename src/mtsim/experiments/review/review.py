"""`mtsim review`: what a strategy's choices cost, over a run or in one game."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim._util.limits import DEFAULT_JUDGE, DEFAULT_TIMEOUT, read_games, read_seed
from mtsim._util.messages import counted, interval
from mtsim._util.terminal import notify
from mtsim._util.values import read_path
from mtsim.cli.output import (
    Columns,
    Row,
    print_notes,
    print_table,
    rows_of,
    say,
    with_interval,
)
from mtsim.experiments.review.judges import read_judge
from mtsim.experiments.review.one_game import review_game
from mtsim.experiments.review.page import ReviewSubject, draw_review
from mtsim.experiments.review.whole_run import review_run
from mtsim.experiments.runs import PathLike, Run
from mtsim.game.logged import explaining_disagreement
from mtsim.plugins.entrants import StrategyLike
from mtsim.report.charts import render
from mtsim.runner.pool import Pool
from mtsim.store.own_files import check_replaceable, write_own


@shared_parameters
def review(
    run: Run | PathLike,
    game: int | None = None,
    *,
    judge: StrategyLike = DEFAULT_JUDGE,
    seed: int | None = None,
    strategy: str | None = None,
    games: int | float | str | None = None,
    figure: PathLike | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seat: int | None = None,
    round: int | None = None,
    html: PathLike | None = None,
    rerun: bool = False,
) -> pd.DataFrame:
    """Find what a strategy's choices cost, against the judge's.

    A review of a whole run plays its plugins, if you have used them before or with `rerun`.

    Parameters
    ----------
    run : Run or path
        A run with a turn log.
    game : int, optional
        One game, whose every choice is judged from what its seat could see.
    {judge}
    seed : int, optional
        By default, the run's.
    strategy, games, figure : optional
        For a whole run: the label to review, the games to sample, and a file for the figure.
    {jobs, timeout}
    seat, round, html : optional
        For one game: the seat and the round to keep, and a file for the page.
    {rerun}

    Returns
    -------
    DataFrame
        For a run, each strategy's kinds of choice in points a round, with 95% intervals. For a
        game, a row for each choice.

    Examples
    --------
    >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
    >>> choices = mtsim.review(run, 0, judge="planner", round=1)
    >>> float(choices[choices.strategy == "planner"].cost.max())
    0.0
    """
    if game is None:
        _refuse(
            "is for one game. Give the game's number after the run",
            seat=seat,
            round=round,
            html=html,
        )
    else:
        _refuse(
            "is for a whole run. Leave out the game's number",
            strategy=strategy,
            games=games,
            figure=figure,
        )
    stored = (run if isinstance(run, Run) else Run(run))._stored
    stored.require_rows("turns")
    chosen_seed, pool = (
        read_seed(stored.manifest.seed if seed is None else seed),
        Pool(jobs, None, timeout),
    )
    count = None if games is None else read_games(games)
    image = None if figure is None else _read_image(figure)
    with stored.suspecting_files(), explaining_disagreement(stored.manifest):
        if game is not None:
            return review_game(stored, game, seat, round, html, read_judge(judge), chosen_seed)
        table = review_run(stored, strategy, read_judge(judge), count, chosen_seed, pool, rerun)
    if image:
        table.attrs["figure"] = _draw(table, image)
    return table


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name} {reason}.")


def _read_image(figure: PathLike) -> Path:
    path = read_path(figure)
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"--figure takes a name like review.png or review.svg, not {path}.")
    check_replaceable(path, "--figure")
    return path


def _draw(table: pd.DataFrame, path: Path) -> str | None:
    images = render(draw_review, ReviewSubject(table))
    try:
        write_own(path, images.png if path.suffix.lower() == ".png" else images.svg, "--figure")
    except InputError as error:  # raising would lose the table
        notify(str(error))
        return None
    return str(path)


_MOST_LISTED, _MOST_TOLD = 10, 3


def _cost(row: Row) -> str:
    if row["low"] is None:
        return f"{row['cost']:.1f}"
    return interval(row["cost"], row["low"], row["high"], ".1f")


_CHOICE_COLUMNS: Columns = {
    "Round": lambda row: row["round"],
    "Step": lambda row: row["step"],
    "Seat": lambda row: row["seat"],
    "Played": lambda row: row["played"],
    "Judge's move": lambda row: row["best"] if row["kind"] else "the same",
    "Cost": _cost,
}
_GAME_NOTE = (
    "A cost is the margin that a move gave up, in points, judged from what that seat could see. "
    "{method}"
)
_KIND_COLUMNS: Columns = {
    "Kind of choice": lambda row: row["kind"],
    "Choices": lambda row: f"{row['choices']:,}",
    "Points a round": with_interval("cost", ".2f", ""),
    "Worst positions": lambda row: row["worst"],
}
_RUN_NOTE = (
    "These are the choices where {judge} would have played otherwise. Their cost is the margin "
    "given up, found by finishing the round both ways with {judge} in that seat. Brackets hold 95% "
    "intervals; four times the --games halves them. A position is game/round/step."
)


def print_kinds(table: pd.DataFrame, details: bool) -> None:
    judge = table.attrs["judge"]
    for _, rows in table.groupby("strategy", sort=False):
        *kinds, total = rows_of(rows)
        print_notes([_headline(total, kinds, judge)])
        if kinds:
            say("")
            print_table(rows, _KIND_COLUMNS, left=(0, 3))
        shown = [row for row in kinds if row["command"]][: None if details else 1]
        print_notes(f"To see where it {row['kind']}: {row['command']}" for row in shown)
    print_notes([_RUN_NOTE.format(judge=judge)])


def _headline(total: Row, kinds: Sequence[Row], judge: str) -> str:
    strategy, games = total["strategy"], counted(total["games"], "game")
    if not total["games"]:
        return f"{strategy} played in none of these games. Sample more with --games."
    if not kinds:
        return f"{strategy} made {judge}'s move at every choice in {games}."
    if total["low"] is None:
        return f"Over {games}, these costs of {strategy} are mostly luck. Add GAME to judge one."
    cost = interval(total["cost"], total["low"], total["high"], ".1f")
    sentence = f"{strategy} gives up {cost} points a round to {judge}, over {games}."
    if total["low"] <= 0:
        sentence += f" That does not show {judge} to be the better."
    first, *others = kinds
    if all(first["low"] > bar for bar in (0, *(row["high"] for row in others))):
        sentence += f" Its costliest habit is clear: it {first['kind']}."
    return sentence


def print_choices(table: pd.DataFrame, details: bool) -> None:
    """The review of one game: its costliest choices or, with `details`, all of them in order."""
    moves = np.reshape(table.attrs["moves_by_seat"], (-1, 2))
    table = table.assign(played=moves[:, 0], best=moves[:, 1])
    costliest = table[table["cost"] > 0].sort_values("cost", ascending=False, kind="stable")
    shown = table if details else costliest.head(_MOST_LISTED)
    if len(shown):
        print_table(shown, _CHOICE_COLUMNS, left=(3, 4))
    told = [
        f"Round {row['round']}, step {row['step']}: seat {row['seat']} {row['kind']}. "
        f"{row['position']}."
        for row in rows_of(costliest.head(_MOST_TOLD))
    ]
    totals = [
        f"{label} (seat {seat}) made the judge's move in {(rows['kind'] == '').sum():,} of "
        f"{counted(len(rows), 'choice')}."
        for (seat, label), rows in table.groupby(["seat", "strategy"])
    ]
    note = _GAME_NOTE.format(method=table.attrs["method"])
    print_notes([*told, " ".join(totals) or "No move was a choice.", note])

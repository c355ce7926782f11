"""`mtsim.review`."""

from pathlib import Path

import pandas as pd

from mtsim.base.errors import InputError
from mtsim.base.limits import DEFAULT_JUDGE, DEFAULT_TIMEOUT, read_games, read_seed
from mtsim.base.signals import interrupts_deferred
from mtsim.base.terminal import notify
from mtsim.base.values import read_path
from mtsim.experiments.review.game_table import review_game
from mtsim.experiments.review.judges import read_judge
from mtsim.experiments.review.run_table import review_run
from mtsim.game.logged import checking_the_log
from mtsim.runs import PathLike, Run
from mtsim.store.own_files import check_replaceable, write_own
from mtsim.strategy.loading.entrants import StrategyLike
from mtsim.tournament.workers.pool import Pool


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
    """What choices cost, as against the judge's. It needs the turn log.

    For a run, there is a row for each strategy and kind of choice, in points a round with a 95%
    interval, from a sample of `games`. That runs its plugins if you have used them before, or with
    `rerun`. For a `game`, there is a row for each choice, judged from what its seat could see.
    `seed` is the run's by default.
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
    with checking_the_log(stored):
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
    with interrupts_deferred():  # only now, as matplotlib is slow to import
        from mtsim.report.drawing.rendering import render
        from mtsim.report.review_chart import REVIEW_CHART, ReviewSubject

    images = render(REVIEW_CHART, ReviewSubject(table))
    try:
        write_own(path, images.png if path.suffix.lower() == ".png" else images.svg, "--figure")
    except InputError as error:  # raising would lose the table
        notify(str(error))
        return None
    return str(path)

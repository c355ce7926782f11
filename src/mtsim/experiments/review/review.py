"""`mtsim.review`."""

import pandas as pd

from mtsim.base.limits import DEFAULT_JUDGE, read_seed
from mtsim.experiments.review.game_table import review_game
from mtsim.experiments.review.judges import read_judge
from mtsim.game.logged import checking_the_log
from mtsim.runs import PathLike, Run
from mtsim.strategy.loading.entrants import StrategyLike


def review(
    run: Run | PathLike,
    game: int,
    *,
    seat: int | None = None,
    round: int | None = None,
    html: PathLike | None = None,
    judge: StrategyLike = DEFAULT_JUDGE,
    seed: int | None = None,
) -> pd.DataFrame:
    """Each choice of one game, with the judge's move and the points that it gave up."""
    stored = (run if isinstance(run, Run) else Run(run))._stored
    stored.require("turns")
    chosen_seed = read_seed(stored.manifest.seed if seed is None else seed)
    with checking_the_log(stored):
        return review_game(stored, game, seat, round, html, read_judge(judge), chosen_seed)

"""`mtsim.advise`: the legal moves in a position, ranked."""

import pandas as pd

from mtsim.analysis.stats.ranking import rank_moves
from mtsim.base.limits import DEFAULT_ROLLOUTS, MAX_ROLLOUTS, read_seed
from mtsim.base.values import read_count
from mtsim.game.positions.rollouts import TrialTable
from mtsim.game.positions.typed import PositionLike, read_position
from mtsim.rules.files import RulesLike, Switches


def advise(
    position: PositionLike,
    seed: int | None = None,
    *,
    rollouts: int | float | str = DEFAULT_ROLLOUTS,
    rules: RulesLike | None = None,
    set: Switches = None,
) -> pd.DataFrame:
    """Each legal move and its expected points, with 95% intervals, best first.

    `position` is a TOML file, or a dict with the same keys. `rules` takes the place of any that it
    names. The table's `attrs["assumed"]` lists what was filled in, and `attrs["seed"]` is the seed.
    """
    budget, chosen_seed = read_count("rollouts", rollouts, MAX_ROLLOUTS), read_seed(seed)
    table = TrialTable(read_position(position, rules, set), chosen_seed)
    ranking = rank_moves(table.moves, table.play_out, budget)
    ranking.attrs = {"assumed": table.assumed, "seed": chosen_seed}
    return ranking

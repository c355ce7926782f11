"""Par and margins, for a table with or without partners. Arrays have seats on their last axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim.rules.ruleset import Rules, team_size


def par_of(rules: Rules, players: int) -> float:
    """The win rate of a seat when all play equally well."""
    return team_size(rules) / players


def team_sums(scores: NDArray[Any], partners: bool) -> NDArray[Any]:
    """Each seat's points, with its partner's if it has one."""
    return scores + np.roll(scores, scores.shape[-1] // 2, axis=-1) if partners else scores


def margin_scale(players: int, partners: bool) -> int:
    return 2 * (players - 2) if partners else players - 1


def scaled_margins(scores: NDArray[Any], partners: bool) -> NDArray[Any]:
    """The opponents' mean less the team's, times `margin_scale`, so that it is a whole number."""
    total = np.einsum("...s->...", scores)[..., None]
    return np.asarray(total * (1 + partners) - scores.shape[-1] * team_sums(scores, partners))

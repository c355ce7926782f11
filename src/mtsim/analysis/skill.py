"""How much of a game is skill, and how much is luck."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from mtsim.analysis.patterns import with_team_scores
from mtsim.analysis.stats.intervals import UNKNOWN, WIN_PARTS, Array, Estimate, t_critical
from mtsim.analysis.stats.ratios import Ratios, Share
from mtsim.analysis.stats.regression import BATCHES, NOT_MEASURED, Batched, batch_sums
from mtsim.analysis.teams import margin_scale, scaled_margins
from mtsim.rules.ruleset import team_size
from mtsim.store.arrays import read_arrays
from mtsim.store.reader import StoredRun


class Split(NamedTuple):
    """The variance of a seat's margin over a whole game, in two parts."""

    #: The share that the seat's strategy explains, and its interval.
    skill: Batched
    skill_estimate: Estimate
    #: The standard deviation of the rest, in points.
    luck: Batched

    def fields(self) -> dict[str, float]:
        luck = self.luck.estimate()
        luck = luck._replace(low=max(luck.low, 0.0))
        return self.skill_estimate.fields("skill") | luck.fields("luck")


def margin_sums(games: Array, strategy: Array, margin: Array, strategies: int) -> Array:
    """Sum each strategy's seats, margins and squared margins, by batch.

    `games` has each game's number. The other two arrays are by game and seat.
    """
    terms = np.stack([np.ones(margin.shape), margin, margin**2], axis=-1)
    numbers = np.broadcast_to(games[:, None], margin.shape)
    own = (strategy == each for each in range(strategies))
    return np.stack([batch_sums(numbers[is_its], terms[is_its]) for is_its in own], axis=1)


def split_of(stored: StoredRun) -> Split:
    players, strategies = stored.manifest.players, len(stored.manifest.labels)
    sums, partners = np.zeros((BATCHES, strategies, 3)), stored.manifest.rules.partners
    for chunks in stored.portions("games"):
        with stored.suspecting_files(chunks):
            columns = ("game", "strategy", "score")
            read = read_arrays(stored.files("games", chunks), stored.manifest, *columns)
            game, strategy, score = (read[name].values.reshape(-1, players) for name in columns)
            margin = scaled_margins(score.astype(float), partners)  # whole numbers sum exactly
            sums += margin_sums(game[:, 0], strategy, margin, strategies)
    return split_variance(
        sums / float(margin_scale(players, partners)) ** np.arange(3), stored.game_count
    )


def split_variance(sums: Array, games: int) -> Split:
    """Split the variance in `margin_sums`. A game's margins have a known mean of zero."""
    seats, margins, squares = np.moveaxis(sums[:, sums[..., 0].any(axis=0)], -1, 0)
    held, total, batches = seats.sum(axis=0), squares.sum(), min(games, BATCHES)
    if batches < 2 or not total:
        return Split(NOT_MEASURED, UNKNOWN, NOT_MEASURED)
    means = margins.sum(axis=0) / held if len(held) > 1 else np.zeros(1)
    residuals = margins - seats * means if len(held) > 1 else np.zeros(margins.shape)
    seen = float(held @ means**2 / total)
    # Equal strategies have unequal means by chance, which makes `seen` too large by this much.
    bias = float(np.sum(residuals**2 / held) / total) * batches / (batches - 1)
    explained = (2 * residuals * means + seats * means**2).sum(axis=1)
    errors = (explained - seen * squares.sum(axis=1)) / total
    share = max(0.0, seen - bias)

    rest = total * (1 - share)
    rest_errors = squares.sum(axis=1) - explained - total * (1 - seen) * seats.sum(1) / held.sum()
    luck = math.sqrt(rest / held.sum())
    return Split(
        Batched(share, errors, games, further_variance=2 * bias**2 / max(1, len(held) - 1)),
        _share_interval(Batched(seen, errors, games), bias),
        Batched(luck, rest_errors * luck / (2 * rest) if rest else errors, games),
    )


def _share_interval(seen: Batched, bias: float) -> Estimate:
    """The interval for skill's share, less its bias.

    The share's root is a length, whose error stays near normal as the share nears zero.
    """
    root = math.sqrt(seen.value)
    error = math.sqrt(seen.variance) / (2 * root) if root else math.sqrt(bias)
    reach, sideways = t_critical(seen.batches) * error, max(0.0, bias - error**2)
    low, high = max(0.0, root - reach) ** 2 - sideways, (root + reach) ** 2 - sideways
    value = max(0.0, seen.value - bias)
    return Estimate(value, min(max(low, 0.0), value), min(max(high, value), 1.0))


def skill_and_luck(stored: StoredRun) -> pd.DataFrame:
    return pd.DataFrame([split_of(stored).fields()])


def rounds_to_show(skill: Estimate, rounds: float) -> Estimate:
    """The rounds after which skill explains as much as luck, given its share in a game of `rounds`.

    Skill's variance grows with the square of the rounds, and luck's only in step with them.
    """
    needed, most, fewest = (rounds * (1 - share) / share if share else math.inf for share in skill)
    return Estimate(needed, fewest, most)


def round_wins(stored: StoredRun) -> pd.DataFrame:
    """How often a seat of each strategy, or its team, has a round's lowest score.

    A tie shares the round."""
    tally = Ratios(["strategy"], wins=Share(pl.col("wins"), parts=WIN_PARTS))
    is_lowest = pl.col("score") == pl.col("score").min().over("game", "round")
    lowest, size = pl.col("lowest"), team_size(stored.manifest.rules)
    for piece in stored.pieces("rounds"):
        seats = with_team_scores(piece, stored).select(
            "game", "round", "strategy", lowest=is_lowest
        )
        tally.add(seats.with_columns(wins=size * lowest / lowest.sum().over("game", "round")))
    return tally.frame()

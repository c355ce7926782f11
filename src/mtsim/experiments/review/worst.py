"""Each kind's worst positions, as the review of their game shows them."""

from typing import Any

import polars as pl

from mtsim.base.limits import POOLED
from mtsim.experiments.review.one_game import Critic
from mtsim.game.logged import scripts_of
from mtsim.store.reader import StoredRun
from mtsim.strategy.loading.entrants import Entrant

_SHOWN = 3
#: Of each kind. One finished round is mostly luck, so the costliest are judged again by guessing.
_CANDIDATES = 6
_GROUP, _PLACE = ["strategy", "kind"], ["game", "round", "step", "seat"]


def candidates(departures: pl.DataFrame) -> pl.DataFrame:
    """A few games' worst of each kind, by the judge's own values or else by finished rounds."""
    # The highest values include the judge's own errors, which the finished round tends to belie.
    ordered = departures.sort(pl.col("cost") > 0, "loss", "cost", *_PLACE, descending=True)
    return _firsts(ordered, _CANDIDATES)


def worst_positions(
    stored: StoredRun, found: pl.DataFrame, judge: Entrant, seed: int
) -> list[dict[str, Any]]:
    """The worst few `candidates` of each kind and of `all`, costliest first."""
    unvalued = pl.col("loss").is_nan()
    if len(guessed := found.filter(unvalued)):
        guessed = _guessed(stored, guessed, Critic(stored.manifest, judge, seed))
        found = pl.concat([found.filter(~unvalued), guessed])
    costly = found.filter(pl.col("loss") > 0).sort("loss", *_PLACE, descending=True)
    both = pl.concat([costly, costly.with_columns(kind=pl.lit(POOLED))])
    return _firsts(both, _SHOWN).select(*_GROUP, *_PLACE, cost="loss").to_dicts()


def _firsts(ordered: pl.DataFrame, count: int) -> pl.DataFrame:
    """Of each strategy and kind, from different games."""
    distinct = ordered.unique([*_GROUP, "game"], keep="first", maintain_order=True)
    return distinct.group_by(_GROUP, maintain_order=True).head(count).select(ordered.columns)


def _guessed(stored: StoredRun, found: pl.DataFrame, critic: Critic) -> pl.DataFrame:
    games = found["game"].unique().sort()
    turns = stored.between("turns", games[0], games[-1] + 1).filter(
        pl.col("game").is_in(list(games))
    )
    wanted, losses = set(found.select(_PLACE).rows()), {}
    for game, script in scripts_of(turns.collect(), stored.manifest.players).items():
        for verdict in critic.verdicts(script, lambda choice: (game, *choice[:3]) in wanted):  # noqa: B023
            losses[game, *verdict.choice[:3], verdict.kind] = verdict.cost.value
    again = [losses.get(row, 0.0) for row in found.select(*_PLACE, "kind").rows()]
    return found.with_columns(loss=pl.Series(again, dtype=pl.Float64))

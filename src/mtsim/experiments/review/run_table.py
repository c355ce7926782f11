"""`mtsim review RUN`: a sample of the games, and its table."""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
import polars as pl

from mtsim.analysis.costs import CostTable
from mtsim.base.errors import InputError, StrategyError, suggest
from mtsim.base.limits import DEFAULT_JUDGE
from mtsim.base.messages import command_line, counted
from mtsim.base.terminal import notify, progress
from mtsim.experiments.review.costing import Costing, Departure
from mtsim.experiments.review.judges import name_of, read_judge
from mtsim.experiments.review.lineups import lineups_of, usual_sample
from mtsim.experiments.review.worst import candidates, worst_positions
from mtsim.game.logged import scripts_of
from mtsim.report.drawing.scope import rules_name
from mtsim.store.layout import Chunk
from mtsim.store.reader import StoredRun
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.sight.preparing import connect
from mtsim.strategy.sight.workspace import Workspace
from mtsim.tournament.match.setup import Setup
from mtsim.tournament.workers.pool import Pool

#: The games whose choices are in memory, and sent with each task.
_BATCH = 250
_SCHEMA = dict(Departure.__annotations__)


def review_run(
    stored: StoredRun,
    strategy: str | None,
    judge: Entrant,
    games: int | None,
    seed: int,
    pool: Pool,
    rerun: bool,
) -> pd.DataFrame:
    stored.require("turns")
    manifest = stored.manifest
    if strategy is not None and strategy not in manifest.labels:
        hint = suggest(str(strategy), manifest.labels)
        raise InputError(f"{stored.path} has no strategy labelled {strategy!r}. {hint}")
    labels = manifest.labels if strategy is None else [strategy]
    reviewed = frozenset(n for n, each in enumerate(manifest.entrants) if each.label in labels)
    lineups = lineups_of(manifest, judge, rerun)
    count = min(games or usual_sample(lineups[0], judge, reviewed), stored.game_count)
    costs = CostTable()
    kept: list[pl.DataFrame] = []
    with pool.ready_for(*lineups):
        connect(Workspace())  # for the views that name the kinds
        notify(f"Reviewing {count:,} of {counted(stored.game_count, 'game')} with seed {seed}.")
        with progress("Reviewing", count) as advance:
            for batch in _sample(stored, count, seed):
                seats, departures = _cost(stored, batch, lineups, reviewed, pool, advance)
                costs.add(seats, departures)
                kept = [candidates(pl.concat([*kept, departures]))]
    table = costs.frame(labels)
    worst = worst_positions(stored, kept[0], judge, seed)
    _point_to(worst, table, lambda place: _command(stored, place, judge, seed))
    scope = f"{counted(count, 'game')} · {manifest.players} players · {rules_name(manifest.rules)}"
    table.attrs = {"judge": judge.label, "seed": seed, "scope": scope, "worst": worst}
    return table


def _sample(stored: StoredRun, count: int, seed: int) -> Iterator[Chunk]:
    """Games are independent, so a stretch of them is a fair sample, and few files are read."""
    skipped = random.Random(seed).randint(0, stored.game_count - count)
    for chunk in _joined(stored.chunks):
        start = chunk.start + min(skipped, chunk.games)
        stop = min(start + count, chunk.stop)
        skipped, count = skipped - (start - chunk.start), count - (stop - start)
        yield from (Chunk(first, min(first + _BATCH, stop)) for first in range(start, stop, _BATCH))


def _joined(chunks: Sequence[Chunk]) -> list[Chunk]:
    joined: list[Chunk] = []
    for chunk in chunks:
        follows_on = joined and joined[-1].stop == chunk.start
        joined.append(Chunk(joined.pop().start, chunk.stop) if follows_on else chunk)
    return joined


def _cost(
    stored: StoredRun,
    batch: Chunk,
    lineups: Sequence[Setup],
    reviewed: frozenset[int],
    pool: Pool,
    advance: Callable[[int], None],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The seats under review, and their departures from the judge."""
    seats = stored.between("games", *batch).sort("game", "seat").collect()
    scripts = scripts_of(stored.between("turns", *batch).collect(), stored.manifest.players)
    seatings = dict(seats.group_by("game").agg("entrant").iter_rows())
    found: list[Departure] = []
    try:
        with contextlib.closing(
            pool.play(Costing(lineups, scripts, seatings, reviewed), [batch])
        ) as pieces:
            for chunk, departures in pieces:
                found += departures
                advance(chunk.games)
    except StrategyError as error:
        raise StrategyError(
            f"{error}\nreview also plays on from moves that were not made, so the fault may not "
            "show in an ordinary game."
        ) from None
    rounds = pl.col("game").replace_strict({game: each.rounds for game, each in scripts.items()})
    seats = seats.filter(pl.col("entrant").is_in(reviewed)).select(
        "game", pl.col("seat").cast(pl.Int64), "strategy", rounds=rounds
    )
    table = pl.DataFrame(found, _SCHEMA, orient="row").join(seats.drop("rounds"), ["game", "seat"])
    return seats, table.sort("game", "round", "step")


def _point_to(
    worst: list[dict[str, Any]], table: pd.DataFrame, command: Callable[[dict[str, Any]], str]
) -> None:
    by_row = [
        [place for place in worst if (place["strategy"], place["kind"]) == key]
        for key in zip(table["strategy"], table["kind"], strict=True)
    ]
    address = "{game}/{round}/{step}".format_map
    table["worst"] = [" ".join(map(address, places)) for places in by_row]
    table["command"] = [command(places[0]) if places else "" for places in by_row]


def _command(stored: StoredRun, place: dict[str, Any], judge: Entrant, seed: int) -> str:
    options = ["--round", place["round"], "--seat", place["seat"]]
    if (named := name_of(judge)) != name_of(read_judge(DEFAULT_JUDGE)):
        options += ["--judge", named]
    if seed != stored.manifest.seed:
        options += ["--seed", seed]
    folder = stored.path.absolute() if str(stored.path).startswith("-") else stored.path
    return command_line(["mtsim", "review", folder, place["game"], *options])

"""The review of a run: a sample of its games, and what each kind of choice costs."""

import contextlib
import dataclasses
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import pandas as pd
import polars as pl

from mtsim._util.errors import InputError, StrategyError, suggest
from mtsim._util.limits import DEFAULT_JUDGE, POOLED
from mtsim._util.messages import command_line, counted
from mtsim._util.terminal import notify, progress
from mtsim.analysis.stats.intervals import Sums
from mtsim.bots.expert import Expert
from mtsim.experiments.review.costing import Costing, Departure
from mtsim.experiments.review.judges import name_of, read_judge
from mtsim.experiments.review.one_game import GameReviewer
from mtsim.game.config import MatchConfig
from mtsim.game.following import follow_log
from mtsim.game.logged import logs_of
from mtsim.plugins.entrants import Entrant
from mtsim.report.claims import rules_name
from mtsim.rules.ruleset import Rules
from mtsim.runner.pool import Pool
from mtsim.runner.records import changes, restore_config
from mtsim.runner.trust import is_trusted, trust
from mtsim.store.layout import Chunk
from mtsim.store.manifest import EntrantRecord, Manifest
from mtsim.store.reader import StoredRun
from mtsim.strategy.observation.engine_setup import connect
from mtsim.strategy.observation.workspace import Workspace

COST_COLUMNS = ["strategy", "kind", "choices", "cost", "low", "high", "games", "rounds"]


class CostTable:
    def __init__(self) -> None:
        #: By strategy, with no costs.
        self._played: dict[str, Sums] = defaultdict(Sums)
        #: By strategy and kind, over just the games that have one.
        self._costs: dict[tuple[str, str], Sums] = defaultdict(Sums)
        self._choices: Counter[tuple[str, str]] = Counter()

    def add(self, seats: pl.DataFrame, choices: pl.DataFrame) -> None:
        """Take in whole games: each seat's `rounds`, and each choice's `kind` and `cost`.

        Both have `game` and `strategy`.
        """
        keys = ["strategy", "game"]
        played = seats.group_by(keys).agg(pl.sum("rounds")).sort(keys)
        for (strategy,), games in played.group_by("strategy"):
            rounds = games["rounds"].to_numpy()
            self._played[strategy] = self._played[strategy].plus(Sums.of(0 * rounds, rounds))
        both = pl.concat([choices, choices.with_columns(kind=pl.lit(POOLED))])
        by_game = both.group_by(*keys, "kind").agg(pl.sum("cost"), pl.len()).join(played, keys)
        for (strategy, kind), games in by_game.sort(keys).group_by("strategy", "kind"):
            sums = Sums.of(games["cost"].to_numpy(), games["rounds"].to_numpy())
            self._costs[strategy, kind] = self._costs[strategy, kind].plus(sums)
            self._choices[strategy, kind] += int(games["len"].sum())

    def frame(self, strategies: Sequence[str]) -> pd.DataFrame:
        """Each strategy's kinds, costliest first, and then `all`."""
        rows = []
        for strategy in strategies:
            costs = {kind: sums.y for (of, kind), sums in self._costs.items() if of == strategy}
            kinds = sorted(costs.keys() - {POOLED}, key=lambda kind: (-costs[kind], kind))
            rows += [self._row(strategy, kind) for kind in (*kinds, POOLED)]
        return pd.DataFrame(rows, columns=COST_COLUMNS)

    def _row(self, strategy: str, kind: str) -> tuple[object, ...]:
        played, costs = self._played[strategy], self._costs[strategy, kind]
        estimate = played._replace(y=costs.y, yy=costs.yy, yn=costs.yn).mean()
        counts = int(played.games), int(played.n)
        return strategy, kind, self._choices[strategy, kind], *estimate, *counts


#: Rough processor seconds that one seat takes over a usual game.
_SAMPLING, _THOUGHTFUL, _PLAIN = 0.7, 0.004, 0.0003
#: What a reviewed seat adds: so many games' worth of finished rounds, and seconds of bookkeeping.
_GAMES_A_SEAT, _SECONDS_A_SEAT = 4, 0.008
_BUDGET_SECONDS = 40
_FEWEST_GAMES, _MOST_GAMES = 10, 2_000


def lineups_of(manifest: Manifest, judge: Entrant, rerun: bool) -> tuple[MatchConfig, MatchConfig]:
    """The run's strategies as they are now, and the judge in the place of each."""
    trust(manifest.entrants if rerun else ())
    records = {record.label: record for record in manifest.entrants}
    loaded = {label: _restored(manifest, each, rerun) or judge for label, each in records.items()}
    real = tuple(loaded[record.label] for record in manifest.entrants)
    table = manifest.rules, manifest.players, manifest.seed
    return MatchConfig(real, *table), MatchConfig((judge,) * len(real), *table)


def _restored(manifest: Manifest, record: EntrantRecord, rerun: bool) -> Entrant | None:
    alone = dataclasses.replace(manifest, entrants=[record])
    try:
        if not (rerun or is_trusted(record)):
            raise InputError(
                f"{record.target} is not run, as you have not used it before. If you trust it, "
                "add --rerun."
            )
        config = restore_config(alone, strict=False)
    except InputError as error:
        notify(
            f"{error}\nThe logged moves of '{record.label}' are still reviewed. Where it is an "
            "opponent, the judge plays in its place."
        )
        return None
    for change in changes(alone, config):
        notify(f"{change} Its logged moves are reviewed. As an opponent, it plays as it does now.")
    return config.entrants[0]


def usual_sample(real: MatchConfig, judge: Entrant, reviewed: Collection[int]) -> int:
    """How many games to review by default.

    It goes by the kinds of strategy and not by the clock, so that a review can be repeated.
    """
    judges, *theirs = _paces(judge, *real.entrants)
    table = sum(theirs) / len(theirs) * real.players
    seats = len(reviewed) / len(theirs) * real.players
    finishing = judges + table * (1 - 1 / real.players)
    seconds = table + seats * (_SECONDS_A_SEAT + judges + _GAMES_A_SEAT * finishing)
    seconds *= real.rules.rounds / Rules().rounds
    return int(min(max(float(f"{_BUDGET_SECONDS / seconds:.1g}"), _FEWEST_GAMES), _MOST_GAMES))


def _paces(*entrants: Entrant) -> Iterator[float]:
    for loaded in (entrant.loaded() for entrant in entrants):
        is_thoughtful = not loaded.is_compiled or issubclass(loaded.cls, Expert)
        yield _SAMPLING if loaded.samples else _THOUGHTFUL if is_thoughtful else _PLAIN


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
        guessed = _guessed(stored, guessed, GameReviewer(stored.manifest, judge, seed))
        found = pl.concat([found.filter(~unvalued), guessed])
    costly = found.filter(pl.col("loss") > 0).sort("loss", *_PLACE, descending=True)
    both = pl.concat([costly, costly.with_columns(kind=pl.lit(POOLED))])
    return _firsts(both, _SHOWN).select(*_GROUP, *_PLACE, cost="loss").to_dicts()


def _firsts(ordered: pl.DataFrame, count: int) -> pl.DataFrame:
    """The first few rows of each strategy and kind, from different games."""
    distinct = ordered.unique([*_GROUP, "game"], keep="first", maintain_order=True)
    return distinct.group_by(_GROUP, maintain_order=True).head(count).select(ordered.columns)


def _guessed(stored: StoredRun, found: pl.DataFrame, reviewer: GameReviewer) -> pl.DataFrame:
    games = found["game"].unique().sort()
    turns = stored.between("turns", games[0], games[-1] + 1).filter(
        pl.col("game").is_in(list(games))
    )
    wanted, losses = set(found.select(_PLACE).rows()), {}
    for log in logs_of(stored, turns.collect()):
        seats = {seat for game, *_, seat in wanted if game == log.game}
        for verdict in reviewer.verdicts(log, seats, wanted.__contains__):
            losses[*verdict.choice, verdict.kind] = verdict.cost.value
    again = [losses.get(row, 0.0) for row in found.select(*_PLACE, "kind").rows()]
    return found.with_columns(loss=pl.Series(again, dtype=pl.Float64))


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
        follow_log.load()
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
    """Pick the games to review, in batches.

    Games are independent, so a stretch of them is a fair sample, and few files are read.
    """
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
    lineups: Sequence[MatchConfig],
    reviewed: frozenset[int],
    pool: Pool,
    advance: Callable[[int], None],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The seats under review, and their departures from the judge."""
    seats = stored.between("games", *batch).sort("game", "seat").collect()
    logs = {each.game: each for each in logs_of(stored, stored.between("turns", *batch).collect())}
    seatings = dict(seats.group_by("game").agg("entrant").iter_rows())
    found: list[Departure] = []
    try:
        with contextlib.closing(
            pool.play(Costing(lineups, logs, seatings, reviewed), [batch])
        ) as pieces:
            for chunk, departures in pieces:
                found += departures
                advance(chunk.games)
    except StrategyError as error:
        raise StrategyError(
            f"{error}\nreview also plays on from moves that were not made, so the fault may not "
            "show in an ordinary game."
        ) from None
    rounds = pl.col("game").replace_strict({game: each.rounds for game, each in logs.items()})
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

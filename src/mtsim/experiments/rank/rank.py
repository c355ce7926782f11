"""`mtsim rank`: many strategies in order, within a budget."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Callable, Iterator
from operator import itemgetter
from pathlib import Path

import pandas as pd

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim._util.messages import command_line, counted, in_words
from mtsim._util.terminal import notify, progress
from mtsim.analysis.stats.intervals import Array
from mtsim.cli import options as opt
from mtsim.cli.output import Columns, print_data, print_notes, print_table, with_interval
from mtsim.experiments.opponents import DEFAULT_OPPONENT, against_flags, lineups_of, table_for
from mtsim.experiments.rank.race import FEWEST_DEALS, RANKING_NOTES, Race, first_place
from mtsim.game.config import Strategies
from mtsim.plugins.entrants import resolve_all
from mtsim.rules.files import RulesLike, Switches
from mtsim.runner.pool import Pool
from mtsim.runner.studies import StudyJob, table_flags
from mtsim.runner.work import MARGIN, WIN, Scoring
from mtsim.store.layout import Chunk, Out
from mtsim.store.plans import read_plan

#: A worker loads each of a task's strategies afresh, so a task has only this many.
_STRATEGIES_A_TASK = 16


@shared_parameters
def rank(
    strategies: Strategies,
    against: Strategies = DEFAULT_OPPONENT,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: Out = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Order strategies by their margin at the same deals against the same opponents.

    The figures come from games that had no say in the order.

    Parameters
    ----------
    {strategies, against}
    games : int or str
        The whole budget. Those that fall clearly behind get less of it.
    {players, seed, jobs, rules, set, out, timeout, scheduler}

    Returns
    -------
    DataFrame
        A row for each strategy, best first. Those in one `tier` could not be told apart.
        `attrs["path"]` is its folder.

    Examples
    --------
    >>> list(mtsim.rank(["random", "planner"], games=400, seed=1).strategy)
    ['planner', 'random']
    """
    budget, pool = read_games(games), Pool(jobs, scheduler, timeout)
    named = resolve_all(strategies)
    [(label, times)] = collections.Counter(each.label for each in named).most_common(1)
    if times > 1:
        raise InputError(f"'{label}' is named {times} times. Name each strategy once.")
    if budget < (fewest := FEWEST_DEALS * len(named)):
        raise InputError(f"Ranking these strategies needs --games {fewest} at the very least.")
    table = table_for(named, against, players, seed, rules, set)
    job = StudyJob.new(
        "rank",
        table,
        budget,
        pool,
        out,
        options={"ranked": len(named)},
        arguments=[each.spec for each in table.entrants[: len(named)]],
        flags=[*against_flags(table.entrants[len(named) :]), *table_flags(table)],
    )
    return play_ranking(job)


def play_ranking(job: StudyJob) -> pd.DataFrame:
    ranked, budget, labels = job.plan.options["ranked"], job.plan.games, job.config.labels
    against = in_words(dict.fromkeys(labels[ranked:]))
    race = Race(ranked)
    if job.progress.totals:
        race.restore(job.progress.totals)
    with job.running(*lineups_of(job.config, ranked)):
        notify(
            f"Ranking {ranked:,} {'strategy' if ranked == 1 else 'strategies'} against {against}, "
            f"in {counted(budget, 'game')} with seed {job.plan.seed}."
        )
        with progress("Ranking", budget, int(race.deals.sum())) as advance:
            while ((goals := race.next_goals(budget)) > race.deals).any():
                for group, deals in _groups(race.deals, goals):
                    _play(job, race, group, deals, advance)
        return job.finish(race.table(labels).assign(against=against, seed=job.plan.seed))


def _groups(played: Array, goals: Array) -> Iterator[tuple[list[int], Chunk]]:
    """A few strategies at a time, which have the same deals to play."""
    alike = collections.defaultdict(list)
    for strategy, deals in enumerate(map(Chunk, played.tolist(), goals.tolist())):
        if deals.games > 0:
            alike[deals].append(strategy)
    for deals, strategies in alike.items():
        for first in range(0, len(strategies), _STRATEGIES_A_TASK):
            yield strategies[first : first + _STRATEGIES_A_TASK], deals


def _play(
    job: StudyJob, race: Race, group: list[int], deals: Chunk, advance: Callable[[int], None]
) -> None:
    # A smaller budget would have shared this stage out differently.
    reached = min(job.plan.games, int(race.goals.sum()))
    with contextlib.closing(job.play(Scoring, deals, group)) as pieces:
        for chunk, results in pieces:
            for strategy, own in zip(group, results, strict=True):
                race.add(strategy, own[:, MARGIN], own[:, WIN])
            job.keep(race.totals, reached)
            advance(chunk.games * len(group))


_RANKING: Columns = {
    "Tier": itemgetter("tier"),
    "Strategy": itemgetter("strategy"),
    "Games": lambda row: f"{row['games']:,}",
    "Margin": with_interval("margin", "+.2f", ""),
    "Win rate": with_interval("win_rate", ".1%"),
}


def print_rank(results: pd.DataFrame, output: opt.Format) -> None:
    if print_data(results, output):
        return
    print_table(results, _RANKING, left=(0, 1))
    notes = [first_place(results), " ".join(RANKING_NOTES)]
    if folder := results.attrs["path"]:
        if results["tier"].duplicated().any():
            more = ["--games", opt.MORE_GAMES * read_plan(Path(folder)).games]
            resume = command_line(["mtsim", "resume", folder, *more])
            notes.append(f"More games may split a tier: {resume}")
        notes.append(f"To plot it: {command_line(['mtsim', 'report', folder])}")
    print_notes(notes)

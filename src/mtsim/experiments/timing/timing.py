"""`mtsim.timing`: when, and on whom, each word is best played."""

import contextlib
import os

import pandas as pd

from mtsim.analysis.timing.gains import TimingTable
from mtsim.analysis.words.tuning import tuning_note
from mtsim.base.errors import InputError, StrategyError
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim.base.messages import counted
from mtsim.base.terminal import notify, progress
from mtsim.experiments.timing.forking import Forking
from mtsim.experiments.timing.forks import play_compiled_round
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.ruleset import words_in
from mtsim.store.layout import Chunk
from mtsim.strategy.sight.preparing import announce_missing
from mtsim.tournament.keeping import LongJob
from mtsim.tournament.match.setup import Strategies, read_setup
from mtsim.tournament.workers.pool import Pool


def timing(
    strategies: Strategies,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """The points gained by playing each word now and not waiting a move, with 95% intervals.

    There is a row for each strategy, word, stage of the round and target. The arguments are those
    of `mtsim.run`. The table is also stored, in the folder named by its `attrs["path"]`. If
    it cannot be stored it is still returned, and that is None.
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    setup = read_setup(strategies, players, seed, rules, set)
    if not words_in(setup.rules):
        raise InputError(
            "These rules have no word dominoes, so there is nothing to time. Use --rules deluxe, "
            "or add some, as in --set count.wild=2."
        )
    return play_timing(LongJob.new("timing", setup, count, pool, out))


def play_timing(job: LongJob) -> pd.DataFrame:
    setup = job.table
    table = TimingTable(setup.labels, words_in(setup.rules), setup.players)
    if job.progress.totals:
        table.restore(job.progress.totals)
    with job.underway(setup):
        for entry in announce_missing("the timing study", play_compiled_round):
            entry.load()
        if caution := tuning_note([job.plan]):
            notify(caution)
        _play(job, Chunk(job.progress.reached, job.plan.games), table)
        return job.finish(table.frame())


def _play(job: LongJob, games: Chunk, table: TimingTable) -> None:
    noun = "more game" if games.start else "game"
    notify(f"Playing {counted(games.games, noun)} with seed {job.table.seed}.")
    try:
        with (
            progress("Timing", games.stop, games.start) as advance,
            contextlib.closing(job.play(Forking, games, [0])) as pieces,
        ):
            for chunk, tallies in pieces:
                table.add(*tallies)
                job.keep(table.totals, chunk.stop)
                advance(chunk.games)
    except StrategyError as error:
        raise StrategyError(
            f"{error}\ntiming also offers a strategy just some of its legal moves, and plays on "
            "from there, so the fault may not show in an ordinary game."
        ) from None

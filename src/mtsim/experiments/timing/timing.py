"""`mtsim timing`: when to play each word, and on whom."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence

import pandas as pd

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError, RunError, StrategyError
from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim._util.messages import counted, interval
from mtsim._util.terminal import notify, progress
from mtsim.analysis.words.notes import tuning_note
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    Row,
    print_data,
    print_notes,
    print_table,
    rows_of,
)
from mtsim.experiments.timing.forks import Forking, play_compiled_round
from mtsim.experiments.timing.table import (
    ANY_STAGE,
    STAGES,
    TARGETS,
    TIMING_NOTES,
    TimingTable,
    timing_advice,
)
from mtsim.game.config import Strategies, read_config
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.ruleset import words_in
from mtsim.runner.pool import Pool
from mtsim.runner.studies import StudyJob
from mtsim.store.layout import Chunk
from mtsim.strategy.observation.engine_setup import announce_missing


@shared_parameters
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
    """Measure the points gained by playing each word now, and not waiting a move.

    Parameters
    ----------
    {strategies, games, players, seed, jobs, rules, set, out, timeout, scheduler}

    Returns
    -------
    DataFrame
        A row for each strategy, word, stage of the round and target, with 95% intervals.
        `attrs["path"]` is its folder, or None if it could not be stored.

    Examples
    --------
    >>> list(mtsim.timing("greedy", 5, seed=1).stage.unique())
    ['any', 'early', 'middle', 'late']
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    config = read_config(strategies, players, seed, rules, set)
    if not words_in(config.rules):
        raise InputError(
            "These rules have no word dominoes, so there is nothing to time. Use --rules deluxe, "
            "or add some, as in --set count.wild=2."
        )
    return play_timing(StudyJob.new("timing", config, count, pool, out))


def play_timing(job: StudyJob) -> pd.DataFrame:
    config = job.config
    table = TimingTable(config.labels, config.rules, config.players)
    if job.progress.totals:
        table.restore(job.progress.totals)
    with job.running(config):
        for entry in announce_missing("the timing study", play_compiled_round):
            entry.load()
        if caution := tuning_note([job.plan]):
            notify(caution)
        _play(job, Chunk(job.progress.reached, job.plan.games), table)
        return job.finish(table.frame())


def _play(job: StudyJob, games: Chunk, table: TimingTable) -> None:
    noun = "more game" if games.start else "game"
    notify(f"Playing {counted(games.games, noun)} with seed {job.config.seed}.")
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


def print_timing(results: pd.DataFrame, output: opt.Format) -> None:
    if not print_data(results, output):
        _print_advice(results)
    if results.attrs["path"] is None:
        raise RunError("The table was printed, but could not be stored. Keep it from there.")


def _print_advice(results: pd.DataFrame) -> None:
    for strategy, paragraphs in timing_advice(results).items():
        print_notes([f"If you play like {strategy}:", *paragraphs])
        rows = results[results.strategy == strategy]
        print_notes(["Gain from playing it now, by stage of the round:"])
        _print_gains(rows[rows.target == TARGETS[0]], "stage", (ANY_STAGE, *STAGES))
        aimed = rows[(rows.stage == ANY_STAGE) & (rows.target != TARGETS[0])]
        if len(aimed):
            print_notes(["Gain by target, at any stage:"])
            _print_gains(aimed, "target", TARGETS[1:])
    print_notes(TIMING_NOTES)


def _print_gains(rows: pd.DataFrame, across: str, names: Sequence[str]) -> None:
    """A line for each word, and a column for each value of `across`."""
    cells = {
        (row["word"], row[across]): interval(row["gain"], row["low"], row["high"], "+.1f")
        for row in rows_of(rows)
    }

    def column(name: str) -> Columns:
        return {name.title(): lambda row: cells[row["word"], name]}

    def word(row: Row) -> str:
        return str(row["word"]).title()

    columns = {heading: cell for name in names for heading, cell in column(name).items()}
    print_table(rows.drop_duplicates("word"), {"Word": word, **columns})

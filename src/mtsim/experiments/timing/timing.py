"""`mtsim.timing`: when, and on whom, each word is best played."""

import contextlib
import os

import pandas as pd

from mtsim.analysis.timing.gains import TimingTable
from mtsim.base.errors import InputError, RunError, StrategyError
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim.base.messages import counted
from mtsim.base.terminal import notify, progress
from mtsim.experiments.timing.forking import Forking
from mtsim.experiments.timing.forks import play_compiled_round
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.ruleset import words_in
from mtsim.store.layout import Chunk, choose_folder, claim_folder
from mtsim.store.manifest import current_versions
from mtsim.store.studies import Study, save_study
from mtsim.tournament.match.setup import Setup, Strategies, read_setup
from mtsim.tournament.workers.pool import Pool

_FOLDER_PREFIX = "timing-"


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
    words = words_in(setup.rules)
    if not words:
        raise InputError(
            "These rules have no word dominoes, so there is nothing to time. Use --rules deluxe, "
            "or add some, as in --set count.wild=2."
        )
    choose_folder(out)
    with pool.ready_for(setup):
        if play_compiled_round.needs_compiling:
            notify("Compiling the timing study. This happens once.")
            play_compiled_round.load()
        if out is not None:
            claim_folder(out)  # so that a bad one is refused now, and not after playing
        notify(f"Playing {counted(count, 'game')} with seed {setup.seed}.")
        results = _play(setup, count, pool, TimingTable(setup.labels, words, setup.players))
    results.attrs["path"] = _store(_study(setup, count, results), out)
    return results


def _store(study: Study, out: str | os.PathLike[str] | None) -> str | None:
    try:
        folder = claim_folder(out, _FOLDER_PREFIX)
        save_study(folder, study)
    except (InputError, RunError) as error:  # raising would lose what was played
        notify(f"The result is not stored. {error}")
        return None
    notify(f"Stored in {folder}.")
    return str(folder)


def _play(setup: Setup, games: int, pool: Pool, table: TimingTable) -> pd.DataFrame:
    try:
        with (
            progress("Timing", games) as advance,
            contextlib.closing(pool.play(Forking([setup]), [Chunk(0, games)])) as pieces,
        ):
            for chunk, tallies in pieces:
                table.add(*tallies)
                advance(chunk.games)
    except StrategyError as error:
        raise StrategyError(
            f"{error}\ntiming also offers a strategy just some of its legal moves, and plays on "
            "from there, so the fault may not show in an ordinary game."
        ) from None
    return table.frame()


def _study(setup: Setup, games: int, results: pd.DataFrame) -> Study:
    return Study(
        kind="timing",
        results=results,
        entrants=[entrant.spec for entrant in setup.entrants],
        rules=setup.rules,
        players=setup.players,
        games=games,
        seed=setup.seed,
        command=setup.command("timing", "--games", games),
        versions=current_versions(),
    )

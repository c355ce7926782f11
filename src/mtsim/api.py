"""`mtsim.run`, `resume` and `load`, and the Run that they return."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from mtsim.messages import counted
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games
from mtsim.rules.ruleset import Rules
from mtsim.rules.values import read_path
from mtsim.signals import interrupts_deferred
from mtsim.store.layout import choose_folder, claim_folder
from mtsim.store.reader import StoredRun
from mtsim.terminal import notify

# Heavy modules are imported where they are used: reading a run needs no Numba, and so on.
# Ctrl-C waits for them, as a library that is left half imported may never work again.
if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from mtsim.tournament.setup import Strategies

PathLike = str | os.PathLike[str]


class Run:
    """A stored run. It holds the games that were finished when it was opened."""

    def __init__(self, path: PathLike) -> None:
        self._stored = StoredRun(path)

    @property
    def path(self) -> Path:
        return self._stored.path

    @property
    def seed(self) -> int:
        return self._stored.manifest.seed

    @property
    def players(self) -> int:
        return self._stored.manifest.players

    @property
    def rules(self) -> Rules:
        return self._stored.manifest.rules

    @property
    def partial(self) -> bool:
        """Whether some of its games are still to be played."""
        return self._stored.is_partial

    @property
    def games(self) -> pl.LazyFrame:
        """A row for each game and seat."""
        return self._stored.scan("games")

    @property
    def rounds(self) -> pl.LazyFrame:
        """A row for each game, round and seat."""
        return self._stored.scan("rounds")

    @property
    def turns(self) -> pl.LazyFrame:
        """A row for each action."""
        return self._stored.scan("turns")

    def win_rates(self, by: str | None = None) -> pd.DataFrame:
        """Each strategy's win rate and mean score, with 95% intervals. `by="seat"` splits them."""
        with interrupts_deferred():
            from mtsim.analysis.win_rates import win_rates

        return win_rates(self._stored, by)

    def word_values(self) -> pd.DataFrame:
        """The points that being dealt each word gains in a round, with 95% intervals."""
        with interrupts_deferred():
            from mtsim.analysis.word_values import word_values

        return word_values(self._stored)

    def report(self, out: PathLike | None = None) -> Path:
        """Write figures, their tables and a page to `out`, and return the page's path."""
        with interrupts_deferred():
            from mtsim.report.writing import write_report

        return write_report(self._stored, out)

    def replay(
        self,
        game: int,
        round: int | None = None,
        *,
        seat: int | None = None,
        html: PathLike | None = None,
        rerun: bool = False,
    ) -> str:
        """One game, told turn by turn. With `seat`, only what that player saw.

        `html` also writes a page that steps through it. With no turn log the game is played again,
        which for a plugin needs `rerun`.
        """
        with interrupts_deferred():
            from mtsim.replay.replaying import replay

        return replay(self._stored, game, round, seat, html, rerun)

    def _repr_html_(self) -> str:
        with interrupts_deferred():
            from mtsim.report.notebook import summary_html

        return summary_html(self._stored)

    def __repr__(self) -> str:
        labels = ", ".join(self._stored.manifest.labels)
        return f"<Run {self.path}: {counted(self._stored.game_count, 'game')} of {labels}>"


def load(path: PathLike) -> Run:
    """Open a stored run. This runs none of its strategies' code."""
    return Run(path)


def run(
    strategies: Strategies,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    log: str = "turns",
    out: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> Run:
    """Play a tournament and store it.

    Each strategy is a class, an instance that carries parameters, or a STRATEGY string. The other
    arguments mean what the options of `mtsim run` do; `set` maps rule switches to values.
    """
    with interrupts_deferred():
        from mtsim.tournament import running
        from mtsim.tournament.pool import Pool
        from mtsim.tournament.setup import read_setup

    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    setup = read_setup(strategies, players, seed, rules, set)
    manifest, folder = running.new_manifest(setup, count, log), choose_folder(out)
    running.check_space(folder, running.estimated_bytes(manifest, count), log)
    pool.check_sendable([setup])
    with pool:
        setup.prepare()
        folder = claim_folder(out)
        notify(f"Playing {counted(count, 'game')} with seed {setup.seed} into {folder}.")
        running.start_run(setup, manifest, folder, pool, "Playing")
    return Run(folder)


def resume(
    run: Run | PathLike,
    games: int | float | str | None = None,
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> Run:
    """Finish an interrupted run, play its lost games again, or extend it to `games`."""
    with interrupts_deferred():
        from mtsim.tournament.pool import Pool
        from mtsim.tournament.running import resume_run

    folder = run.path if isinstance(run, Run) else read_path(run)
    resume_run(folder, None if games is None else read_games(games), Pool(jobs, scheduler, timeout))
    return Run(folder)

"""`mtsim.load`, and the Run that it returns."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtsim._util.deferred import pl
from mtsim._util.errors import InputError
from mtsim._util.messages import counted
from mtsim._util.signals import interrupts_deferred
from mtsim._util.values import read_path
from mtsim.rules.ruleset import Rules
from mtsim.store.reader import StoredRun

if TYPE_CHECKING:
    import pandas as pd

    from mtsim.game.game import Game

# Heavy modules are imported where they are used: reading a run needs no Numba, and so on.
# Ctrl-C waits for them, as a library that is left half imported may never work again.


PathLike = str | os.PathLike[str]


class Run:
    """A stored run. It holds the games that were finished when it was opened.

    Parameters
    ----------
    path : path
        The run's folder.

    Examples
    --------
    >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
    >>> run.games.collect().shape
    (40, 7)
    """

    def __init__(self, path: PathLike) -> None:
        self._stored = StoredRun(path)

    @property
    def path(self) -> Path:
        """The run's folder."""
        return self._stored.path

    @property
    def seed(self) -> int:
        """The seed of its games."""
        return self._stored.manifest.seed

    @property
    def players(self) -> int:
        """The seats at each table."""
        return self._stored.manifest.players

    @property
    def rules(self) -> Rules:
        """The rules that it was played under."""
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
        """A row for each game, round and seat. `total` is the seat's points so far."""
        total = pl.col("score").cum_sum().over("game", "seat")
        return self._stored.scan("rounds").with_columns(total=total)

    @property
    def turns(self) -> pl.LazyFrame:
        """A row for each action."""
        return self._stored.scan("turns")

    @property
    def states(self) -> pl.LazyFrame:
        """A row for each action, with the table as the action left it."""
        return self._rebuilt("states")

    @property
    def decisions(self) -> pl.LazyFrame:
        """A row for each real choice, with what the seat saw and could do, as in `mtsim.rl`."""
        return self._rebuilt("decisions")

    def _rebuilt(self, table: str) -> pl.LazyFrame:
        with interrupts_deferred():
            from mtsim.experiments.export.scanning import RebuiltTable

        return RebuiltTable(self._stored, table).scan()

    def win_rates(self, by: str | None = None) -> pd.DataFrame:
        """Estimate each strategy's win rate and mean score.

        Parameters
        ----------
        by : {"seat"}, optional
            Split each strategy's row by seat.

        Returns
        -------
        DataFrame
            A row for each strategy, with 95% intervals.

        Examples
        --------
        >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
        >>> list(run.win_rates().par)
        [0.5, 0.5]
        """
        with interrupts_deferred():
            from mtsim.analysis.win_rates import win_rates

        return win_rates(self._stored, by)

    def word_values(self) -> pd.DataFrame:
        """Estimate the points that being dealt or drawing each word gains in a round.

        Returns
        -------
        DataFrame
            A row for each strategy and word, with 95% intervals.

        Examples
        --------
        >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
        >>> run.word_values().word[0]
        'skip'
        """
        with interrupts_deferred():
            from mtsim.analysis.words.values import word_values

        return word_values(self._stored)

    def report(self, out: PathLike | None = None, title: str | None = None) -> Path:
        """Write figures, their tables and a page.

        Parameters
        ----------
        out : path, optional
            The folder. By default, one in reports/ with the run's name.
        title : str, optional
            The page's heading.

        Returns
        -------
        Path
            The page.

        Examples
        --------
        >>> mtsim.run("greedy", 20, seed=1, log="games").report().name
        'index.html'
        """
        with interrupts_deferred():
            from mtsim.experiments.report.report import write_report

        return write_report(self._stored, out, title)

    def replay(
        self,
        game: int,
        round: int | None = None,
        *,
        seat: int | None = None,
        html: PathLike | None = None,
        rerun: bool = False,
    ) -> str:
        """Tell one game, turn by turn.

        Parameters
        ----------
        game : int
            Its number, from 0.
        round : int, optional
            Only this round.
        seat : int, optional
            Only what that player saw.
        html : path, optional
            Also write a page that steps through it.
        rerun : bool
            With no turn log the game is played again, which for a plugin needs this.

        Returns
        -------
        str

        Examples
        --------
        >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
        >>> run.replay(0, 1).splitlines()[0]
        'Game 0 of first, seed 1'
        """
        with interrupts_deferred():
            from mtsim.experiments.replay.replay import replay

        with self._stored.suspecting_files():
            return replay(self._stored, game, round, seat, html, rerun)

    def position(
        self, game: int | Mapping[str, Any], round: int | None = None, step: int | None = None
    ) -> Game:
        """Rebuild the game just before a row of the turn log, with the same tiles to come.

        Parameters
        ----------
        game, round, step : int
            The row. In their place, give a row that has those three, as of `decisions`.

        Returns
        -------
        Game

        Examples
        --------
        >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
        >>> run.position(0, 2, 0).round
        2
        >>> row = run.decisions.head(1).collect().row(0, named=True)
        >>> len(run.position(row).moves) == len(row["legal"])
        True
        """
        with interrupts_deferred():
            from mtsim.game.logged import position, read_place

        return position(self._stored, *read_place(game, round, step))

    def _repr_html_(self) -> str:
        with interrupts_deferred():
            from mtsim.experiments.report.notebook import summary_html

        return summary_html(self._stored)

    def __repr__(self) -> str:
        labels = ", ".join(self._stored.manifest.labels)
        return f"<Run {self.path}: {counted(self._stored.game_count, 'game')} of {labels}>"


def load(path: PathLike) -> Run:
    """Open a stored run. This runs none of its strategies' code.

    Parameters
    ----------
    path : path
        The run's folder.

    Returns
    -------
    Run

    Raises
    ------
    RunError
        If a file of the run is damaged.

    Examples
    --------
    >>> run = mtsim.run(["planner", "greedy"], 20, seed=1, out="first")
    >>> mtsim.load("first").seed
    1
    """
    return Run(path)


def folder_of(source: Run | pd.DataFrame | str | os.PathLike[str]) -> Path:
    """The folder of a run, or of the study that returned a table."""
    if isinstance(source, Run):
        return source.path
    path = getattr(source, "attrs", {"path": source}).get("path")
    if path is None and hasattr(source, "attrs"):
        raise InputError("This table was not stored. Play it again with `out`.")
    return read_path(path)

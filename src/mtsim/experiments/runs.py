"""`mtsim.load`, and the Run that it returns."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from mtsim._util.messages import counted
from mtsim._util.signals import interrupts_deferred
from mtsim.rules.ruleset import Rules
from mtsim.store.reader import StoredRun

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from mtsim.game.game import Game

# Heavy modules are imported where they are used: reading a run needs no Numba, and so on.
# Ctrl-C waits for them, as a library that is left half imported may never work again.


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
        """Each strategy's win rate and mean score, with 95% intervals. `by="seat"` splits them."""
        with interrupts_deferred():
            from mtsim.analysis.win_rates import win_rates

        return win_rates(self._stored, by)

    def word_values(self) -> pd.DataFrame:
        """The points that being dealt or drawing each word gains in a round, with 95% intervals."""
        with interrupts_deferred():
            from mtsim.analysis.words.values import word_values

        return word_values(self._stored)

    def report(self, out: PathLike | None = None, title: str | None = None) -> Path:
        """Write figures, their tables and a page to `out`, and return the page's path."""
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
        """One game, told turn by turn. With `seat`, only what that player saw.

        `html` also writes a page that steps through it. With no turn log the game is played again,
        which for a plugin needs `rerun`.
        """
        with interrupts_deferred():
            from mtsim.experiments.replay.replay import replay

        with self._stored.suspecting_files():
            return replay(self._stored, game, round, seat, html, rerun)

    def position(self, game: int, round: int, step: int) -> Game:
        """The game just before that row of the turn log, with the same tiles to come."""
        with interrupts_deferred():
            from mtsim.game.logged import position

        return position(self._stored, game, round, step)

    def _repr_html_(self) -> str:
        with interrupts_deferred():
            from mtsim.experiments.report.notebook import summary_html

        return summary_html(self._stored)

    def __repr__(self) -> str:
        labels = ", ".join(self._stored.manifest.labels)
        return f"<Run {self.path}: {counted(self._stored.game_count, 'game')} of {labels}>"


def load(path: PathLike) -> Run:
    """Open a stored run. This runs none of its strategies' code."""
    return Run(path)

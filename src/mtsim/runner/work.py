"""The kinds of work that a worker can do on a range of games."""

import contextlib
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from mtsim.analysis.teams import margin_scale, scaled_margins
from mtsim.analysis.words.turn_sums import STORED_AS
from mtsim.analysis.words.turns import read_rounds, sum_log
from mtsim.game.config import MatchConfig
from mtsim.game.match import Match
from mtsim.rules.ruleset import is_uneven, words_in
from mtsim.store.chunk_files import ChunkWriter
from mtsim.store.layout import Chunk, tables_of
from mtsim.store.manifest import Manifest


class Work(Protocol):
    @property
    def lineups(self) -> Sequence[MatchConfig]: ...

    @property
    def tables(self) -> Sequence[str]: ...

    @property
    def most_games(self) -> int:
        """The largest chunk worth making."""

    def perform(self, match: Match, steps: Iterable[Chunk]) -> Any:
        """Play the steps, which follow on from one another, and return the result of them all."""


@dataclass(frozen=True)
class Storing:
    """Work that gives a draft of each table: a path in `staging` or, with no such disk, bytes."""

    lineups: Sequence[MatchConfig]
    manifest: Manifest
    staging: Path | None

    #: An analysis holds a whole chunk in memory.
    _MOST_GAMES: ClassVar = {"games": 200_000, "rounds": 20_000, "turns": 2_500}

    @property
    def tables(self) -> Sequence[str]:
        return tables_of(self.manifest.log)

    @property
    def most_games(self) -> int:
        return self._MOST_GAMES[self.tables[-1]]

    @property
    def _sums_turns(self) -> bool:
        return "turns" in self.tables and bool(words_in(self.manifest.rules))

    def prepare(self) -> None:
        """Compile once what each worker would."""
        if self._sums_turns:
            read_rounds.load()

    def perform(self, match: Match, steps: Iterable[Chunk]) -> dict[str, Path] | dict[str, bytes]:
        if self.staging:
            return self._write(match, steps, self.staging)
        with tempfile.TemporaryDirectory(prefix="mtsim-") as folder:
            drafts = self._write(match, steps, Path(folder))
            return {table: path.read_bytes() for table, path in drafts.items()}

    def _write(self, match: Match, steps: Iterable[Chunk], folder: Path) -> dict[str, Path]:
        paths = {table: folder / f"{uuid.uuid4().hex}.draft" for table in self.tables}
        played = []
        with contextlib.closing(ChunkWriter(paths, self.manifest)) as writer:
            for step in steps:
                played.append(step)
                for _ in match.play(*step):
                    self._append(writer, match.log)
            self._append(writer, match.log)
            writer.finish(Chunk(played[0].start, played[-1].stop))
        return paths

    def _append(self, writer: ChunkWriter, log: Any) -> None:
        writer.append(log)
        if self._sums_turns and log.turns.rows:
            sums = sum_log(log, self.manifest.rules, self.manifest.players)
            writer.attach("turns", STORED_AS, sums.to_bytes())


WIN, SCORE, MARGIN = range(3)


@dataclass(frozen=True)
class Scoring:
    """Work that gives the first entrant's WIN, SCORE and MARGIN, by lineup and deal.

    The margin is in points a round. A deal that the entrant sat out is NaN, in every lineup.
    """

    lineups: Sequence[MatchConfig]
    #: Small chunks, so that few games are played past the point where a test stops.
    most_games: int = 1_000

    @property
    def tables(self) -> Sequence[str]:
        """The tables to log.

        Only the round log shows how many rounds an uneven game had.
        """
        return ("games", "rounds") if is_uneven(self.lineups[0].rules) else ("games",)

    def perform(self, match: Match, steps: Iterable[Chunk]) -> NDArray[np.float64]:
        parts: list[list[NDArray[np.float64]]] = [[] for _ in self.lineups]
        for step in steps:
            for lineup, results in enumerate(parts):
                results += [self._logged(match) for _ in match.play(*step, lineup)]
                results.append(self._logged(match))
                match.empty_log()
        return np.stack([np.concatenate(results) for results in parts])

    def _logged(self, match: Match) -> NDArray[np.float64]:
        games, players = match.log.games, match.state.players
        entrant, win, score = (
            np.ctypeslib.as_array(column)[: games.rows].reshape(-1, players)
            for column in (games.entrant, games.win, games.score)
        )
        is_own = entrant == 0
        own, partners = (score * is_own).sum(axis=1), self.lineups[0].rules.partners
        margins = scaled_margins(score.astype(np.int64), partners) / margin_scale(players, partners)
        lead = (margins * is_own).sum(axis=1)
        results = np.column_stack([(win * is_own).sum(axis=1), own, lead / self._rounds(match)])
        return np.where(is_own.any(axis=1, keepdims=True), results, np.nan)

    def _rounds(self, match: Match) -> NDArray[np.int64] | int:
        if "rounds" not in self.tables:
            return self.lineups[0].rules.rounds
        rounds = match.log.rounds
        games = np.ctypeslib.as_array(rounds.game)[: rounds.rows : match.state.players]
        return np.unique(games, return_counts=True)[1]

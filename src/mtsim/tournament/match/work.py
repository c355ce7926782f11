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

from mtsim.store.chunk_files import ChunkWriter
from mtsim.store.layout import Chunk
from mtsim.tournament.match.host import Host
from mtsim.tournament.match.setup import Setup


class Work(Protocol):
    @property
    def lineups(self) -> Sequence[Setup]: ...

    @property
    def tables(self) -> Sequence[str]: ...

    @property
    def most_games(self) -> int:
        """The largest chunk worth making."""

    def perform(self, host: Host, steps: Iterable[Chunk]) -> Any:
        """Play the steps, which follow on from one another, and return the result of them all."""


@dataclass(frozen=True)
class Storing:
    """Returns a draft of each table's file: a path in `staging` or, with no shared disk, bytes."""

    lineups: Sequence[Setup]
    tables: Sequence[str]
    run_id: str
    staging: Path | None

    _MOST_GAMES: ClassVar = {"games": 200_000, "rounds": 20_000, "turns": 2_500}

    @property
    def most_games(self) -> int:
        return self._MOST_GAMES[self.tables[-1]]

    def perform(self, host: Host, steps: Iterable[Chunk]) -> dict[str, Path] | dict[str, bytes]:
        if self.staging:
            return self._write(host, steps, self.staging)
        with tempfile.TemporaryDirectory(prefix="mtsim-") as folder:
            drafts = self._write(host, steps, Path(folder))
            return {table: path.read_bytes() for table, path in drafts.items()}

    def _write(self, host: Host, steps: Iterable[Chunk], folder: Path) -> dict[str, Path]:
        paths = {table: folder / f"{uuid.uuid4().hex}.draft" for table in self.tables}
        played = []
        with contextlib.closing(ChunkWriter(paths, self.run_id, self.lineups[0].labels)) as writer:
            for step in steps:
                played.append(step)
                for _ in host.play(*step):
                    writer.append(host.log)
            writer.append(host.log)
            writer.finish(Chunk(played[0].start, played[-1].stop))
        return paths


@dataclass(frozen=True)
class Scoring:
    """Returns an array by lineup, game and WIN, SCORE or MARGIN, for each lineup's first entrant.

    With more entrants than seats, the games that it sat out are left out.
    """

    lineups: Sequence[Setup]
    most_games: int = 20_000
    tables: Sequence[str] = ("games",)

    def perform(self, host: Host, steps: Iterable[Chunk]) -> NDArray[np.float64]:
        parts: list[list[NDArray[np.float64]]] = [[] for _ in self.lineups]
        for step in steps:
            for lineup, results in enumerate(parts):
                results += [_first_entrant(host) for _ in host.play(*step, lineup)]
                results.append(_first_entrant(host))
                host.empty_log()
        return np.stack([np.concatenate(results) for results in parts])


WIN, SCORE, MARGIN = range(3)


def _first_entrant(host: Host) -> NDArray[np.float64]:
    games, players = host.log.games, host.state.players
    entrant, win, score = (
        np.ctypeslib.as_array(column)[: games.rows]
        for column in (games.entrant, games.win, games.score)
    )
    own = score[entrant == 0]
    totals = np.repeat(score.reshape(-1, players).sum(axis=1), players)[entrant == 0]
    others = (totals - own) / (players - 1)
    return np.column_stack([win[entrant == 0], own, others - own])

"""Testing the model as it learns, and keeping the best."""

import dataclasses
import io
from pathlib import Path
from typing import Any, cast

import numpy as np

from mtsim._util.errors import RunError
from mtsim._util.files import write_whole
from mtsim._util.messages import counted, in_words, interval
from mtsim._util.terminal import notify
from mtsim.analysis.stats.intervals import Array, Sums, mean_interval
from mtsim.experiments.train.fitting import Layers
from mtsim.game.config import MatchConfig
from mtsim.runner.job import Job
from mtsim.runner.pool import Pool
from mtsim.runner.work import MARGIN, WIN, Scoring
from mtsim.store.layout import Chunk
from mtsim.strategy.weights import Block, Weights

_CHECKPOINTS, _SHARE_FOR_A_TEST, _FEWEST_TEST_GAMES, _MOST_TEST_GAMES = 10, 0.02, 20, 3_000
#: Points a round at the one table tested, which what it has learned of others may well cost.
_SMALL_LOSS = 0.5


class ModelCheckpointer(Job):
    """Tests the model as it learns, and keeps the best.

    Every test is on the same deals, which come after all those that training plays.
    """

    def __init__(self, table: MatchConfig, path: Path, pool: Pool, games: int) -> None:
        super().__init__()
        self._config, self._path, self._pool, self._games = table, path, pool, games
        tests = min(max(round(games * _SHARE_FOR_A_TEST), _FEWEST_TEST_GAMES), _MOST_TEST_GAMES)
        self._deals = Chunk(games, games + tests)
        self._best: dict[str, Any] = {}
        self._best_margins: Array = np.zeros(0)
        self.rows: list[dict[str, Any]] = []
        self.played = 0

    @property
    def key(self) -> str:
        opponents = in_words(dict.fromkeys(self._config.labels[1:]))
        games = counted(self._deals.games, "game")
        return f"Each test is {games} against {opponents}, with 95% intervals."

    def how_to_resume(self) -> str:
        return ""  # `resume` does not take a model

    def save_and_summarize(self) -> str:
        if not self._best:
            return "Nothing was stored."
        if self._best["games"] == self._games:
            return f"{self._path} has the finished model."
        return (
            f"{self._path} has the model that tested best, after "
            f"{counted(self._best['games'], 'game')}. Being the best flatters its figure a little."
        )

    def reach(self, layers: Layers, played: int) -> None:
        before, self.played = self.played, played
        if played * _CHECKPOINTS // self._games > before * _CHECKPOINTS // self._games:
            self.test(layers, played)

    def test(self, layers: Layers, played: int) -> None:
        results = self._play(layers)
        margins = results[:, MARGIN]
        margin = mean_interval(margins)
        wins = Sums.of(results[:, WIN], np.ones(len(results))).share()
        row: dict[str, Any] = {"strategy": f"expert,model={self._path}", "games": played}
        row |= margin.fields("margin", "") | wins.fields("win_rate")
        row["kept"] = not self._best or margin.value > self._best["margin"]
        if played == self._games:
            # Its last steps were the finest, so luck in a test should not cost it its place.
            row["kept"] = mean_interval(margins - self._best_margins).high >= -_SMALL_LOSS
        if row["kept"]:
            self._latest = layers, row, margins
            self.checkpoint()
        self.rows.append(row)
        notify(
            f"{played:>9,} games: margin {interval(*margin, '+.1f')} points a round, "
            f"wins {interval(*wins, '.1%')}{', kept' if row['kept'] else ''}"
        )

    def _play(self, layers: Layers) -> Array:
        expert, *others = self._config.entrants
        pupil = dataclasses.replace(expert, parameters={"model": Weights._of(Block(layers))})
        work = Scoring([dataclasses.replace(self._config, entrants=(pupil, *others))])
        pieces = sorted(self._pool.play(work, [self._deals]), key=lambda piece: piece[0])
        return np.concatenate([result[0] for _, result in pieces])

    def _write(self) -> None:
        content, (layers, row, margins) = io.BytesIO(), self._latest
        np.savez(content, **cast(Any, layers))
        try:
            write_whole(self._path, content.getvalue())
        except OSError as error:
            raise RunError(f"Cannot write {self._path}: {error.strerror}.") from None
        self._best, self._best_margins = row, margins

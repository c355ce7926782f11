"""The result table of `timing`."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtsim.analysis.stats.intervals import UNKNOWN, Estimate, Sums
from mtsim.analysis.timing.stages import ANY_STAGE, SAMPLING, STAGES, TARGETS
from mtsim.rules.tiles import WORD_NAMES
from mtsim.rules.word_table import TARGETED_WORDS

#: A cell with positions from fewer games than this gets no estimate.
MIN_GAMES = 30
CHOSEN = TARGETS[0]
#: Whom each fixed target is set against. Going round in a ring covers every pair once.
VERSUS = dict(zip(TARGETS[1:], (*TARGETS[2:], TARGETS[1]), strict=True))


Cell = tuple[str, str, str, str]


class TimingTable:
    """Sums by game, all of whole numbers, so the order of adding them makes no difference."""

    def __init__(self, labels: Sequence[str], words: Sequence[str], players: int) -> None:
        """`labels` has each entrant's."""
        self._labels, self._opponents = np.array(labels, object), players - 1
        self._cells = [
            (label, word, stage, target)
            for label, word in itertools.product(dict.fromkeys(labels), words)
            for stage in (ANY_STAGE, *STAGES)
            for target in (TARGETS if word in TARGETED_WORDS else [CHOSEN])
        ]
        self._positions: Counter[Cell] = Counter()
        self._gains: dict[Cell, Sums] = defaultdict(Sums)
        self._edges: dict[Cell, Sums] = defaultdict(Sums)

    def add(self, entrants: NDArray[Any], positions: NDArray[Any], gains: NDArray[Any]) -> None:
        """Take in some games; see experiments.timing.forking.Tallies."""
        for label, cells in itertools.groupby(self._cells, key=lambda cell: cell[0]):
            seated = self._labels[entrants] == label
            counts, totals = (
                np.einsum("gs,gs...->g...", seated, each) for each in (positions, gains)
            )
            for cell in cells:
                _, word, stage, target = cell
                weights = _weights(stage)
                count, total = (
                    _by_stage(each, word, target) @ weights for each in (counts, totals)
                )
                self._positions[cell] += int(_by_stage(counts, word, target)[:, weights > 0].sum())
                self._gains[cell] = self._gains[cell].plus(Sums.of(total, count))
                if target in VERSUS:
                    edge = total - _by_stage(totals, word, VERSUS[target]) @ weights
                    self._edges[cell] = self._edges[cell].plus(Sums.of(edge, count))

    @property
    def totals(self) -> list[list[Any]]:
        """All that has been taken in, as JSON values."""
        return [[self._positions[c], self._gains[c], self._edges[c]] for c in self._cells]

    def restore(self, totals: Sequence[Sequence[Any]]) -> None:
        for cell, (positions, gains, edges) in zip(self._cells, totals, strict=True):
            self._positions[cell] = positions
            self._gains[cell], self._edges[cell] = Sums(*gains), Sums(*edges)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame([self._row(cell) for cell in self._cells])

    def _row(self, cell: Cell) -> dict[str, object]:
        sums = self._gains[cell]
        return {
            **dict(zip(("strategy", "word", "stage", "target"), cell, strict=True)),
            "positions": self._positions[cell],
            **self._estimate(sums).fields("gain", ""),
            "games": int(sums.games),
            "versus": VERSUS.get(cell[-1]),
            **self._estimate(self._edges[cell]).fields("edge"),
        }

    def _estimate(self, sums: Sums) -> Estimate:
        return sums.scaled(self._opponents).mean() if sums.games >= MIN_GAMES else UNKNOWN


def _by_stage(tally: NDArray[Any], word: str, target: str) -> NDArray[Any]:
    return tally[:, WORD_NAMES.index(word), :, TARGETS.index(target)]


def _weights(stage: str) -> NDArray[Any]:
    """Over a whole round, a position counts for all those that were passed over in its stage."""
    return np.array(SAMPLING if stage == ANY_STAGE else [int(each == stage) for each in STAGES])

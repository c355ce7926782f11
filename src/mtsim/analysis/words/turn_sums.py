"""What `words` needs of a turn log. A run stores it with the turns, which then need no reading."""

from typing import Any, NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.analysis.words.arrays import DealtWords
from mtsim.analysis.words.habits import TARGET_HABITS, Tally

#: What a file calls them. A change in what is summed needs a new name.
STORED_AS = "mtsim.word_sums.1"
#: The last three are in WIN_PARTS.
COUNTS = 7
PLAYS, HELD, ARRIVALS, AIMED, AT_NEXT, AT_FEWEST, AT_LEADER = range(COUNTS)


class TurnSums(NamedTuple):
    """Whole numbers, by game and seat."""

    #: And by word: the COUNTS.
    counts: Array
    #: Z'[X y] for a Regression, in which each draw is a row. Z is 1 and the luck in each word, X is
    #: 1 and whether the tile was each word, and y is the drawer's scaled margin.
    moments: Array

    @classmethod
    def zeros(cls, games: int, players: int, words: int) -> "TurnSums":
        counts = np.zeros((games, players, words, COUNTS), np.int32)
        return cls(counts, np.zeros((games, players, 1 + words, 2 + words)))

    def to_bytes(self) -> bytes:
        """As 32-bit floats, with like figures together, which compresses best."""
        rows = [each.reshape(self.seats, -1).T for each in self]
        return np.concatenate(rows, dtype="<f4").tobytes()

    @classmethod
    def from_bytes(cls, content: Any, players: int, words: int) -> "TurnSums":
        split = words * COUNTS
        rows = np.frombuffer(content, "<f4").reshape(split + (1 + words) * (2 + words), -1)
        sums = cls.zeros(rows.shape[1] // players, players, words)
        for array, stored in zip(sums, np.split(rows, [split]), strict=True):
            array.reshape(sums.seats, -1)[:] = stored.T
        return sums

    @property
    def seats(self) -> int:
        return int(self.counts.shape[0] * self.counts.shape[1])

    def tallies(self, hands: DealtWords) -> dict[str, Tally]:
        counts = np.moveaxis(self.counts, -1, 0)
        kept = np.einsum("gr,grsw->gsw", hands.turns.astype(np.int32), hands.left)
        return {
            "plays": Tally(counts[PLAYS], hands.rounds),
            "turns_held": Tally(counts[HELD] + kept, counts[ARRIVALS] + hands.dealt_in_game),
            **{
                name: Tally(credit, counts[AIMED])
                for name, credit in zip(TARGET_HABITS, counts[AT_NEXT:], strict=True)
            },
        }

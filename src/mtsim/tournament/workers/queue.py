"""Cutting the games still to play into chunks of a useful size."""

import bisect
import threading
import time
from collections.abc import Iterable

from mtsim.store.layout import Chunk

_FIRST_GAMES = 100
# Chunks grow with the run: short ones keep the bar moving, long ones keep the files few.
_SHORTEST_SECONDS, _LONGEST_SECONDS, _SHARE_OF_ELAPSED = 1.5, 20.0, 0.1
_SMALLEST_SECONDS = 0.25


class ChunkQueue:
    """Chunk sizes follow the clock. They shape the files, and never a game's result."""

    def __init__(self, ranges: Iterable[Chunk], most_games: int) -> None:
        self._ranges = sorted(ranges)
        #: How many are taking chunks.
        self.workers = 1
        self._most_games = most_games
        self._rate = 0.0
        self._began = time.monotonic()
        self._lock = threading.Lock()  # joblib takes chunks in a thread of its own

    def __bool__(self) -> bool:
        return bool(self._ranges)

    @property
    def games(self) -> int:
        return sum(chunk.games for chunk in self._ranges)

    @property
    def seconds(self) -> float:
        """How long a chunk should take."""
        share = _SHARE_OF_ELAPSED * (time.monotonic() - self._began)
        return min(max(share, _SHORTEST_SECONDS), _LONGEST_SECONDS)

    @property
    def seconds_left(self) -> float:
        """How long one worker would need for the games not yet taken. 0 until a chunk is done."""
        return self.games / self._rate if self._rate else 0.0

    def take(self) -> Chunk:
        with self._lock:
            size = self._size()
            start, stop = self._ranges.pop(0)
            if start + size < stop:
                self._ranges.insert(0, Chunk(start + size, stop))
            return Chunk(start, min(start + size, stop))

    def report(self, planned: Chunk, done: Chunk, seconds: float) -> None:
        """Learn the pace, and take back the games that a worker did not get to."""
        with self._lock:
            self._rate = done.games / max(seconds, 1e-6)
            if done.stop < planned.stop:
                bisect.insort(self._ranges, Chunk(done.stop, planned.stop))

    def _size(self) -> int:
        # Smaller chunks at the end let the workers finish together.
        fair_share = self.games / (2 * self.workers) if self.workers > 1 else self.games
        if not self._rate:
            return max(1, min(_FIRST_GAMES, self._most_games, round(4 * fair_share)))
        size = min(self._rate * self.seconds, max(fair_share, self._rate * _SMALLEST_SECONDS))
        return max(1, min(round(size), self._most_games))

"""A seat's own random numbers."""

import operator

from mtsim.engine import chance
from mtsim.engine.state import Stream
from mtsim.native.kernels import kernel


@kernel
def checked_below(stream: Stream, bound: int) -> int:
    if not 1 <= bound <= chance.MAX_BOUND:
        raise ValueError("rng.integers(n) needs n from 1 to 2**31")
    return chance.below(stream, bound)


class Rng:
    """Depends only on the seed, the game, the round and the seat, so that games repeat."""

    __slots__ = ("_stream",)

    def __init__(self, stream: Stream) -> None:
        self._stream = Stream.from_buffer_copy(stream)

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return chance.fraction(self._stream)

    def integers(self, n: int) -> int:
        """A whole number from 0 to `n` - 1."""
        return checked_below(self._stream, operator.index(n))

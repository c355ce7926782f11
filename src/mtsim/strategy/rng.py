"""A seat's own random numbers."""

import ctypes
import operator

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import pointer_to
from mtsim.engine import chance
from mtsim.engine.chance import MAX_BOUND
from mtsim.engine.state import Stream


@kernel
def checked_below(stream: Stream, bound: int) -> int:
    if not 1 <= bound <= chance.MAX_BOUND:
        raise ValueError("rng.integers(n) needs n from 1 to 2**31")
    return chance.below(stream, bound)


_stream_at = pointer_to(Stream)


@Entry
def roll(address: int, bound: int) -> int:
    """Draw a number for Python, where the same arithmetic takes ten times as long."""
    return checked_below(_stream_at(address), bound)


class Rng:
    """Depends only on the seed, the game, the round and the seat, so that games repeat."""

    __slots__ = ("_address", "_stream")

    def __init__(self, stream: Stream) -> None:
        self._stream = Stream.from_buffer_copy(stream)
        self._address = ctypes.addressof(self._stream)

    def __reduce__(self) -> tuple[type, tuple[Stream]]:
        return Rng, (self._stream,)

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return chance.fraction(self._stream)

    def integers(self, n: int) -> int:
        """A whole number from 0 to `n` - 1."""
        bound = operator.index(n)
        return roll.call(self._address, bound if 0 < bound <= MAX_BOUND else 0)

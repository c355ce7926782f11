"""Random numbers. Each purpose has its own stream, so one's use never shifts another's."""

from mtsim._jit.kernels import kernel, scramble
from mtsim.engine.state import Stream, Table

_SHUFFLE, _TRADES, _FIRST_SEAT = 1, 2, 3
_SEATING_ROUND = 0  # real rounds count from 1
_RANDOM_BITS, _FRACTION_BITS, _QUICK_BITS = 63, 53, 32
#: The largest bound that `below` takes.
MAX_BOUND = 1 << (_RANDOM_BITS - _QUICK_BITS)


@kernel
def next_bits(stream: Stream) -> int:
    bits = stream.upcoming
    stream.count += 1
    stream.upcoming = scramble(stream.key, stream.count)
    return bits


@kernel
def below(stream: Stream, bound: int) -> int:
    """A whole number from 0 to `bound` - 1."""
    return (next_bits(stream) >> (_RANDOM_BITS - _QUICK_BITS)) * bound >> _QUICK_BITS


@kernel
def fraction(stream: Stream) -> float:
    return (next_bits(stream) >> (_RANDOM_BITS - _FRACTION_BITS)) / (1 << _FRACTION_BITS)


@kernel
def restart(stream: Stream, key: int) -> None:
    stream.key = key
    stream.count = 0
    next_bits(stream)


@kernel
def round_key(seed: int, game: int, round_number: int) -> int:
    return scramble(scramble(scramble(seed, 1), game), round_number)


@kernel
def seating_key(seed: int, game: int) -> int:
    return round_key(seed, game, _SEATING_ROUND)


@kernel
def seed_streams(table: Table, key: int) -> None:
    restart(table.shuffle, scramble(key, _SHUFFLE))
    restart(table.trades, scramble(key, _TRADES))
    for seat in range(table.players):
        restart(table.rngs[seat], scramble(key, _FIRST_SEAT + seat))

"""Several open doubles, under `after_double = "anywhere"`.

`open_double` is the one that must be covered. The others wait in a queue, packed in an integer with
the oldest lowest. While a player may follow a double on any train, they are all in the queue.
"""

from mtsim._jit.kernels import kernel
from mtsim.engine.state import Table
from mtsim.rules.tiles import NONE, Seat

_BITS = 4  # for a train, plus one
_MASK = (1 << _BITS) - 1


@kernel
def queued_double(queue: int, place: int) -> Seat:
    return (queue >> _BITS * place & _MASK) - 1


@kernel
def queue_length(queue: int) -> int:
    length = 0
    while queue >> _BITS * length:
        length += 1
    return length


@kernel
def queued_trains(table: Table) -> int:
    """A bit for each train in the queue."""
    trains, queue = 0, table.other_doubles
    while queue:
        trains |= 1 << queued_double(queue, 0)
        queue >>= _BITS
    return trains


@kernel
def requeue(table: Table, train: Seat, is_open: bool) -> None:
    """A tile has been laid on this train: it leaves the queue, or joins it last."""
    kept = length = 0
    for place in range(queue_length(table.other_doubles)):
        other = queued_double(table.other_doubles, place)
        if other != train:
            kept |= other + 1 << _BITS * length
            length += 1
    table.other_doubles = kept | (train + 1) * is_open << _BITS * length


@kernel
def take_oldest(table: Table) -> None:
    """Make the oldest in the queue the double that must be covered."""
    table.open_double = queued_double(table.other_doubles, 0)
    table.other_doubles >>= _BITS


@kernel
def pass_doubles_on(table: Table) -> None:
    """At a turn's end, make the oldest double the one to cover, or else close them all."""
    if not table.rules.others_cover:
        table.open_double, table.other_doubles = NONE, 0
    elif table.open_double == NONE:
        take_oldest(table)


@kernel
def open_doubles(table: Table) -> int:
    """A bit for each train with an open double."""
    return queued_trains(table) | (0 if table.open_double == NONE else 1 << table.open_double)
